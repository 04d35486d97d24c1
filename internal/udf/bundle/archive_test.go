package bundle

import (
	"archive/zip"
	"bytes"
	"os"
	"strings"
	"testing"
)

func goldenManifest(t *testing.T) string {
	text, err := os.ReadFile("testdata/manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func zipOf(t *testing.T, namesAndContents ...string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for i := 0; i < len(namesAndContents); i += 2 {
		entry, err := writer.Create(namesAndContents[i])
		if err == nil {
			_, err = entry.Write([]byte(namesAndContents[i+1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	writer.Close()
	return archive.Bytes()
}

func TestPackKeepsTheGoldenManifest(t *testing.T) {
	golden := goldenManifest(t)
	manifest, err := ParseManifest([]byte(golden))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := Pack(manifest, []byte(moduleMagic))
	if err != nil {
		t.Fatal(err)
	}
	reader, _ := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if text, err := unpack(reader, manifestEntry, maxManifestSize); string(text) != golden {
		t.Errorf("got %s (%v)", text, err)
	}
	for _, f := range reader.File {
		if f.Modified.Year() != 1980 {
			t.Errorf("%s is dated %s", f.Name, f.Modified)
		}
	}
	b, _ := Open(archive)
	if parsed, err := ParseHash(b.Hash.String()); parsed != HashOf(archive) {
		t.Errorf("the hash reads back as %s (%v)", parsed, err)
	}
}

func TestOpenRefuses(t *testing.T) {
	golden := goldenManifest(t)
	edited := func(from, to string) []byte {
		return zipOf(t, manifestEntry, strings.Replace(golden, from, to, 1), moduleEntry, moduleMagic)
	}
	good := edited("", "")
	flipped := bytes.Clone(good)
	flipped[80]++
	for _, test := range []struct {
		want    string
		archive []byte
	}{
		{"Java JAR", zipOf(t, "META-INF/MANIFEST.MF", "")},
		{"Java JAR", zipOf(t, "a/B.class", "")},
		{"damaged", nil},
		{"damaged", good[:len(good)-9]},
		{"damaged: manifest.json", flipped},
		{"larger than the limit", make([]byte, MaxSize+1)},
		{"manifest.json unpacks to", zipOf(t, manifestEntry, strings.Repeat(" ", maxManifestSize+1))},
		{"no manifest.json", zipOf(t, moduleEntry, moduleMagic)},
		{"no module.wasm", zipOf(t, manifestEntry, golden)},
		{"3 entries", zipOf(t, manifestEntry, golden, moduleEntry, moduleMagic, moduleEntry, "")},
		{"not a WebAssembly", zipOf(t, manifestEntry, golden, moduleEntry, "text")},
		{"version 2, newer", edited(`"version": 1`, `"version": 2, "more": 1`)},
		{`no "version"`, edited(`"version": 1,`, "")},
		{"bad manifest", edited("{", "[")},
		{"unknown field", edited(`"nullable"`, `"optional"`)},
		{"no functions", zipOf(t, manifestEntry, `{"version":1}`)},
		{`unknown type "UUID"`, edited("TIMESTAMP", "UUID")},
		{"p from 1 to 18", edited("15,2", "19,2")},
		{"p from 1 to 18", edited("15,2", "15,65538")},
		{"parameter 1 has no type", edited(`"type": "BYTES"`, "")},
		{"appears twice", edited("longest", "DISCOUNT")},
		{"ASCII letters", edited("longest", "a b")},
		{`the kind is "window"`, edited("aggregate", "window")},
		{`needs a "result"`, edited(`"table"`, `"scalar"`)},
		{`needs "columns"`, edited("aggregate", "table")},
	} {
		if _, err := Open(test.archive); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
