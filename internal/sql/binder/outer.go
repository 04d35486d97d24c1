package binder

import (
	"math"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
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
	pos := e.Position()
	if !value.Type.Kind.IsNested() {
		return o.param(value, pos), nil
	}
	// Parameters become the keys of groups and joins, which cannot be nested.
	packed := plan.Call(function.Pack, types.Of(types.Bytes), pos, value)
	if value.Function == function.Unpack {
		packed = value.Args[0]
	}
	return plan.Call(function.Unpack, value.Type, pos, o.param(packed, pos), plan.Null(value.Type)), nil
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

// knows reports whether a name is that of a column of the clause, or of a field in one.
func (x *exprBinder) knows(name syntax.Name) bool {
	return x.knowsColumn(name, anyType) || x.prefix(name, isRow) > 0
}

func (x *exprBinder) knowsColumn(name syntax.Name, wanted func(types.Type) bool) bool {
	written := name.Last().Text
	if len(name) > 1 {
		return slices.ContainsFunc(x.scope, func(c column) bool {
			return strings.EqualFold(c.name, written) && strings.EqualFold(c.table, name[len(name)-2].Text) && c.inDatabase(name[:len(name)-1]) &&
				wanted(x.plan.Type(c.id))
		})
	}
	return slices.ContainsFunc(x.scope, func(c column) bool { return strings.EqualFold(c.name, written) && wanted(x.plan.Type(c.id)) }) ||
		slices.ContainsFunc(x.items, func(it item) bool { return strings.EqualFold(it.name, written) && wanted(it.expr.Type) })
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
