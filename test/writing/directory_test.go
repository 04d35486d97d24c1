package writing

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

// files has contents by path. A content that starts with linkTo is a symbolic link.
type files = map[string]string

const linkTo = "-> "

// directory is a place for tables, on disk or in a bucket.
type directory struct {
	path string
	put  func(name, content string)
	read func() files
}

func localDirectory(t *testing.T) directory {
	root := t.TempDir()
	put := func(name, content string) {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, ok := strings.CutPrefix(content, linkTo); ok {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return directory{root, put, func() files { return readFiles(t, root) }}
}

func readFiles(t *testing.T, root string) files {
	found := files{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(path); err == nil {
			found[path[len(root)+1:]] = linkTo + target
			return nil
		}
		content, err := os.ReadFile(path)
		found[path[len(root)+1:]] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func bucketDirectory(t *testing.T, bucket *s3test.Bucket, prefix string) directory {
	read := func() files {
		found := files{}
		for listed := range bucket.Client.ListObjects(t.Context(), bucket.Name, minio.ListObjectsOptions{Prefix: prefix + "/", Recursive: true}) {
			if strings.HasSuffix(listed.Key, "/") {
				continue
			}
			object, err := bucket.Client.GetObject(t.Context(), bucket.Name, listed.Key, minio.GetObjectOptions{})
			if err = errors.Join(listed.Err, err); err != nil {
				t.Fatal(err)
			}
			content, err := io.ReadAll(object)
			if err = errors.Join(err, object.Close()); err != nil {
				t.Fatal(err)
			}
			found[listed.Key[len(prefix)+1:]] = string(content)
		}
		return found
	}
	return directory{bucket.URL + "/" + prefix, func(name, content string) { bucket.Put(prefix+"/"+name, []byte(content)) }, read}
}

// scenario is some statements over some files. In its SQL, @ is the directory and # makes a table's name unique.
type scenario struct {
	name  string
	files files
	sql   []string
	// refusal is part of the error of the last statement, which must change no file.
	refusal string
	// reads has the sorted rows of queries that run at the end, as rows spells them.
	reads map[string]string
	// gone are the files that the statements remove. The others must stay as they are.
	gone []string
}

// create declares the table t# at a path below the directory. The options are names and values in turn.
func create(columns, path, format string, options ...string) string {
	with := fmt.Sprintf("'path' = '@/%s', 'format' = '%s'", path, format)
	for pair := range slices.Chunk(options, 2) {
		with += fmt.Sprintf(", '%s' = '%s'", pair[0], pair[1])
	}
	return fmt.Sprintf("CREATE TABLE t# %s WITH (%s)", columns, with)
}

// other turns a statement about t# into one about u#.
func other(statement string) string { return strings.ReplaceAll(statement, "t#", "u#") }

func runLocally(t *testing.T, scenarios []scenario) {
	c := start(t, nil)
	for n, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.run(cluster{c.Cluster, t}, localDirectory(t), n) })
	}
}

func runOnS3(t *testing.T, scenarios []scenario) {
	bucket := s3test.New(t)
	c := start(t, bucket.Settings)
	for n, s := range scenarios {
		if !slices.ContainsFunc(slices.Collect(maps.Values(s.files)), func(content string) bool { return strings.HasPrefix(content, linkTo) }) {
			t.Run(s.name, func(t *testing.T) { s.run(cluster{c.Cluster, t}, bucketDirectory(t, bucket, fmt.Sprint("case", n)), n) })
		}
	}
}

func (s scenario) run(c cluster, d directory, number int) {
	t, expand := c.t, strings.NewReplacer("@", d.path, "t#", fmt.Sprint("t", number), "u#", fmt.Sprint("u", number)).Replace
	for name, content := range s.files {
		d.put(name, content)
	}
	for i, statement := range s.sql {
		if s.refusal == "" || i < len(s.sql)-1 {
			if _, err := c.try(expand(statement)); err != nil {
				t.Fatalf("%s: %v", statement, err)
			}
			continue
		}
		before := d.read()
		if _, err := c.try(expand(statement)); err == nil || !strings.Contains(err.Error(), expand(s.refusal)) {
			t.Errorf("%s: got the error %v, want one with %q", statement, err, s.refusal)
		}
		if after := d.read(); !maps.Equal(withoutRecords(before), withoutRecords(after)) {
			t.Errorf("the files were %.60q and are %.60q", before, after)
		}
	}
	after := d.read()
	for name, content := range s.files {
		if now, exists := after[name]; exists == slices.Contains(s.gone, name) || exists && now != content && !isRecord(name) {
			t.Errorf("%s: exists is %t, with the content %.60q", name, exists, now)
		}
	}
	for query, want := range s.reads {
		if got, err := c.rows("%v", expand(query)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q and the error %v, want %s", query, got, err, want)
		}
	}
}

func isRecord(name string) bool { return strings.HasSuffix(name, "_flott/commits") }

// withoutRecords keeps the names of commit records but not their contents, which count refused commits too.
// It leaves out the empty file that a commit locks.
func withoutRecords(all files) files {
	kept := files{}
	for name, content := range all {
		if isRecord(name) {
			kept[name] = ""
		} else if !strings.HasSuffix(name, "_flott/lock") {
			kept[name] = content
		}
	}
	return kept
}

// rows returns a query's rows in sorted order, each with its values in a format of fmt's and joined by "|".
func (c cluster) rows(format, query string, params ...any) (lines []string, err error) {
	rows, err := c.Query(c.t.Context(), query, params...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var values []string
		for _, v := range rows.Values() {
			values = append(values, fmt.Sprintf(format, v))
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	slices.Sort(lines)
	return lines, rows.Err()
}
