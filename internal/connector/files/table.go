// Package files is the provider of the tables that are a file, a directory or a glob, in any format and storage.
// It caches what it learns of each file, and is never stale, so callers cache nothing.
package files

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/csv"
	"github.com/flottdb/flott/internal/connector/format/json"
	"github.com/flottdb/flott/internal/connector/format/parquet"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
)

// Provider implements connector.Provider.
type Provider struct{}

// Table implements connector.Table. It stands for one version of its files if its file system is a snapshot.
type Table struct {
	fsys *fs.System
	spec *pb.Table
}

// Spec implements connector.Table.
func (t *Table) Spec() *pb.Table { return t.spec }

// Check implements connector.Provider. The format and the columns may be left out.
func (Provider) Check(t *pb.Table) error { return check(t) }

func check(t *pb.Table) error {
	if t.GetPath() == "" {
		return errors.New("the table needs a 'path': a file, a directory or a glob")
	}
	if err := fs.CheckGiven(t.GetPath()); err != nil {
		return err
	}
	if err := connector.CheckColumns(t); err != nil {
		return err
	}
	if len(t.GetColumns()) > 0 {
		if err := checkPartitions(t); err != nil {
			return err
		}
	}
	if t.GetFormat() == "" {
		return format.CheckOptions("csv", FormatOptions(t), slices.Concat(csv.Options, json.Options, parquet.Options))
	}
	_, err := formatOf(t)
	return err
}

func formatOf(t *pb.Table) (format.Format, error) { return newFormat(t.GetFormat(), FormatOptions(t)) }

func isFormat(t *pb.Table, name string) bool { return strings.EqualFold(t.GetFormat(), name) }

func newFormat(name string, options map[string]string) (format.Format, error) {
	switch name = strings.ToLower(name); name {
	case "csv":
		return csv.New(options)
	case "json":
		return json.New(options)
	case "parquet":
		return parquet.New(options)
	default:
		if nearest, ok := suggest.Nearest(name, []string{"csv", "json", "parquet"}); ok {
			return nil, fmt.Errorf("unknown format '%s'; did you mean '%s'?", name, nearest)
		}
		return nil, fmt.Errorf("format '%s' is not supported; the formats are 'csv', 'json' and 'parquet'", name)
	}
}

// Resolve implements connector.Provider.
func (Provider) Resolve(ctx context.Context, fsys *fs.System, t *pb.Table) (_ connector.Table, err error) {
	if err = check(t); err == nil && (t.GetFormat() == "" || len(t.GetColumns()) == 0) {
		t, err = complete(ctx, fsys, t)
	}
	if err != nil {
		return nil, err
	}
	return &Table{fsys, t}, nil
}

// complete returns a copy of t with the format and columns that it lacks, from the table's record and files.
func complete(ctx context.Context, fsys *fs.System, t *pb.Table) (*pb.Table, error) {
	contents, err := fsys.List(ctx, t.GetPath())
	if err != nil {
		return nil, err
	}
	definitions, err := definitionsOf(&contents, contents.Files)
	if len(contents.Files) == 0 && contents.Latest != nil {
		definitions = []*definition{nil}
		definitions[0], err = parseDefinition("", contents.Latest, t.GetPath())
	}
	if err != nil {
		return nil, err
	}
	out := &pb.Table{Name: t.GetName(), Path: t.GetPath(), Format: t.GetFormat(), Options: t.GetOptions(), Columns: t.GetColumns()}
	switch {
	case len(contents.Files)+len(definitions) == 0:
		return nil, fmt.Errorf("%s holds no files to infer a table from; declare its format and columns with CREATE TABLE", t.GetPath())
	case out.Format != "":
	case len(contents.Files) == 0:
		out.Format = definitions[0].table.GetFormat()
	default:
		if out.Format, err = detectFormat(ctx, fsys, contents.Files); err != nil {
			return nil, err
		}
	}
	if _, err := formatOf(out); err != nil {
		return nil, fmt.Errorf("%s: %w", t.GetPath(), err)
	}
	if len(out.Columns) > 0 {
		return out, nil
	}
	if err := refuseStrays(&contents.Listing, out.Format); err != nil {
		return nil, err
	}
	if err := infer(ctx, fsys, out, &contents, definitions); err != nil {
		return nil, err
	}
	return out, nil
}

// detectFormat goes by the files' extensions, and failing those by the first file's first bytes.
func detectFormat(ctx context.Context, fsys *fs.System, files []fs.File) (string, error) {
	var found, foundIn string
	for _, file := range files {
		name := formatByExtension[text.Extension(file.Path)]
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
	r, err := fsys.Open(ctx, files[0])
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
	return "", fmt.Errorf("cannot tell the format of %s; name it with CREATE TABLE ... WITH ('format' = 'csv', ...)", files[0].Path)
}

// checkScan validates what a job graph says of a scan's table, and returns its format.
func checkScan(scan *pb.Scan) (format.Format, error) {
	t := scan.GetTable()
	if err := fs.CheckGiven(t.GetPath()); err != nil {
		return nil, err
	}
	for _, c := range scan.GetColumns() {
		if int(c) >= len(t.GetColumns()) {
			return nil, fmt.Errorf("%s has no column number %d", t.GetPath(), c)
		}
	}
	if err := checkPartitions(t); err != nil {
		return nil, err
	}
	return formatOf(t)
}
