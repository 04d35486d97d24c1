package subquery

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// traits describe an expression together with the subqueries in it.
type traits uint8

const (
	hasSubquery traits = 1 << iota
	// hasGuarded marks a subquery that may fail.
	hasGuarded
	mayFail
	volatile
)

func (s *Set) of(e *plan.Expr) traits {
	if len(e.Args) == 0 {
		return ownTraits(e)
	}
	t, ok := s.traits[e]
	if ok {
		return t
	}
	t = ownTraits(e)
	for _, arg := range e.Args {
		t |= s.of(arg)
	}
	if q := s.query(e); q != nil {
		t |= hasSubquery
		if q.risky || q.plural || t&mayFail != 0 {
			t |= hasGuarded | mayFail
		}
		if q.volatile {
			t |= volatile
		}
	}
	if s.traits == nil {
		s.traits = map[*plan.Expr]traits{}
	}
	s.traits[e] = t
	return t
}

func ownTraits(e *plan.Expr) (t traits) {
	if e.NeedsGuards() {
		t |= mayFail
	}
	if e.Volatile() {
		t |= volatile
	}
	return t
}

func (s *Set) has(e *plan.Expr, t traits) bool { return s.of(e)&t != 0 }

// ofNode returns the traits of a node's own expressions.
func (s *Set) ofNode(n plan.Node) (t traits) {
	n.MapExprs(func(e *plan.Expr) *plan.Expr {
		t |= s.of(e)
		return e
	})
	return t
}

func (s *Set) ofTree(root plan.Node) (t traits) {
	plan.Each(root, func(n plan.Node) { t |= s.ofNode(n) })
	return t
}

// In reports whether e holds a subquery.
func (s *Set) In(e *plan.Expr) bool { return len(s.queries) > 0 && s.has(e, hasSubquery) }

// Repeatable reports whether two copies of a subplan give the same rows for certain.
func (s *Set) Repeatable(root plan.Node) bool { return s.ofTree(root)&volatile == 0 }

// atMostOneRow reports whether n can be seen never to yield a second row.
func atMostOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Aggregate:
		return len(n.Keys) == 0 || atMostOneRow(n.Input)
	case *plan.Limit:
		return n.Count <= 1 || atMostOneRow(n.Input)
	case *plan.Filter, *plan.Compute, *plan.Sort, *plan.Window:
		return atMostOneRow(*n.Inputs()[0])
	default:
		return false
	}
}

// mayJoin reports whether e equates two expressions over columns, so that a join may depend on it for a key.
func mayJoin(e *plan.Expr) bool {
	return e.Function == "=" && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return arg.Columns().Empty() })
}
