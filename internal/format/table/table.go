// Package table answers what planners, schedulers and scans ask about a table, whatever its format and storage.
// It caches what it learns of each file, and is never stale, so callers cache nothing.
package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/format/csv"
	"github.com/flottdb/flott/internal/format/parquet"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/suggest"
	"github.com/flottdb/flott/internal/types"
)

// Check validates a table's path, format, options and columns without touching a file.
// The format and the columns may be left out.
func Check(t *pb.Table) error {
	if t.GetPath() == "" {
		return errors.New("the table needs a 'path': a file, a directory or a glob")
	}
	if err := storage.Check(t.GetPath()); err != nil {
		return err
	}
	for _, column := range t.GetColumns() {
		if err := graph.Type(column.GetType()).Validate(); err != nil {
			return fmt.Errorf("column %q: %w", column.GetName(), err)
		}
	}
	if t.GetFormat() == "" {
		return format.CheckOptions("csv", t.GetOptions(), slices.Concat(csv.Options, parquet.Options))
	}
	_, err := formatOf(t)
	return err
}

func formatOf(t *pb.Table) (format.Format, error) {
	switch name := strings.ToLower(t.GetFormat()); name {
	case "csv":
		return csv.New(t.GetOptions())
	case "parquet":
		return parquet.New(t.GetOptions())
	default:
		if nearest, ok := suggest.Nearest(name, []string{"csv", "parquet"}); ok {
			return nil, fmt.Errorf("unknown format '%s'; did you mean '%s'?", name, nearest)
		}
		return nil, fmt.Errorf("format '%s' is not supported; the formats are 'csv' and 'parquet'", name)
	}
}

// Resolve checks t and returns it with a format and columns. If it lacks either, the result is a copy
// that is completed from the table's files.
func Resolve(ctx context.Context, t *pb.Table) (*pb.Table, error) {
	if err := Check(t); err != nil {
		return nil, err
	}
	if t.GetFormat() != "" && len(t.GetColumns()) > 0 {
		return t, nil
	}
	files, err := list(ctx, t)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no files to infer a table from; declare its format and columns with CREATE TABLE", t.GetPath())
	}
	out := &pb.Table{Name: t.GetName(), Path: t.GetPath(), Format: t.GetFormat(), Options: t.GetOptions(), Columns: t.GetColumns()}
	if out.Format == "" {
		if out.Format, err = detectFormat(ctx, files); err != nil {
			return nil, err
		}
	}
	f, err := formatOf(out)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.GetPath(), err)
	}
	if len(out.Columns) > 0 {
		return out, nil
	}
	columns, options, err := f.Infer(ctx, files)
	if err != nil {
		return nil, err
	}
	out.Columns, out.Options = graph.FieldsProto(columns), map[string]string{}
	maps.Copy(out.Options, t.GetOptions())
	maps.Copy(out.Options, options)
	return out, nil
}

var formatByExtension = map[string]string{
	".csv": "csv", ".tsv": "csv", ".psv": "csv", ".tbl": "csv", ".txt": "csv",
	".parquet": "parquet", ".parq": "parquet", ".pq": "parquet",
	".json": "json", ".jsonl": "json", ".ndjson": "json", ".avro": "avro", ".orc": "orc",
}

// detectFormat goes by the files' extensions, and failing those by the first file's first bytes.
func detectFormat(ctx context.Context, files []storage.File) (string, error) {
	var found, foundIn string
	for _, file := range files {
		name := formatByExtension[strings.ToLower(filepath.Ext(file.Path))]
		if name != "" && found != "" && name != found {
			return "", fmt.Errorf("%s and %s differ in format; choose the files with a glob such as *%s", foundIn, file.Path, filepath.Ext(foundIn))
		}
		if name != "" {
			found, foundIn = name, file.Path
		}
	}
	if found != "" {
		return found, nil
	}
	r, err := storage.Open(ctx, files[0])
	if err != nil {
		return "", err
	}
	defer r.Close()
	head := make([]byte, min(files[0].Size, int64(len(parquet.Magic))))
	if err := r.ReadRange(head, 0); err != nil {
		return "", err
	}
	if string(head) == parquet.Magic {
		return "parquet", nil
	}
	if err := csv.CheckStart(files[0].Path, head); err != nil {
		return "", err
	}
	return "", fmt.Errorf("cannot tell the format of %s; name it with CREATE TABLE ... WITH ('format' = 'csv', ...)", files[0].Path)
}

// list returns a table's files. It refuses Hive partitions, whose columns would otherwise read as missing.
func list(ctx context.Context, t *pb.Table) ([]storage.File, error) {
	files, err := storage.List(ctx, t.GetPath())
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		dir, _ := filepath.Split(file.Path)
		if !strings.Contains(dir, "=") {
			continue
		}
		location, err := filepath.Abs(t.GetPath())
		if err != nil {
			return nil, err
		}
		for name := range strings.SplitSeq(dir, "/") {
			if strings.Contains(name, "=") && !strings.Contains(location+"/", "/"+name+"/") {
				return nil, fmt.Errorf("%s: Hive partitions such as %s are not supported; name one partition's directory", t.GetPath(), name)
			}
		}
	}
	return files, nil
}

// checkReadable refuses the columns that no format can read.
func checkReadable(scan *pb.Scan) error {
	columns := scan.GetTable().GetColumns()
	for _, c := range scan.GetColumns() {
		if int(c) >= len(columns) {
			return fmt.Errorf("%s has no column number %d", scan.GetTable().GetPath(), c)
		}
		if kind := types.Kind(columns[c].GetType().GetKind()); kind.IsNested() {
			return fmt.Errorf("%s, column %q: reading nested types (%s) is not supported; select the other columns",
				scan.GetTable().GetPath(), columns[c].GetName(), kind)
		}
	}
	return nil
}
