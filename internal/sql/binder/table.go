package binder

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/format/table"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// checkQualifiers checks the catalog and database in the name of a table.
func checkQualifiers(name syntax.Name) error {
	switch n := len(name); {
	case n > 3:
		return errorAt(name, "%q has too many parts for catalog.database.table", name.String())
	case n == 3 && !strings.EqualFold(name[0].Text, catalog.DefaultCatalog):
		return errorAt(name, "no catalog %q; the only one is %s", name[0].Text, catalog.DefaultCatalog)
	case n >= 2 && !strings.EqualFold(name[n-2].Text, catalog.DefaultDatabase):
		return errorAt(name[n-2], "no database %q; the only one is %s", name[n-2].Text, catalog.DefaultDatabase)
	default:
		return nil
	}
}

// FindTable returns the table with a name, which the caller must not change.
func FindTable(name syntax.Name, tables *catalog.Snapshot) (*pb.Table, error) {
	if err := checkQualifiers(name); err != nil {
		return nil, err
	}
	written := name.Last().Text
	switch found := tables.Tables(written); len(found) {
	case 0:
		return nil, errorAt(name.Last(), "no table %q%s", written, didYouMean(written, tables.TableNames()))
	case 1:
		return found[0], nil
	default:
		return nil, errorAt(name.Last(), "table %q is ambiguous: it could be %q or %q", written, found[0].GetName(), found[1].GetName())
	}
}

// DefineTable returns the table that a statement declares. It reads no file: what the statement
// leaves out is inferred by each query, from the files as they are then.
func DefineTable(s *syntax.CreateTable) (*pb.Table, error) {
	if s.As != nil {
		return nil, Unsupported(s.As, "CREATE TABLE AS")
	}
	if s.Temporary {
		return nil, Unsupported(s, "CREATE TEMPORARY TABLE")
	}
	if err := checkQualifiers(s.Name); err != nil {
		return nil, err
	}
	t := &pb.Table{Name: s.Name.Last().Text}
	var declared scope
	for _, def := range s.Columns {
		if slices.ContainsFunc(declared, func(c column) bool { return c.name == def.Name.Text }) {
			return nil, errorAt(def.Name, "column %q is declared twice", def.Name.Text)
		}
		columnType, err := bindType(def.Type)
		if err != nil {
			return nil, err
		}
		declared = append(declared, column{table: t.GetName(), name: def.Name.Text})
		t.Columns = append(t.Columns, &pb.Field{Name: def.Name.Text, Type: graph.TypeProto(columnType)})
	}
	for _, name := range slices.Concat(s.PrimaryKey, s.PartitionedBy) {
		if _, err := declared.resolve(syntax.Name{name}); err != nil && declared != nil {
			return nil, err
		}
	}
	for _, option := range s.Options {
		if err := setOption(t, option); err != nil {
			return nil, err
		}
	}
	if t.GetPath() == "" {
		return nil, errorAt(s.Name, "table %q needs the place of its files: WITH ('path' = '...')", t.GetName())
	}
	if err := table.Check(t); err != nil {
		return nil, errorAt(s.Name, "%v", err)
	}
	return t, nil
}

// withHints returns t with the options of its OPTIONS hints. Other hints are advice, and are not taken.
func withHints(t *pb.Table, hints []syntax.Hint) (*pb.Table, error) {
	for _, hint := range hints {
		if hint.Name != "OPTIONS" {
			continue
		}
		if len(hint.Args) > 0 {
			return nil, errorAt(hint, "an OPTIONS hint takes 'key' = 'value' pairs")
		}
		t = &pb.Table{Name: t.GetName(), Path: t.GetPath(), Format: t.GetFormat(), Options: maps.Clone(t.GetOptions()), Columns: t.GetColumns()}
		for _, option := range hint.Options {
			if err := setOption(t, option); err != nil {
				return nil, err
			}
		}
		if err := table.Check(t); err != nil {
			return nil, errorAt(hint, "%v", err)
		}
	}
	return t, nil
}

func setOption(t *pb.Table, option syntax.Option) (err error) {
	switch option.Key {
	case "connector":
		if option.Value != "filesystem" {
			return errorAt(option, "connector %q is not supported; the only one is 'filesystem'", option.Value)
		}
	case "path":
		if t.Path, err = absolute(option.Value); err != nil {
			return errorAt(option, "path %q: %v", option.Value, err)
		}
	case "format":
		t.Format = option.Value
	default:
		if t.Options == nil {
			t.Options = map[string]string{}
		}
		t.Options[option.Key] = option.Value
	}
	return nil
}

// absolute makes a local path mean the same to every process.
func absolute(path string) (string, error) {
	if path == "" || filepath.IsAbs(path) || strings.Contains(path, "://") || strings.HasPrefix(path, "file:") {
		return path, nil
	}
	return filepath.Abs(path)
}
