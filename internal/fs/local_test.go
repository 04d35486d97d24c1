package fs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) File {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := listFiles(t.Context(), Local(), path)
	if err != nil {
		t.Fatal(err)
	}
	return files[0]
}

func TestList(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".data")
	for _, name := range []string{"a.csv", "b[1].txt", "_SUCCESS", ".a.csv", "sub/c.csv", "_tmp/d.csv"} {
		write(t, filepath.Join(dir, name), "")
	}
	t.Chdir(dir)
	for location, want := range map[string]string{
		".":                "a.csv b[1].txt sub/c.csv",
		"file://" + dir:    "a.csv b[1].txt sub/c.csv",
		"**":               "a.csv b[1].txt sub/c.csv",
		"*.csv":            "a.csv",
		"**/*.csv":         "a.csv sub/c.csv",
		"b[1].txt":         "b[1].txt",
		"_SUCCESS":         "_SUCCESS",
		"none.csv":         "none.csv: no such file or directory",
		"*.parquet":        "*.parquet: no file matches the pattern",
		"s3://bucket/key":  "s3://bucket/key: only a cluster can reach S3 storage",
		"s3://id:word@b/k": "an S3 path is s3://bucket/key; the endpoint and credentials are in the cluster's configuration",
		"gs://bucket/key":  "gs://bucket/key: gs storage is not supported; use s3:// or a path that every TaskManager can read",
	} {
		files, err := listFiles(t.Context(), Local(), location)
		var got []string
		for _, f := range files {
			got = append(got, f.Path)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), dir+"/", ""); got != want {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
	}
}

func TestChangedFileFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	listed := write(t, path, "abc")
	r, err := Local().Open(t.Context(), listed)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	write(t, path, "a")
	_, openErr := Local().Open(t.Context(), listed)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	_, removedErr := Local().Open(t.Context(), listed)
	for _, err := range []error{openErr, removedErr, r.Verify(), r.ReadRange(make([]byte, 3), 0)} {
		if !strings.Contains(fmt.Sprint(err), path+" changed") {
			t.Errorf("got %v", err)
		}
	}
}
