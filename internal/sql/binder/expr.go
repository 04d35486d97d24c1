package binder

import (
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// exprBinder binds the expressions of one clause.
type exprBinder struct {
	*binder
	// clause completes "is not allowed in".
	clause string
	scope  scope
	// grouping collects aggregate calls. It is nil where they are not allowed.
	grouping *grouping
	// items is the select list where the clause can name its columns. A name that is
	// both there and in scope means the item, unless the column is among shadowing.
	items     []item
	shadowing plan.ColumnSet
}

func (x *exprBinder) expr(e syntax.Expr) (*plan.Expr, error) {
	switch e := e.(type) {
	case *syntax.Literal:
		return x.literal(e)
	case *syntax.Interval:
		if parts := x.intervalParts(e); len(parts) == 1 {
			return parts[0], nil
		}
		return nil, errorAt(e, "an interval of both months and days can only follow + or -")
	case *syntax.ColumnRef:
		if x.levelOf(e.Name) > 0 {
			return x.outer.expr(e)
		}
		return x.path(e.Name)
	case *syntax.Unary:
		return x.unary(e)
	case *syntax.Binary:
		return x.binary(e)
	case *syntax.Logical:
		return x.operator(string(e.Op), e.Pos, e.Terms...)
	case *syntax.Is:
		return x.is(e)
	case *syntax.Between:
		return x.between(e)
	case *syntax.Like:
		return x.like(e)
	case *syntax.InList:
		return x.inList(e)
	case *syntax.Case:
		return x.caseExpr(e)
	case *syntax.Cast:
		return x.cast(e)
	case *syntax.Call:
		if x.aggregatesOuter(e) {
			return x.outer.expr(e)
		}
		return x.call(e)
	case *syntax.Subquery:
		return x.scalarQuery(e)
	case *syntax.Exists:
		return x.exists(e)
	case *syntax.InQuery:
		member, err := x.anyRow(e.Pos, e.Operand, syntax.OpEq, e.Query)
		return negatedIf(e.Not, member, err)
	case *syntax.Quantified:
		return x.quantified(e)
	case *syntax.Param:
		return x.param(e)
	case *syntax.Index:
		return x.subscript(e)
	case *syntax.Field:
		return x.field(e)
	case *syntax.Row:
		return x.operator("ROW", e.Pos, e.Fields...)
	default:
		return nil, errorAt(e, "* is not allowed in %s", x.clause)
	}
}

func (x *exprBinder) exprs(list ...syntax.Expr) (bound []*plan.Expr, err error) {
	bound = make([]*plan.Expr, len(list))
	for i, e := range list {
		if bound[i], err = x.expr(e); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// condition binds an expression that must be a BOOLEAN.
func (x *exprBinder) condition(e syntax.Expr) (*plan.Expr, error) {
	bound, err := x.expr(e)
	if err != nil {
		return nil, err
	}
	if kind := bound.Type.Kind; kind != types.Boolean && kind != types.Null {
		return nil, errorAt(e, "%s needs a BOOLEAN, not %s", x.clause, bound.Type)
	}
	return x.coerce(bound, types.Of(types.Boolean), e.Position()), nil
}

func (x *exprBinder) columnRef(name syntax.Name) (*plan.Expr, error) {
	if len(name) > 1 || len(x.items) == 0 {
		c, err := x.scope.resolve(name)
		if err != nil {
			return nil, err
		}
		return x.plan.Ref(c.id).At(name.Position()), nil
	}
	for _, same := range spellings {
		selected, itemErr := x.findItem(name[0], same)
		i, err := x.scope.find(name[0], same)
		inScope := err == nil && i >= 0
		switch {
		case inScope && (selected == nil || x.shadowing.Has(x.scope[i].id)):
			return x.plan.Ref(x.scope[i].id).At(name.Position()), nil
		case selected != nil:
			return selected, itemErr
		case err != nil:
			return nil, err
		}
	}
	aliases := xslices.Map(x.items, func(it item) string { return it.name })
	return nil, x.scope.noColumn(name[0], aliases)
}

// findItem returns the first selected expression with a name, if any, and an error if it cannot be used by that name.
func (x *exprBinder) findItem(name syntax.Ident, same spelling) (found *plan.Expr, err error) {
	for _, it := range x.items {
		switch {
		case !same(name.Text, it.name):
		case found == nil:
			found = it.expr
		case !found.Equal(it.expr):
			return found, errorAt(name, "column %q is ambiguous: the select list has several", name.Text)
		}
	}
	if found != nil && found.Volatile() && x.clause == "HAVING" {
		return found, Unsupported(name, "HAVING on the alias of a random value")
	}
	return found, nil
}
