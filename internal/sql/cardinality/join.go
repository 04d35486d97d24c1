package cardinality

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// An anti join is taken to keep at least this share, since matches are seldom spread evenly.
const leastUnmatched = 0.2

func (e *Estimator) join(n *plan.Join) float64 {
	switch n.Kind {
	case pb.Join_RIGHT, pb.Join_RIGHT_SEMI, pb.Join_RIGHT_ANTI:
		n = n.Mirrored()
	case pb.Join_FULL:
		return max(e.Rows(n.Left)*e.Growth(n), e.Rows(n.Right))
	}
	return e.Rows(n.Left) * e.Growth(n)
}

// Growth returns how many rows a join yields for each of its left side, which it must yield.
func (e *Estimator) Growth(n *plan.Join) float64 {
	if n.Kind == pb.Join_MARK || n.Kind == pb.Join_SINGLE {
		return 1
	}
	keys, rest := n.Keys()
	keyShare := e.KeySelectivity(n.Left, n.Right, keys)
	matches := e.Rows(n.Right) * keyShare * e.Selectivity(n, rest)
	switch n.Kind {
	case pb.Join_INNER:
		return matches
	case pb.Join_LEFT, pb.Join_FULL:
		return max(matches, 1)
	}
	rightKeys := make([]column, len(keys))
	for i, key := range keys {
		rightKeys[i] = e.describe(n.Right, key.Right)
	}
	matched := min(1, matches, e.combinations(rightKeys)*keyShare)
	if n.Kind == pb.Join_ANTI {
		return max(1-matched, leastUnmatched)
	}
	return matched
}

// KeySelectivity returns the share of the pairs of rows of two nodes that are equal in the keys.
// Keys between the same two tables are not independent: together they are taken for a key of the smaller.
func (e *Estimator) KeySelectivity(left, right plan.Node, keys []plan.Equality) float64 {
	total := 1.0
	domains := map[[2]plan.Node]float64{}
	for _, key := range keys {
		a, b := e.describe(left, key.Left), e.describe(right, key.Right)
		tables, domain := [2]plan.Node{a.source, b.source}, sharedDomain(a, b)
		before := max(domains[tables], 1)
		after := max(before, domain, min(before*domain, a.sourceRows, b.sourceRows))
		domains[tables], total = after, Clamp(total*after/before)
	}
	return 1 / total
}

// sharedDomain returns the number of values from which two equated columns draw.
func sharedDomain(a, b column) float64 {
	if a.domain < b.domain {
		a, b = b, a
	}
	switch _, grouped := a.source.(*plan.Aggregate); {
	case grouped:
		return a.domain
	case b.keys > 0 && refersTo(a, b):
		// A foreign key has no more values than its target, whatever its own range suggests.
		return min(a.domain, b.keys)
	case a.keys > 0 && a.distinct <= b.domain:
		// A dimension, such as a calendar, may list far more keys than are in use. A condition that leaves
		// fewer than that is taken to ask for keys in use.
		return b.domain
	default:
		return a.domain
	}
}

// refersTo reports whether the rows of a look like references to the unique column b.
func refersTo(a, b column) bool {
	if a.serial || a.sourceRows <= b.keys {
		return false
	}
	if a.low >= a.high || b.low >= b.high {
		return !a.counted
	}
	// The ranges may come from samples.
	slack := (b.high - b.low) / 10
	return a.low >= b.low-slack && a.high <= b.high+slack
}
