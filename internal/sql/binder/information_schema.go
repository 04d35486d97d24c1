package binder

import (
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// informationRelations declares the tables of information_schema. A column marked # is an INT.
var informationRelations = map[string]*catalog.Relation{
	"schemata": informationTable("catalog_name schema_name comment"),
	"tables":   informationTable("table_catalog table_schema table_name table_type comment"),
	"views":    informationTable("table_catalog table_schema table_name view_definition"),
	"columns": informationTable("table_catalog table_schema table_name column_name #ordinal_position is_nullable data_type " +
		"#character_maximum_length #numeric_precision #numeric_scale #datetime_precision comment"),
}

func informationTable(columns string) *catalog.Relation {
	t := &catalog.Table{}
	for name := range strings.FieldsSeq(columns) {
		kind := types.String
		if name[0] == '#' {
			name, kind = name[1:], types.Int
		}
		t.Columns = append(t.Columns, catalog.Column{Name: name, Type: catalog.Type{Type: types.Of(kind)}})
	}
	return &catalog.Relation{Table: t}
}

// informationSchema yields the rows of one of those tables as constants, from the statement's own snapshot.
func (b *binder) informationSchema(o Object, at syntax.Node) (relation, error) {
	columns := b.newColumns(o.Name, tableProto(o).GetColumns())
	n := &plan.Values{Columns: columns.ids()}
	if b.env.shapeOnly {
		return relation{node: n, columns: columns}, nil
	}
	for _, database := range catalog.Names(b.env.Catalog.Databases) {
		if o.Name == "schemata" {
			n.Rows = append(n.Rows, stringCells(catalog.DefaultCatalog, database, b.env.Catalog.Databases[database].Comment))
			continue
		}
		for _, listed := range b.env.Objects(database) {
			switch {
			case o.Name == "tables":
				n.Rows = append(n.Rows, stringCells(catalog.DefaultCatalog, database, listed.Name, tableType(listed), listed.Comment))
			case o.Name == "views" && listed.View != nil:
				n.Rows = append(n.Rows, stringCells(catalog.DefaultCatalog, database, listed.Name, listed.View.Query))
			case o.Name == "columns":
				// What cannot be described now, as when its files are missing, has no columns to list.
				described, _ := Columns(b.ctx, listed, at, b.env)
				if err := b.ctx.Err(); err != nil {
					return relation{}, err
				}
				for i, c := range described {
					n.Rows = append(n.Rows, columnRow(listed, i+1, c))
				}
			}
		}
	}
	return relation{node: n, columns: columns}, nil
}

func tableType(o Object) string {
	switch {
	case o.View != nil:
		return "VIEW"
	case o.Temporary:
		return "LOCAL TEMPORARY"
	default:
		return "BASE TABLE"
	}
}

func columnRow(o Object, position int, c catalog.Column) []*plan.Expr {
	nullable, t := "YES", c.Type.Type
	if c.NotNull {
		nullable = "NO"
	}
	return []*plan.Expr{
		stringCell(catalog.DefaultCatalog), stringCell(o.Database), stringCell(o.Name), stringCell(c.Name),
		intCell(int64(position), true), stringCell(nullable), stringCell(t.String()),
		intCell(int64(t.Precision), t.Kind.IsText() && t.Precision > 0),
		intCell(int64(t.Precision), t.Kind == types.Decimal), intCell(int64(t.Scale), t.Kind == types.Decimal),
		intCell(int64(t.Precision), t.Kind.HasClock()), stringCell(c.Comment),
	}
}

// stringCell makes the empty string NULL.
func stringCell(s string) *plan.Expr {
	return plan.Literal(types.Value{Text: s, Null: s == ""}, types.Of(types.String))
}

func stringCells(texts ...string) []*plan.Expr { return xslices.Map(texts, stringCell) }

func intCell(n int64, applies bool) *plan.Expr {
	if !applies {
		return plan.Null(types.Of(types.Int))
	}
	return plan.Literal(types.Value{Int: n}, types.Of(types.Int))
}
