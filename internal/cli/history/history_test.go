package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEntriesAreWholePrivateAndFreeOfSecrets(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flott", "history.jsonl")
	want := []string{"SELECT 1 -- one\n\t+ 2;", "SELECT token FROM t;", "SELECT * FROM 's3://bucket/a@b';"}
	for _, text := range append([]string{
		"SET 's3.secret-key' = 'x';", "set s3.access-key=x;", "SELECT 1 FROM u WHERE Password = 'x';",
		"SELECT * FROM 'https://me:x@host/f.csv';", "SELECT * FROM 'https://host/f?X-Amz-Signature=x';", strings.Repeat("x", longest+1),
	}, want...) {
		if err := Append(path, text); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := Load(path); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.99q, %v", got, err)
	}
	for _, name := range []string{path, filepath.Dir(path)} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestLoadSkipsDamageAndBoundsTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.jsonl")
	content := strings.Repeat(`{"version":1,"text":"a"}`+"\n", 2*kept) + "{broken\n" + `{"version":2,"text":"b"}` + "\n"
	if err := os.WriteFile(path, []byte(content), private); err != nil {
		t.Fatal(err)
	}
	got, err := Load(path)
	left, _ := os.ReadFile(path)
	if lines := strings.Count(string(left), "\n"); err != nil || len(got) != kept-2 || lines != kept {
		t.Errorf("loaded %d and left %d: %v", len(got), lines, err)
	}
}
