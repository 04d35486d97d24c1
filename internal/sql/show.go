package sql

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (r *run) show(s *syntax.Show) (Outcome, error) {
	switch s.Kind {
	case syntax.ShowCatalogs:
		return listNames("catalog name", s.Filter, catalog.DefaultCatalog)
	case syntax.ShowCurrentCatalog:
		return listNames("current catalog name", nil, catalog.DefaultCatalog)
	case syntax.ShowCurrentDatabase:
		return listNames("current database name", nil, r.env.CurrentDatabase())
	case syntax.ShowDatabases:
		if s.Name != nil {
			if err := binder.CheckCatalog(s.Name); err != nil {
				return Outcome{}, err
			}
		}
		return listNames("database name", s.Filter, catalog.Names(r.env.Catalog.Databases)...)
	case syntax.ShowColumns:
		return r.describeRelation(s.Name, s.Filter)
	case syntax.ShowPartitions:
		names, err := binder.Partitions(r.ctx, s.Name, r.env)
		if err != nil {
			return Outcome{}, err
		}
		return listNames("partition name", nil, names...)
	case syntax.ShowCreateTable, syntax.ShowCreateView:
		return r.showCreate(s)
	default:
		return r.showContents(s)
	}
}

// showContents lists one kind of thing that a database offers. As in Flink, views count as tables.
func (r *run) showContents(s *syntax.Show) (Outcome, error) {
	name := s.Name
	if name == nil {
		name = syntax.Name{{Pos: s.Pos, Text: r.env.CurrentDatabase()}}
	}
	database, _, err := r.env.FindDatabase(name)
	if err != nil {
		return Outcome{}, err
	}
	switch s.Kind {
	case syntax.ShowFunctions:
		return listNames("function name", s.Filter, append(builtinNames(), r.env.FunctionNames(catalog.System, database)...)...)
	case syntax.ShowUserFunctions:
		return listNames("function name", s.Filter, r.env.FunctionNames(catalog.System, database)...)
	}
	var names []string
	for _, o := range r.env.Objects(database) {
		if s.Kind == syntax.ShowTables || o.View != nil {
			names = append(names, o.Name)
		}
	}
	if s.Kind == syntax.ShowViews {
		return listNames("view name", s.Filter, names...)
	}
	return listNames("table name", s.Filter, names...)
}

// builtinNames leaves out operators such as + and IS NULL.
func builtinNames() []string {
	names := slices.DeleteFunc(binder.BuiltInNames(), func(name string) bool {
		return name[0] < 'A' || name[0] > 'Z' || strings.Contains(name, " ") || name == "SWITCH" // CASE x WHEN
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func listNames(column string, filter *syntax.ShowFilter, names ...string) (Outcome, error) {
	rows := xslices.Map(names, func(name string) []types.Value { return []types.Value{{Text: name}} })
	return filtered(StringFields(column), rows, filter)
}

// filtered keeps the rows whose first column passes the filter, if there is one.
func filtered(columns []types.Field, rows [][]types.Value, filter *syntax.ShowFilter) (Outcome, error) {
	if filter == nil {
		return Tabulate(columns, rows), nil
	}
	operator, text := "LIKE", types.Of(types.String)
	if filter.IgnoreCase {
		operator = "ILIKE"
	}
	pattern := jobgraph.Literal(types.Value{Text: filter.Pattern}, text)
	var kept [][]types.Value
	for _, row := range rows {
		matches, err := expr.Fold(jobgraph.Call(operator, types.Of(types.Boolean), jobgraph.Literal(row[0], text), pattern), expr.Env{})
		if err != nil {
			return Outcome{}, err
		}
		if (matches.Int != 0) != filter.Not {
			kept = append(kept, row)
		}
	}
	return Tabulate(columns, kept), nil
}

func (r *run) describe(s *syntax.Describe) (Outcome, error) {
	if s.Query == nil {
		return r.describeRelation(s.Name, nil)
	}
	columns, err := binder.QueryColumns(r.ctx, s.Query, r.env)
	if err != nil {
		return Outcome{}, err
	}
	return describeColumns(columns, nil, nil)
}

func (r *run) describeRelation(name syntax.Name, filter *syntax.ShowFilter) (Outcome, error) {
	o, _, err := r.env.Find(name)
	if err != nil {
		return Outcome{}, err
	}
	columns, err := binder.Columns(r.ctx, o, name, r.env)
	if err != nil {
		return Outcome{}, err
	}
	if o.Table == nil {
		return describeColumns(columns, nil, filter)
	}
	return describeColumns(columns, o.Table.PrimaryKey, filter)
}

// describeColumns has Flink's layout, in which "comment" appears only if some column has one.
func describeColumns(columns []catalog.Column, primaryKey []string, filter *syntax.ShowFilter) (Outcome, error) {
	fields := StringFields("name", "type", "null", "key", "extras", "watermark", "comment")
	fields[2].Type = types.Of(types.Boolean)
	if !slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Comment != "" }) {
		fields = fields[:len(fields)-1]
	}
	rows := make([][]types.Value, len(columns))
	for i, c := range columns {
		nullable, key := types.Value{Int: 1}, types.Value{Null: true}
		if c.NotNull {
			nullable.Int = 0
		}
		if slices.Contains(primaryKey, c.Name) {
			key = types.Value{Text: "PRI(" + strings.Join(primaryKey, ", ") + ")"}
		}
		rows[i] = []types.Value{{Text: c.Name}, {Text: c.Type.String()}, nullable, key, {Null: true}, {Null: true}, {Text: c.Comment, Null: c.Comment == ""}}
	}
	return filtered(fields, rows, filter)
}
