package optimizer

import (
	"cmp"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
)

// orderJoins rebuilds each tree of inner joins greedily: of the pairs of inputs that a condition connects, it joins
// the one with the smallest result, and repeats. A cross product is made only when no pair is connected.
func orderJoins(p *plan.Plan) {
	var estimator cardinality.Estimator
	p.RewriteRoots(func(root plan.Node) plan.Node { return reorder(root, &estimator) })
}

func reorder(n plan.Node, estimator *cardinality.Estimator) plan.Node {
	if !reorderable(n) {
		for _, input := range n.Inputs() {
			*input = reorder(*input, estimator)
		}
		return n
	}
	g := joinGraph{estimator: estimator}
	g.collect(n)
	for len(g.parts) > 1 {
		g.join(g.cheapestPair())
	}
	return g.parts[0].node
}

func reorderable(n plan.Node) bool {
	join, ok := n.(*plan.Join)
	return ok && join.Kind == pb.Join_INNER && !slices.ContainsFunc(join.Conditions, (*plan.Expr).Volatile)
}

// joinGraph is a tree of inner joins taken apart.
type joinGraph struct {
	estimator *cardinality.Estimator
	parts     []*joinPart
	// conditions are those not yet placed, in the order in which the tree applied them.
	conditions []joinCondition
}

type joinPart struct {
	node    plan.Node
	columns plan.ColumnSet
	rows    float64
}

type joinCondition struct {
	expr *plan.Expr
	// requires are the columns that must have been joined before the condition is applied.
	requires plan.ColumnSet
}

// collect adds the tree under n to the graph and returns its columns.
func (g *joinGraph) collect(n plan.Node) plan.ColumnSet {
	if !reorderable(n) {
		n = reorder(n, g.estimator)
		part := &joinPart{node: n, columns: plan.Output(n), rows: g.estimator.Rows(n)}
		g.parts = append(g.parts, part)
		return part.columns.Clone()
	}
	join := n.(*plan.Join)
	columns := g.collect(join.Left)
	columns.AddSet(g.collect(join.Right))
	var keys []plan.Equality
	if slices.ContainsFunc(join.Conditions, (*plan.Expr).NeedsGuards) {
		keys, _ = join.Keys()
	}
	for _, c := range join.Conditions {
		requires := c.Columns()
		isKey := slices.ContainsFunc(keys, func(key plan.Equality) bool { return key.Condition == c })
		if c.NeedsGuards() && !isKey {
			// It waits for all that came before it.
			requires = columns.Clone()
		}
		g.conditions = append(g.conditions, joinCondition{c, requires})
	}
	return columns
}

// ends returns the two parts that a condition needs, or nils if it needs more or fewer.
func (g *joinGraph) ends(c joinCondition) (ends [2]*joinPart) {
	found := 0
	for _, part := range g.parts {
		if part.columns.Intersects(c.requires) {
			if found == len(ends) {
				return [2]*joinPart{}
			}
			ends[found] = part
			found++
		}
	}
	if found < len(ends) {
		return [2]*joinPart{}
	}
	return ends
}

func (g *joinGraph) cheapestPair() (a, b *joinPart) {
	type candidate struct {
		ends [2]*joinPart
		keys []plan.Equality
		rest []*plan.Expr
	}
	var candidates []*candidate
	byEnds := map[[2]*joinPart]*candidate{}
	for _, c := range g.conditions {
		ends := g.ends(c)
		if ends[0] == nil {
			continue
		}
		pair := byEnds[ends]
		if pair == nil {
			pair = &candidate{ends: ends}
			byEnds[ends], candidates = pair, append(candidates, pair)
		}
		if key, ok := c.expr.EqualityBetween(ends[0].columns, ends[1].columns); ok {
			pair.keys = append(pair.keys, key)
		} else {
			pair.rest = append(pair.rest, c.expr)
		}
	}
	if len(candidates) == 0 {
		bySize := slices.Clone(g.parts)
		slices.SortStableFunc(bySize, func(a, b *joinPart) int { return cmp.Compare(a.rows, b.rows) })
		return bySize[1], bySize[0]
	}
	cost := func(c *candidate) float64 {
		if len(c.keys) == 0 {
			return c.ends[0].rows * c.ends[1].rows
		}
		return g.estimator.Pairs(c.ends[0].rows, c.ends[1].rows, c.keys, c.rest)
	}
	best := slices.MinFunc(candidates, func(a, b *candidate) int { return cmp.Compare(cost(a), cost(b)) })
	return best.ends[0], best.ends[1]
}

// join makes a the join of a and b, under every condition that has become ready.
func (g *joinGraph) join(a, b *joinPart) {
	join := &plan.Join{Kind: pb.Join_INNER, Left: a.node, Right: b.node}
	a.columns.AddSet(b.columns)
	waiting := g.conditions[:0]
	for _, c := range g.conditions {
		if c.requires.SubsetOf(a.columns) {
			join.Conditions = append(join.Conditions, c.expr)
		} else {
			waiting = append(waiting, c)
		}
	}
	g.conditions = waiting
	a.node, a.rows = join, g.estimator.Rows(join)
	g.parts = slices.DeleteFunc(g.parts, func(part *joinPart) bool { return part == b })
}
