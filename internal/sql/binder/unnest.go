package binder

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// unnest binds an UNNEST, whose arguments can read the columns to its left.
func (b *binder) unnest(u *syntax.Unnest, left scope) (c tableCall, err error) {
	args, err := (&exprBinder{binder: b, clause: "UNNEST", scope: left}).exprs(u.Args...)
	if err != nil {
		return c, err
	}
	var parts []types.Field
	for i, arg := range args {
		if kind := arg.Type.Kind; kind != types.Array && kind != types.Map {
			return c, errorAt(u.Args[i], "UNNEST needs an ARRAY or a MAP, not %s", arg.Type)
		}
		parts = append(parts, arg.Type.Fields()...)
	}
	if len(parts) == 1 && u.Alias.Name.Text != "" {
		parts[0].Name = u.Alias.Name.Text
	}
	name := jobgraph.Unnest
	if u.Ordinality {
		name, parts = jobgraph.UnnestWithOrdinality, append(parts, types.Field{Name: "ordinality", Type: types.Of(types.Int)})
	}
	c.call = plan.Call(name, types.Type{}, u.Pos, args...)
	for _, part := range parts {
		id := b.plan.NewColumn(part.Name, part.Type)
		c.made, c.columns = append(c.made, id), append(c.columns, column{name: part.Name, id: id})
	}
	if b.expandFields(&c, args, len(u.Alias.Columns), u.Pos); len(c.columns) > maxColumns {
		return c, tooManyColumns(u)
	}
	c.columns, err = c.columns.aliased(u.Alias)
	return c, err
}

// expandFields replaces the column of each array of rows by one for each field.
// The rows stay whole if that is the only way in which the alias names every column.
func (b *binder) expandFields(c *tableCall, args []*plan.Expr, names int, pos syntax.Pos) {
	var expanded scope
	var fields []plan.Assignment
	whole := c.columns
	for _, arg := range args {
		parts := arg.Type.Fields()
		if arg.Type.Kind == types.Array && parts[0].Type.Kind == types.Row {
			for i, f := range parts[0].Type.Fields() {
				id := b.plan.NewColumn(f.Name, f.Type)
				expanded = append(expanded, column{name: f.Name, id: id})
				fields = append(fields, plan.Assignment{Column: id, Expr: fieldAt(b.plan.Ref(whole[0].id), i, pos)})
			}
		} else {
			expanded = append(expanded, whole[:len(parts)]...)
		}
		whole = whole[len(parts):]
	}
	if expanded = append(expanded, whole...); names != len(c.columns) || names == len(expanded) {
		c.columns, c.derived = expanded, fields
	}
}
