package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// minListed is the number of comparisons from which a list is quicker.
const minListed = 4

// gatherLists turns k = 1 OR k = 2 ... into k IN (1, 2, ...), and k <> 1 AND k <> 2 ... into its negation.
func gatherLists(p *plan.Plan) {
	p.Rewrite(func(n plan.Node) plan.Node {
		n.MapExprs(func(e *plan.Expr) *plan.Expr { return e.Rewrite(gatherInCall) })
		switch n := n.(type) {
		case *plan.Scan:
			n.Conditions = gather(n.Conditions, true)
		case *plan.Filter:
			n.Conditions = gather(n.Conditions, true)
		case *plan.Join:
			n.Conditions = gather(n.Conditions, true)
		}
		return n
	})
}

func gatherInCall(e *plan.Expr) *plan.Expr {
	if e.Function != "OR" && e.Function != "AND" {
		return e
	}
	all := terms(nil, e, e.Function)
	switch gathered := gather(all, e.Function == "AND"); len(gathered) {
	case len(all):
		return e
	case 1:
		return gathered[0]
	default:
		return e.WithArgs(gathered)
	}
}

// terms appends the operands of a nest of ANDs, or of ORs.
func terms(list []*plan.Expr, e *plan.Expr, connective string) []*plan.Expr {
	if e.Function != connective {
		return append(list, e)
	}
	for _, arg := range e.Args {
		list = terms(list, arg, connective)
	}
	return list
}

// gather merges the terms that test one operand. The list stands where the first did, so no other term sees more rows.
func gather(all []*plan.Expr, negated bool) []*plan.Expr {
	if len(all) < 2 {
		return all
	}
	type list struct {
		first int
		args  []*plan.Expr
	}
	var byOperand plan.ExprMap[*list]
	lists := make([]*list, len(all))
	for i, term := range all {
		operand, values := listed(term, negated)
		if operand == nil {
			continue
		}
		l, ok := byOperand.Get(operand)
		if !ok {
			l = &list{i, []*plan.Expr{operand}}
			byOperand.Put(operand, l)
		}
		lists[i], l.args = l, append(l.args, values...)
	}
	var gathered []*plan.Expr
	for i, term := range all {
		switch l := lists[i]; {
		case l == nil || len(l.args) <= minListed:
			gathered = append(gathered, term)
		case l.first != i:
		case negated:
			gathered = append(gathered, plan.Predicate("NOT", term.Pos, plan.Predicate("IN", term.Pos, l.args...)))
		default:
			gathered = append(gathered, plan.Predicate("IN", term.Pos, l.args...))
		}
	}
	return gathered
}

// listed returns an operand and some literals if e says that it is among them or, if negated, that it is not.
func listed(e *plan.Expr, negated bool) (operand *plan.Expr, values []*plan.Expr) {
	if negated && e.Function == "NOT" {
		e, negated = e.Args[0], false
	}
	if negated && e.Function != "<>" || !negated && e.Function != "=" && e.Function != "IN" || e.Volatile() {
		return nil, nil
	}
	if operand, values = e.Args[0], e.Args[1:]; operand.IsLiteral() && len(values) == 1 {
		operand, values = values[0], e.Args[:1]
	}
	if slices.ContainsFunc(values, func(v *plan.Expr) bool { return !v.IsLiteral() || !v.Type.SameValues(operand.Type) }) {
		return nil, nil
	}
	return operand, values
}
