package optimizer

import (
	"cmp"
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
)

const (
	// maxSearched is the most trees among which every order is tried. The greedy order makes them from more relations.
	maxSearched = 12
	// searchShare is how many edges the search may look at for each unit of cost that it could save, up to maxEffort.
	searchShare = 0.1
	maxEffort   = 2e6
)

// orderJoins rebuilds each tree of joins in its cheapest order. Semi, anti, mark and left joins move with the inner ones.
// A join without keys is made only with a single row, or where no key is left to join by.
func orderJoins(p *plan.Plan) {
	var estimator cardinality.Estimator
	p.RewriteRoots(func(root plan.Node) plan.Node { return reorder(p, root, &estimator) })
}

func reorder(p *plan.Plan, n plan.Node, estimator *cardinality.Estimator) plan.Node {
	if !opens(n) {
		for _, input := range n.Inputs() {
			*input = reorder(p, *input, estimator)
		}
		return n
	}
	g := joinGraph{plan: p, estimator: estimator, owners: map[plan.ColumnID]int{}}
	if g.collect(&n); len(g.relations) == 2 {
		return n
	}
	g.connect()
	parts := g.joinGreedily(g.leaves(), maxSearched)
	best := g.joinGreedily(slices.Clone(parts), 1)[0]
	if found := g.search(parts, min(best.cost*searchShare, maxEffort)); found != nil && found.cost < best.cost {
		best = found
	}
	return g.build(best)
}

// joinTree is a way to join some relations.
type joinTree struct {
	left, right *joinTree
	relations   relationSet
	// keyed are the relations that keys tie these to, compared those that searchable edges do, and near those that any condition does.
	keyed, compared, near relationSet
	rows, cost            float64
	// oneRow is set if there is certainly no second row.
	oneRow     bool
	attachment *attachment
	// lastResort is set if the top join has no keys, though one of its sides could still be joined by some, or by a search.
	lastResort bool
}

func (g *joinGraph) leaves() []*joinTree {
	leaves := make([]*joinTree, len(g.relations))
	for i, r := range g.relations {
		t := &joinTree{relations: only(i), rows: g.estimator.Rows(r.node), oneRow: uniqueOn(r.node, plan.ColumnSet{}), attachment: r.attachment}
		for e := range g.edges {
			if edge := &g.edges[e]; t.relations.within(edge.both) {
				if t.near = t.near.with(edge.both); len(edge.keys) > 0 {
					t.keyed = t.keyed.with(edge.both)
				} else if edge.searchable {
					t.compared = t.compared.with(edge.both)
				}
			}
		}
		leaves[i] = t
	}
	return leaves
}

// related is a quick test that holds for every pair whose join is not a last resort.
func related(a, b *joinTree) bool {
	return a.near.intersects(b.relations) || a.attachment != nil || b.attachment != nil || a.closed() && b.closed()
}

func (t *joinTree) closed() bool { return t.keyed.within(t.relations) }

// combine returns the join of two trees, and false if it is not allowed.
func (g *joinGraph) combine(a, b *joinTree) (joinTree, bool) {
	if a.attachment != nil {
		a, b = b, a
	}
	if a.attachment != nil || b.attachment != nil && !b.attachment.needs.within(a.relations) {
		return joinTree{}, false
	}
	t := joinTree{left: a, right: b, relations: a.relations.with(b.relations), keyed: a.keyed.with(b.keyed), near: a.near.with(b.near)}
	t.compared = a.compared.with(b.compared)
	l, join := g.crossing(a.relations, b.relations, nil), plan.Join{Kind: pb.Join_INNER}
	if b.attachment != nil {
		join.Kind, l.keyed = b.attachment.join.Kind, b.attachment.keyed
		t.rows = cardinality.Clamp(a.rows * b.attachment.growth * l.selectivity)
	} else {
		t.rows, t.oneRow = cardinality.Clamp(a.rows*b.rows*l.selectivity), a.oneRow && b.oneRow
		single := a.oneRow || b.oneRow
		// A cross product would repeat the rows that a later search finds, and leave it two conditions for one index.
		searchWaits := !l.connected && !single && (!a.compared.within(a.relations) || !b.compared.within(b.relations))
		justified := l.keyed || l.connected && single || a.closed() && b.closed() && !searchWaits
		t.lastResort = !justified
	}
	work, _ := cheaperSide(&join, a.rows, b.rows, t.rows)
	if !l.keyed && (!l.searchable || a.oneRow || b.oneRow) {
		work += a.rows * b.rows
	}
	t.cost = a.cost + b.cost + work + t.rows
	return t, true
}

// joinGreedily joins the pair with the smallest result until only so many trees are left.
func (g *joinGraph) joinGreedily(parts []*joinTree, left int) []*joinTree {
	if len(parts) <= left {
		return parts
	}
	var candidates []*joinTree
	propose := func(a *joinTree, others []*joinTree) {
		for _, b := range others {
			if !related(a, b) {
				continue
			}
			if t, ok := g.combine(b, a); ok {
				candidates = append(candidates, new(t))
			}
		}
	}
	for i, part := range parts {
		propose(part, parts[:i])
	}
	for len(parts) > left {
		best := g.nextJoin(parts, candidates)
		used := func(t *joinTree) bool { return t == best.left || t == best.right }
		parts = slices.DeleteFunc(parts, used)
		candidates = slices.DeleteFunc(candidates, func(t *joinTree) bool { return used(t.left) || used(t.right) })
		propose(best, parts)
		parts = append(parts, best)
	}
	return parts
}

func (g *joinGraph) nextJoin(parts, candidates []*joinTree) *joinTree {
	if len(candidates) > 0 {
		return slices.MinFunc(candidates, func(a, b *joinTree) int {
			switch {
			case a.lastResort == b.lastResort:
				return cmp.Compare(a.rows, b.rows)
			case a.lastResort:
				return 1
			default:
				return -1
			}
		})
	}
	// With a single tree besides the attachments, the first of those would have been a candidate.
	free := slices.DeleteFunc(slices.Clone(parts), func(t *joinTree) bool { return t.attachment != nil })
	slices.SortStableFunc(free, func(a, b *joinTree) int { return cmp.Compare(a.rows, b.rows) })
	t, _ := g.combine(free[1], free[0])
	return &t
}

// search finds the cheapest tree for each subset of the parts from those of its own subsets.
// It returns nil if that takes more than the given effort, or a join of last resort.
func (g *joinGraph) search(parts []*joinTree, effort float64) *joinTree {
	if effort < math.Pow(3, float64(len(parts)))/2 {
		return nil
	}
	best := make([]*joinTree, 1<<len(parts))
	for i, part := range parts {
		best[1<<i] = part
	}
	for set := 3; set < len(best); set++ {
		// The lowest part stays on the left, so that each split is met once.
		rest := set & (set - 1)
		for right := rest; right > 0; right = (right - 1) & rest {
			a, b := best[set&^right], best[right]
			if a == nil || b == nil || !related(a, b) || best[set] != nil && a.cost+b.cost >= best[set].cost {
				continue
			}
			if effort -= float64(len(g.edges) + 1); effort < 0 {
				return nil
			}
			switch t, ok := g.combine(a, b); {
			case !ok || t.lastResort:
			case best[set] == nil:
				best[set] = new(t)
			case t.cost < best[set].cost:
				*best[set] = t
			}
		}
	}
	return best[len(best)-1]
}
