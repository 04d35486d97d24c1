package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// foldConstants evaluates what depends on no row, and removes the conditions and branches that this settles.
func foldConstants(p *plan.Plan) {
	replace := func(e *plan.Expr) *plan.Expr { return fold(p, e) }
	p.Rewrite(func(n plan.Node) plan.Node {
		n.MapExprs(replace)
		switch n := n.(type) {
		case *plan.Filter:
			if slices.ContainsFunc(n.Conditions, neverTrue) {
				return plan.NoRows(n)
			}
			return plan.Filtered(n.Input, flatten(n.Conditions))
		case *plan.Join:
			n.Conditions = flatten(n.Conditions)
		}
		return n
	})
}

func fold(p *plan.Plan, e *plan.Expr) *plan.Expr {
	return e.Rewrite(func(e *plan.Expr) *plan.Expr { return foldCall(p, e) })
}

func neverTrue(e *plan.Expr) bool { return e.IsLiteral() && !e.IsBool(true) }

func flatten(conditions []*plan.Expr) []*plan.Expr {
	flat := make([]*plan.Expr, 0, len(conditions))
	for _, c := range conditions {
		flat = plan.Conjuncts(flat, c)
	}
	return flat
}

func foldCall(p *plan.Plan, e *plan.Expr) *plan.Expr {
	switch e.Function {
	case "":
		return e
	case "AND", "OR":
		e = foldLogical(e)
	case "CASE":
		e = foldCase(e)
	}
	if slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !arg.IsLiteral() }) {
		return e
	}
	return p.Fold(e)
}

func foldLogical(e *plan.Expr) *plan.Expr {
	if !slices.ContainsFunc(e.Args, (*plan.Expr).IsLiteral) {
		return e
	}
	decisive := e.Function == "OR"
	var terms []*plan.Expr
	for _, term := range e.Args {
		if term.IsBool(decisive) {
			return term
		}
		if !term.IsBool(!decisive) {
			terms = append(terms, term)
		}
	}
	switch len(terms) {
	case 0:
		return plan.Bool(!decisive)
	case 1:
		return terms[0]
	default:
		return plan.Predicate(e.Function, e.Pos, terms...)
	}
}

func foldCase(e *plan.Expr) *plan.Expr {
	var args []*plan.Expr
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		if e.Args[i].IsBool(true) {
			otherwise = e.Args[i+1]
			break
		}
		if !neverTrue(e.Args[i]) {
			args = append(args, e.Args[i], e.Args[i+1])
		}
	}
	switch {
	case len(args) == 0 && otherwise.Type.Equal(e.Type):
		return otherwise
	case len(args) == 0 || len(args) == len(e.Args)-1:
		return e
	default:
		return plan.Call(e.Function, e.Type, e.Pos, append(args, otherwise)...)
	}
}
