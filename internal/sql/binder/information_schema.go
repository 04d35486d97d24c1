package binder

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// informationRelations declares the tables of information_schema. A column marked # is an INT.
var informationRelations = catalog.MapOf(map[string]*catalog.Relation{
	"schemata": informationTable("catalog_name schema_name comment"),
	"tables":   informationTable("table_catalog table_schema table_name table_type comment"),
	"views":    informationTable("table_catalog table_schema table_name view_definition"),
	"columns": informationTable("table_catalog table_schema table_name column_name #ordinal_position is_nullable data_type " +
		"#character_maximum_length #numeric_precision #numeric_scale #datetime_precision comment"),
})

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

// The positions of the names with which the rows of those tables start. The catalog's is first.
const databaseColumn, nameColumn = 1, 2

// WithTemporary is the option of a scan that lists the session's objects. One in a lasting view does not.
const WithTemporary = "temporary-objects"

// informationSchema scans one of those tables.
func (b *binder) informationSchema(o Object, at syntax.Node) (relation, error) {
	spec := tableProto(o)
	columns := b.newColumns(o.Name, spec.GetColumns())
	if b.env.shapeOnly {
		return relation{&plan.Values{Columns: columns.ids()}, columns}, nil
	}
	if spec.Format = system.Format; b.env.Temporary.Databases.Len()+b.env.Temporary.SystemFunctions.Len() > 0 {
		spec.Options = map[string]string{WithTemporary: "true"}
	}
	n := &plan.Scan{Table: spec, Columns: columns.ids()}
	for i := range columns {
		n.Ordinals = append(n.Ordinals, uint32(i))
	}
	t, err := system.Provider{Source: InformationSchema{b.env}}.Resolve(b.ctx, b.env.Files, spec)
	if err == nil {
		n.Stats, err = t.Statistics(b.ctx)
	}
	if err != nil {
		return relation{}, errorAt(at, "%v", err)
	}
	return relation{n, columns}, nil
}

// InformationSchema is the system.Source that describes an environment.
type InformationSchema struct{ Environment Environment }

// Table implements system.Source.
func (s InformationSchema) Table(spec *pb.Table) (system.Rows, error) {
	declared := informationRelations.Get(spec.GetName())
	if declared == nil {
		return nil, fmt.Errorf("no table %.200q in %s", spec.GetName(), catalog.InformationSchema)
	}
	// A saved graph may lack columns that were added at the end.
	columns, named := declared.Table.Columns, jobgraph.Fields(spec.GetColumns())
	same := func(c catalog.Column, f types.Field) bool { return c.Name == f.Name && c.Type.Equal(f.Type) }
	if !slices.EqualFunc(columns[:min(len(columns), len(named))], named, same) {
		return nil, fmt.Errorf("%s.%s has other columns than the job graph says", catalog.InformationSchema, spec.GetName())
	}
	if spec.GetOptions()[WithTemporary] != "true" {
		s.Environment.Temporary = catalog.Snapshot{}
	}
	return &informationRows{spec.GetName(), s.Environment}, nil
}

// informationRows implements system.Rows.
type informationRows struct {
	table string
	env   Environment
}

func (r *informationRows) Estimate() int64 {
	const usualWidth = 16
	rows := r.env.Catalog.Databases.Len()
	if r.table != "schemata" {
		rows = r.env.Catalog.CountRelations() + r.env.Temporary.CountRelations()
	}
	if r.table == "columns" {
		rows *= usualWidth
	}
	return int64(max(rows, 1))
}

// Each looks up the names that the filter lists, and describes no table or view that the filter rules out by its name.
func (r *informationRows) Each(ctx context.Context, filter *system.Filter, emit func([]types.Value) error) error {
	databases, listed := filter.Candidates(databaseColumn)
	if !listed {
		databases = catalog.Names(r.env.Catalog.Databases)
	}
	names, listed := filter.Candidates(nameColumn)
	var row []types.Value
	for _, database := range databases {
		d := r.env.Catalog.Databases.Get(database)
		if row = appendTexts(row[:0], catalog.DefaultCatalog, database); d == nil || !filter.Admits(row) {
			continue
		}
		if r.table == "schemata" {
			if err := emit(appendTexts(row, d.Comment)); err != nil {
				return err
			}
			continue
		}
		if !listed {
			names = catalog.Names(r.env.Temporary.Relations(database), d.Relations)
		}
		for _, name := range names {
			o := r.env.object(database, name)
			if row = appendTexts(row[:nameColumn], name); o.Relation != nil && filter.Admits(row) {
				if err := r.describe(ctx, o, row, emit); err != nil {
					return err
				}
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe emits an object's rows, which start with its names.
func (r *informationRows) describe(ctx context.Context, o Object, names []types.Value, emit func([]types.Value) error) error {
	switch {
	case r.table == "tables":
		return emit(appendTexts(names, tableType(o), o.Comment))
	case r.table == "views" && o.View != nil:
		return emit(appendTexts(names, o.View.Query))
	case r.table == "columns":
		// What cannot be described now, as when its files are missing, has no columns to list.
		described, _ := Columns(ctx, o, syntax.Pos{}, r.env)
		row := names
		for i, c := range described {
			row = appendColumn(row[:len(names)], i+1, c)
			if err := emit(row); err != nil {
				return err
			}
		}
	}
	return nil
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

func appendColumn(row []types.Value, position int, c catalog.Column) []types.Value {
	nullable, t := "YES", c.Type.Type
	if c.NotNull {
		nullable = "NO"
	}
	number := func(n int32, applies bool) types.Value { return types.Value{Int: int64(n), Null: !applies} }
	row = append(appendTexts(row, c.Name), types.Value{Int: int64(position)})
	row = append(appendTexts(row, nullable, t.String()), number(t.Precision, t.Kind.IsText() && t.Precision > 0),
		number(t.Precision, t.Kind == types.Decimal), number(int32(t.Scale), t.Kind == types.Decimal), number(t.Precision, t.Kind.HasClock()))
	return appendTexts(row, c.Comment)
}

// appendTexts makes the empty string NULL.
func appendTexts(row []types.Value, texts ...string) []types.Value {
	for _, text := range texts {
		row = append(row, types.Value{Text: text, Null: text == ""})
	}
	return row
}
