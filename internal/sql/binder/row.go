package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/subquery"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// maxOrderedFields bounds the rows of a comparison such as <, which nests once for each field.
const maxOrderedFields = 100

// maxComparedRows is the length up to which an IN list of rows is tried one by one.
const maxComparedRows = 64

func isComparison(op syntax.Op) bool {
	return isOrdering(op) || op == syntax.OpEq || op == syntax.OpNe || op == syntax.OpDistinct || op == syntax.OpNotDistinct
}

func isOrdering(op syntax.Op) bool {
	return op == syntax.OpLt || op == syntax.OpLe || op == syntax.OpGt || op == syntax.OpGe
}

// fieldsOf returns the fields of a row. Any other expression is a row of one.
func fieldsOf(e syntax.Expr) []syntax.Expr {
	if row, ok := e.(*syntax.Row); ok {
		return row.Fields
	}
	return []syntax.Expr{e}
}

// comparable casts each pair of fields to the types in which they are compared.
func (b *binder) comparable(op syntax.Op, pos syntax.Pos, left, right []*plan.Expr) (castLeft, castRight []*plan.Expr, err error) {
	switch {
	case len(left) != len(right):
		return nil, nil, errorAt(pos, "cannot compare a row of %d values with one of %d", len(left), len(right))
	case isOrdering(op) && len(left) > maxOrderedFields:
		return nil, nil, errorAt(pos, "%s can compare rows of at most %d values", op, maxOrderedFields)
	}
	for i := range left {
		pair, err := b.apply(string(op), pos, left[i], right[i])
		if err != nil {
			return nil, nil, err
		}
		castLeft, castRight = append(castLeft, pair.Args[0]), append(castRight, pair.Args[1])
	}
	return castLeft, castRight, nil
}

func (x *exprBinder) compareRows(op syntax.Op, pos syntax.Pos, left []*plan.Expr, other syntax.Expr) (*plan.Expr, error) {
	if _, ok := other.(*syntax.Subquery); ok {
		return nil, Unsupported(other, "comparing a row with a subquery without IN, ANY or ALL")
	}
	right, err := x.exprs(fieldsOf(other)...)
	if err == nil {
		left, right, err = x.comparable(op, pos, left, right)
	}
	if err != nil {
		return nil, err
	}
	if isOrdering(op) && slices.ContainsFunc(slices.Concat(left, right), (*plan.Expr).Volatile) {
		return nil, Unsupported(pos, string(op)+" between rows with a random value")
	}
	return bounded(plan.CompareRows(string(op), pos, left, right))
}

func (x *exprBinder) rowComparison(e *syntax.Binary) (*plan.Expr, error) {
	left, err := x.exprs(fieldsOf(e.Left)...)
	if err != nil {
		return nil, err
	}
	return x.compareRows(e.Op, e.Pos, left, e.Right)
}

func (x *exprBinder) rowInList(row *syntax.Row, e *syntax.InList) (*plan.Expr, error) {
	left, err := x.exprs(row.Fields...)
	if err != nil {
		return nil, err
	}
	if len(e.List) == 1 {
		return x.compareRows(syntax.OpEq, e.Pos, left, e.List[0])
	}
	if slices.ContainsFunc(left, (*plan.Expr).Volatile) {
		return nil, Unsupported(row, "IN for a row with a random value")
	}
	matches := make([]*plan.Expr, len(e.List))
	for i, candidate := range e.List {
		if matches[i], err = x.compareRows(syntax.OpEq, candidate.Position(), left, candidate); err != nil {
			return nil, err
		}
	}
	if len(matches) > maxComparedRows {
		if found, err := x.lookUpRow(e, matches); found != nil || err != nil {
			return found, err
		}
	}
	return x.apply("OR", e.Pos, matches...)
}

// lookUpRow returns the OR of some equalities of rows as an IN over VALUES, which a hash join answers.
// It returns nil unless they all compare one row with constants.
func (x *exprBinder) lookUpRow(e *syntax.InList, matches []*plan.Expr) (*plan.Expr, error) {
	pos, first := e.Pos, plan.Conjuncts(nil, matches[0])
	operands, columnTypes := make([]*plan.Expr, len(first)), make([][]types.Type, len(first))
	table := &plan.Values{Rows: make([][]*plan.Expr, len(matches))}
	for i, match := range matches {
		for j, pair := range plan.Conjuncts(nil, match) {
			value := x.plan.Fold(pair.Args[1])
			if operands[j] = first[j].Args[0]; !value.IsLiteral() || !pair.Args[0].Equal(operands[j]) {
				return nil, nil
			}
			table.Rows[i], columnTypes[j] = append(table.Rows[i], value), append(columnTypes[j], value.Type)
		}
	}
	for j, operand := range operands {
		common, err := function.CommonType(append(columnTypes[j], operand.Type)...)
		if err != nil {
			return nil, errorAt(pos, "field %d of the rows: %v", j+1, err)
		}
		operands[j], table.Columns = x.coerce(operand, common, pos), append(table.Columns, x.plan.NewColumn("", common))
		for _, row := range table.Rows {
			row[j] = x.coerce(row[j], common, pos)
		}
	}
	q := &subquery.Query{Kind: subquery.Any, Op: string(syntax.OpEq), Root: table, Columns: slices.Clone(table.Columns)}
	written := &syntax.Values{Pos: pos, Rows: xslices.Map(e.List, fieldsOf)}
	return x.subqueryCall(&syntax.Query{Pos: pos, Body: written}, q, types.Of(types.Boolean), pos, operands)
}
