package binder

import (
	"math"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/function/aggregate"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/subquery"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// enclosing is the clause in which a subquery stands. It collects the values that the subquery reads from there.
type enclosing struct {
	clause *exprBinder
	values []*plan.Expr
}

// nested returns a binder for a subquery of x's clause.
func (x *exprBinder) nested() *binder {
	inner := *x.binder
	inner.outer, inner.uses = &enclosing{clause: x}, nil
	return &inner
}

// expr binds e in the enclosing clause, and returns the parameter that brings its value into the subquery.
func (o *enclosing) expr(e syntax.Expr) (*plan.Expr, error) {
	value, err := o.clause.expr(e)
	if err != nil {
		return nil, err
	}
	return o.param(value, e.Position()), nil
}

func (o *enclosing) param(value *plan.Expr, pos syntax.Pos) *plan.Expr {
	i := slices.IndexFunc(o.values, value.Equal)
	if i < 0 {
		i, o.values = len(o.values), append(o.values, value)
	}
	return subquery.Param(i, value.Type, pos)
}

// levelOf returns how many queries further out a name is first known. It is 0 for a name that none knows.
func (x *exprBinder) levelOf(name syntax.Name) int {
	if x.outer == nil {
		return 0
	}
	for level := 0; ; level++ {
		if x.knows(name) {
			return level
		}
		if x.outer == nil {
			return 0
		}
		x = x.outer.clause
	}
}

func (x *exprBinder) knows(name syntax.Name) bool {
	written := name.Last().Text
	if len(name) > 1 {
		return slices.ContainsFunc(x.scope, func(c column) bool {
			return strings.EqualFold(c.name, written) && strings.EqualFold(c.table, name[len(name)-2].Text) && c.inDatabase(name[:len(name)-1])
		})
	}
	return slices.ContainsFunc(x.scope, func(c column) bool { return strings.EqualFold(c.name, written) }) ||
		slices.ContainsFunc(x.items, func(it item) bool { return strings.EqualFold(it.name, written) })
}

// aggregatesOuter reports whether call is an aggregate of outer columns alone, which makes it the outer query's.
func (x *exprBinder) aggregatesOuter(call *syntax.Call) bool {
	if x.outer == nil || call.Over != nil || !aggregate.Has(call.Name) && call.Name != "GROUPING" && call.Name != "GROUPING_ID" && !x.isUserAggregate(call) {
		return false
	}
	nearest := math.MaxInt
	syntax.Walk(call, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ColumnRef:
			nearest = min(nearest, x.levelOf(n.Name))
		case *syntax.Query:
			nearest = 0
		}
		return nearest > 0
	})
	return nearest > 0 && nearest < math.MaxInt
}
