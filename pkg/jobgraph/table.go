package jobgraph

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/flottdb/flott/internal/data/govalue"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Column declares a column by its Name and its Type, which is spelled as in SQL, such as "DECIMAL(15,2)".
type Column = govalue.Column

// Table says where rows are kept, as CREATE TABLE does. Later releases add fields, so name those that you set.
type Table struct {
	// Path is a file, a directory or a glob. A relative one starts at this process's working directory.
	Path string
	// Format is "parquet", "csv" or "json". If it is empty, the files tell.
	Format string
	// Columns are inferred from the files if there are none.
	Columns []Column
	// PartitionedBy names the columns that directories stand for.
	PartitionedBy []string
	// Options are any others of CREATE TABLE's WITH, such as "csv.field-delimiter" or "connector".
	Options map[string]string
}

func (t Table) clone() Table {
	t.Columns, t.PartitionedBy, t.Options = slices.Clone(t.Columns), slices.Clone(t.PartitionedBy), maps.Clone(t.Options)
	return t
}

// declare adds a table to the builder's catalog, and returns its name there.
func (b *builder) declare(t Table) syntax.Name {
	name := path.Base(cmp.Or(t.Path, t.Options["connector"], "table"))
	for b.env.Catalog.Relations(catalog.DefaultDatabase).Get(name) != nil {
		name += "'"
	}
	create := &syntax.CreateTable{Pos: b.pos, Name: b.idents(name), PartitionedBy: b.idents(t.PartitionedBy...)}
	for _, column := range t.Columns {
		create.Columns = append(create.Columns, syntax.ColumnDef{Name: b.idents(column.Name)[0], Type: b.typeName(column.Type)})
	}
	options := map[string]string{"path": t.Path, "format": t.Format}
	maps.DeleteFunc(options, func(_, value string) bool { return value == "" })
	for key, value := range t.Options {
		if options[key] != "" {
			b.fail("the table's %s is given both as a field and as an option", key)
		}
		options[key] = value
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		create.Options = append(create.Options, syntax.Option{Pos: b.pos, Key: key, Value: options[key]})
	}
	if b.err == nil {
		var relation *catalog.Relation
		if relation, b.err = binder.DefineTable(create); b.err == nil {
			b.env.Catalog = b.env.Catalog.WithRelation(catalog.DefaultDatabase, name, relation)
		}
	}
	return create.Name
}
