package text_test

import (
	"archive/tar"
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/fs"
)

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func zstdFrame(content string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return string(w.EncodeAll([]byte(content), nil))
}

func lz4Frame(content string) string {
	var out bytes.Buffer
	w := lz4.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

// bzipped is the line "a".
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x63\x3e\xd6\xe2\x00\x00\x00\xc1\x00\x00\x10\x20\x00\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x06\x33\xed\x6e\x20"

func tarred() string {
	var out bytes.Buffer
	_ = tar.NewWriter(&out).WriteHeader(&tar.Header{Name: "a.csv"})
	return out.String()
}

// read reads a file under a budget of 32 MiB, which must be whole again afterwards.
func read(t *testing.T, content, label string) (_ string, plain bool, _ error) {
	t.Helper()
	encoding, err := text.ParseEncoding(label)
	if err != nil {
		t.Fatal(err)
	}
	file, err := fs.Local().Open(t.Context(), formattest.Write(t, filepath.Join(t.TempDir(), "t.txt"), []byte(content)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	account := memory.NewBudget(32 << 20).NewAccount()
	defer func() {
		if account.Used() != 0 {
			t.Errorf("%d bytes are still charged", account.Used())
		}
	}()
	s, err := text.Open(file, encoding, &format.Buffers{Reservation: account.Reserve("the scan")})
	if err != nil {
		return "", false, err
	}
	defer s.Close()
	all, err := io.ReadAll(s)
	return string(all), s.Plain(), err
}

func TestDecoding(t *testing.T) {
	long := strings.Repeat("some text\n", 100_000)
	for _, c := range []struct {
		content, label, want string
		plain                bool
	}{
		{"", "utf-8", "", true},
		{"\xef\xbb\xbfä", "windows-1252", "ä", true},
		{"\xe4\x80", "windows-1252", "ä€", false},
		{"\xff\xfea\x00\x3d\xd8\x00\xde\xfd\xff", "utf-8", "a😀\uFFFD", false},
		{"\xfe\xff\x00a", "utf-8", "a", false},
		{bzipped + bzipped, "utf-8", "a\na\n", false},
		{lz4Frame("a") + lz4Frame(long), "utf-8", "a" + long, false},
		{"BZh9,text,only\n", "utf-8", "BZh9,text,only\n", true},
		{gzipped(""), "utf-8", "", false},
		{gzipped("\xef\xbb\xbfa") + gzipped(long), "utf-8", "a" + long, false},
		{gzipped("\xff\xfea\x00"), "utf-8", "a", false},
		{zstdFrame("a") + zstdFrame(long), "utf-8", "a" + long, false},
		{"\x50\x2a\x4d\x18\x01\x00\x00\x00?" + zstdFrame("a"), "utf-8", "a", false},
	} {
		if got, plain, err := read(t, c.content, c.label); got != c.want || plain != c.plain || err != nil {
			t.Errorf("%.30q: got %.30q, plain %v and error %v", c.content, got, plain, err)
		}
	}
}

func TestFaultsNameTheFile(t *testing.T) {
	whole := gzipped("a line that is long enough\n")
	for content, want := range map[string]string{
		whole[:len(whole)-1] + "\x01":               "cannot decompress its gzip data",
		whole + "some trailing text":                "cannot decompress its gzip data",
		"\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00":      "needs a zstd window of 1024 MiB",
		"\x28\xb5\x2f\xfd\x00\x80\x01\x00\x00":      "memory",
		zstdFrame("a") + "\x28\xb5\x2f\xfd\x00\xa0": "cannot decompress its zstd data",
		"\xff\xfea\x00\n\x00b":                      "line 2: the text is not valid utf-16le",
		"\xff\xfe\x3d\xd8a\x00":                     "line 1: the text is not valid utf-16le",
		"PK\x03\x04":                                "a zip archive",
		gzipped(tarred()):                           "a tar archive",
		"\xfd7zXZ\x00":                              "compressed with xz",
		"\xff\xfe\x00\x00a\x00\x00\x00":             "UTF-32",
		gzipped(whole):                              "compressed twice",
	} {
		if _, _, err := read(t, content, "utf-8"); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "t.txt") {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	const content = "a first line\nand a second line\n"
	for _, whole := range []string{gzipped(content), zstdFrame(content), zstdFrame(content) + zstdFrame(content), lz4Frame(content)} {
		for size := 4; size < len(whole); size++ {
			if whole[:size] == zstdFrame(content) {
				continue
			}
			if _, _, err := read(t, whole[:size], "utf-8"); err == nil || !strings.Contains(err.Error(), "t.txt is truncated") {
				t.Errorf("%q: got %v", whole[:size], err)
			}
		}
	}
}

func TestExtension(t *testing.T) {
	for path, want := range map[string]string{"a.CSV.gz": ".csv", "d.x/a.jsonl.zst": ".jsonl", "d.x/a.gz": "", "a.tsv.bz2": ".tsv"} {
		if got := text.Extension(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
