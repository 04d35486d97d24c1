package fs

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
)

func TestRecordKeepsTheDefinitionsThatFilesHave(t *testing.T) {
	directory := t.TempDir()
	a, b, c := `{"a":1}`, `{"b":2}`, `{"c":3}`
	for n, step := range []struct {
		definition string
		replace    func(*Contents) ([]File, error)
		want       []string
	}{
		{a, nil, []string{a}},
		{b, nil, []string{a, b}},
		// The definitions of replaced files stay until the next overwrite.
		{c, replaceAll, []string{a, b, c}},
		{c, replaceAll, []string{c}},
	} {
		w := Write{System: Local(), Directory: directory, ID: fmt.Sprintf("%032x", n)}
		file := Staged{Name: "0-" + DefinitionID([]byte(step.definition)) + ".csv"}
		if err := os.MkdirAll(w.StagingPath(""), 0o700); err != nil {
			t.Fatal(err)
		}
		putFile(t, w.StagingPath(file.Name), "1")
		if err := w.Commit(t.Context(), Change{Files: []Staged{file}, Definition: []byte(step.definition), Replace: step.replace}); err != nil {
			t.Fatal(err)
		}
		contents, err := Local().List(t.Context(), directory)
		if err != nil {
			t.Fatal(err)
		}
		var kept []string
		for definition := range maps.Values(contents.definitions) {
			kept = append(kept, string(definition))
		}
		slices.Sort(kept)
		if _, last := contents.Definition(contents.Files[len(contents.Files)-1]); !slices.Equal(kept, step.want) || string(last) != step.definition || string(contents.Latest) != step.definition {
			t.Errorf("write %d: the record has %s, the latest is %s and the new file has %s", n, kept, contents.Latest, last)
		}
	}
}
