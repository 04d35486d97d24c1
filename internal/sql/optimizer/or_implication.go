package optimizer

import "github.com/flottdb/flott/internal/sql/plan"

// movable reports whether c may be evaluated again, and for rows that the query kept from it.
func movable(c *plan.Expr) bool { return !c.Volatile() && !c.NeedsGuards() }

// implied returns what the ORs among the conditions, which cannot sink, demand of the given columns alone.
// For example, a.x = 1 AND b.y = 2 OR a.x = 3 AND b.y = 4 demands a.x = 1 OR a.x = 3.
func (s *pusher) implied(conditions []*plan.Expr, columns plan.ColumnSet) (weaker []*plan.Expr) {
	if !s.impliesFromOr {
		return nil
	}
	for _, c := range conditions {
		if c.Function != "OR" || !s.spend(c.Size()) {
			continue
		}
		if w := weaken(c, columns); w != nil && !w.Columns().Empty() {
			weaker = plan.Conjuncts(weaker, w)
		}
	}
	return weaker
}

// weaken returns a condition over the columns that is TRUE whenever c is, or nil.
func weaken(c *plan.Expr, columns plan.ColumnSet) *plan.Expr {
	var terms []*plan.Expr
	switch c.Function {
	case "AND":
		for _, arg := range c.Args {
			if w := weaken(arg, columns); w != nil {
				terms = append(terms, w)
			}
		}
		if len(terms) == 0 {
			return nil
		}
		return plan.And(terms)
	case "OR":
		for _, arg := range c.Args {
			w := weaken(arg, columns)
			if w == nil {
				return nil
			}
			terms = append(terms, w)
		}
		return or(c, distinctExprs(terms))
	}
	if movable(c) && c.Columns().SubsetOf(columns) {
		return c
	}
	return nil
}

// or returns the disjunction of one or more terms, in the place of original.
func or(original *plan.Expr, terms []*plan.Expr) *plan.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return plan.Predicate("OR", original.Pos, terms...)
}

// distinctExprs removes the repeats from a list that it owns. Volatile expressions are never alike.
func distinctExprs(list []*plan.Expr) []*plan.Expr {
	if len(list) < 2 {
		return list
	}
	var seen plan.ExprMap[struct{}]
	kept := list[:0]
	for _, e := range list {
		if _, repeated := seen.Get(e); !repeated || e.Volatile() {
			seen.Put(e, struct{}{})
			kept = append(kept, e)
		}
	}
	return kept
}
