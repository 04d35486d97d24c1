package binder

import (
	"context"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// placeholders learns the types of parameters from the conversions that their values undergo. A nil one learns nothing.
type placeholders struct {
	indexes map[*plan.Expr]int
	types   []types.Type
}

// Sketch binds a query, an INSERT or a CREATE TABLE AS, and plans nothing. It returns a query's columns, and for each of
// env.Params the type that its place calls for, or else that of its value. Untyped NULLs make the best stand-ins.
func Sketch(ctx context.Context, statement syntax.Statement, env Environment) (columns []types.Field, params []types.Type, err error) {
	env.shapeOnly = true
	env.placeholders = &placeholders{indexes: map[*plan.Expr]int{}, types: make([]types.Type, len(env.Params))}
	switch s := statement.(type) {
	case *syntax.Insert:
		_, err = Insert(ctx, s, env)
	case *syntax.CreateTable:
		_, err = QueryColumns(ctx, s.As, env)
	case *syntax.Query:
		described, err := QueryColumns(ctx, s, env)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range described {
			columns = append(columns, types.Field{Name: c.Name, Type: c.Type.Type})
		}
	}
	return columns, env.placeholders.types, err
}

func (p *placeholders) bound(at *syntax.Param, value *plan.Expr) {
	if p != nil {
		p.indexes[value] = at.Index
		p.converted(value, value.Type)
	}
}

// converted notes that e, which need not be a parameter, becomes a t. The first type to be noted stays.
func (p *placeholders) converted(e *plan.Expr, t types.Type) {
	if p == nil {
		return
	}
	if i, ok := p.indexes[e]; ok && p.types[i].Kind == types.Null {
		p.types[i] = t
	}
}

// assigned notes that a parameter goes into a table's column of type t.
func (p *placeholders) assigned(param int, t types.Type) {
	if p != nil {
		p.types[param] = t
	}
}

// assignedParams returns the type of the column that each bare parameter among a query's results goes into, by its index.
func assignedParams(q *syntax.Query, columns []types.Type) map[int]types.Type {
	var rows [][]syntax.Expr
	switch body := q.Body.(type) {
	case *syntax.Values:
		rows = body.Rows
	case *syntax.Select:
		var row []syntax.Expr
		for _, item := range body.Items {
			if _, star := item.Expr.(*syntax.Star); star {
				return nil
			}
			row = append(row, item.Expr)
		}
		rows = append(rows, row)
	}
	assigned := map[int]types.Type{}
	for _, row := range rows {
		for c, cell := range row[:min(len(row), len(columns))] {
			if param, ok := cell.(*syntax.Param); ok {
				assigned[param.Index] = columns[c]
			}
		}
	}
	return assigned
}
