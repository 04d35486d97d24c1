package binder

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// catalogRef reads the table or view with a name.
func (b *binder) catalogRef(ref *syntax.TableRef) (relation, error) {
	o, _, err := b.env.Find(ref.Name)
	if err == nil && b.env.onRead != nil {
		err = b.env.onRead(ref, o)
	}
	if err != nil {
		return relation{}, err
	}
	r, err := b.read(o, ref.Hints, ref)
	for i := range r.columns {
		r.columns[i].database = o.Database
	}
	return r, err
}

func (b *binder) read(o Object, hints []syntax.Hint, at syntax.Node) (relation, error) {
	hasFiles := o.Table != nil && o.Database != catalog.InformationSchema
	switch {
	case !hasFiles && slices.ContainsFunc(hints, isOptions):
		return relation{}, errorAt(at, "an OPTIONS hint applies to a table of files, which %q is not", o.Name)
	case o.View != nil:
		return b.view(o, at)
	case !hasFiles:
		return b.informationSchema(o, at)
	}
	t, err := withHints(tableProto(o), hints)
	if err != nil {
		return relation{}, err
	}
	if !b.env.shapeOnly {
		return b.scan(t, o.Name, at)
	}
	if len(t.GetColumns()) == 0 {
		resolved, err := table.Resolve(b.ctx, b.env.Files, t)
		if err != nil {
			return relation{}, errorAt(at, "%v", err)
		}
		t = resolved.Spec()
	}
	columns := b.newColumns(o.Name, t.GetColumns())
	return relation{&plan.Values{Columns: columns.ids()}, columns}, nil
}

// newColumns gives each field of a table a column.
func (b *binder) newColumns(qualifier string, fields []*pb.Field) scope {
	b.plan.Reserve(len(fields))
	return xslices.Map(fields, func(f *pb.Field) column {
		return column{table: qualifier, name: f.GetName(), id: b.plan.NewColumn(f.GetName(), jobgraph.Type(f.GetType()))}
	})
}

func tableProto(o Object) *pb.Table {
	t := &pb.Table{Name: o.Name, Path: o.Table.Path, Format: o.Table.Format, Options: files.WithPartitions(o.Table.Options, o.Table.PartitionedBy)}
	fields := make([]pb.Field, len(o.Table.Columns))
	t.Columns = make([]*pb.Field, len(fields))
	for i, c := range o.Table.Columns {
		t.Columns[i] = &fields[i]
		fields[i].Name, fields[i].Type = c.Name, jobgraph.TypeProto(c.Type.Type)
	}
	return t
}

// DefineTable returns the table that a statement declares. It reads no file.
func DefineTable(s *syntax.CreateTable) (*catalog.Relation, error) { return defineTable(s, nil) }

// defineTable takes the columns of a statement that declares none from those that its query yields.
func defineTable(s *syntax.CreateTable, yielded []catalog.Column) (*catalog.Relation, error) {
	t := &catalog.Table{}
	o := Object{Name: s.Name.Last().Text, Relation: &catalog.Relation{Comment: s.Comment, Table: t}}
	var declared scope
	taken := make(map[string]bool, len(s.Columns))
	for i, def := range s.Columns {
		if taken[def.Name.Text] {
			return nil, errorAt(def.Name, "column %q is declared twice", def.Name.Text)
		}
		taken[def.Name.Text] = true
		columnType, err := bindColumnType(def.Type)
		if err != nil {
			return nil, err
		}
		declared = append(declared, column{table: o.Name, name: def.Name.Text, id: plan.ColumnID(i + 1)})
		t.Columns = append(t.Columns, catalog.Column{Name: def.Name.Text, Type: catalog.Type{Type: columnType}, NotNull: def.Type.NotNull, Comment: def.Comment})
	}
	for i, c := range yielded {
		declared = append(declared, column{table: o.Name, name: c.Name, id: plan.ColumnID(i + 1)})
		t.Columns = append(t.Columns, c)
	}
	var err error
	if t.PrimaryKey, err = declaredNames(s.PrimaryKey, declared); err != nil {
		return nil, err
	}
	if t.PartitionedBy, err = declaredNames(s.PartitionedBy, declared); err != nil {
		return nil, err
	}
	for i, c := range t.Columns {
		t.Columns[i].NotNull = c.NotNull || slices.Contains(t.PrimaryKey, c.Name)
	}
	spec := tableProto(o)
	for _, option := range s.Options {
		if err := setOption(spec, option); err != nil {
			return nil, err
		}
	}
	if spec.GetPath() == "" && !table.IsConnector(spec.GetFormat()) {
		return nil, errorAt(s.Name, "table %q needs the place of its files: WITH ('path' = '...')", o.Name)
	}
	if err := table.Check(spec); err != nil {
		return nil, errorAt(s.Name, "%v", err)
	}
	t.Path, t.Format, t.Options = spec.GetPath(), spec.GetFormat(), files.FormatOptions(spec)
	return o.Relation, nil
}

// declaredNames spells names as their columns were declared, if any were.
func declaredNames(names []syntax.Ident, declared scope) (spelled []string, err error) {
	for _, name := range names {
		c := column{name: name.Text}
		if declared != nil {
			if c, err = declared.resolve(syntax.Name{name}); err != nil {
				return nil, err
			}
		}
		spelled = append(spelled, c.name)
	}
	return spelled, nil
}

func isOptions(hint syntax.Hint) bool { return hint.Name == "OPTIONS" }

// withHints returns t with the options of its OPTIONS hints. Other hints are advice, and are not taken.
func withHints(t *pb.Table, hints []syntax.Hint) (*pb.Table, error) {
	for _, hint := range hints {
		if !isOptions(hint) {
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
		switch {
		case option.Value == "filesystem":
		case !table.IsConnector(option.Value):
			return errorAt(option, "connector %q is not supported; the connectors are 'filesystem', 'datagen' and 'blackhole'", option.Value)
		case t.GetFormat() != "" && t.GetFormat() != option.Value:
			return errorAt(option, "connector '%s' takes no 'format'", option.Value)
		default:
			t.Format = option.Value
		}
	case "path":
		if t.Path, err = absolute(option.Value); err != nil {
			return errorAt(option, "path %q: %v", option.Value, err)
		}
	case "format":
		if table.IsConnector(t.GetFormat()) {
			return errorAt(option, "connector '%s' takes no 'format'", t.GetFormat())
		}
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
	if !isRelative(path) {
		return path, nil
	}
	return filepath.Abs(path)
}

func isRelative(path string) bool {
	return path != "" && !filepath.IsAbs(path) && !strings.Contains(path, "://") && !strings.HasPrefix(path, "file:")
}
