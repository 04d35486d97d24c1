package subquery

import (
	"slices"
	"strconv"

	"github.com/flottdb/flott/internal/sql/plan"
)

// maxRepeated bounds the nodes that are added to a plan by repeating one cheap subplan instead of sharing it.
const maxRepeated = 64

// source is a subplan without subqueries that has several readers.
type source struct {
	*flattener
	shared *plan.Shared
	// columns are those of the subplan as it was given, and copier knows their IDs within shared.
	columns []plan.ColumnID
	copier  *plan.Copier
}

func (f *flattener) share(n plan.Node) *source {
	f.shares++
	s := &source{flattener: f, columns: slices.Collect(plan.Output(n).All()), copier: f.copier()}
	s.shared = &plan.Shared{Name: "subquery" + strconv.Itoa(f.shares), Root: f.copy(s.copier, n)}
	f.flattened[s.shared] = true
	return s
}

// original returns the one reader that takes the place of the subplan, under the same IDs.
func (s *source) original() plan.Node {
	return &plan.Reuse{Shared: s.shared, Columns: s.columns, From: s.copier.Columns(s.columns)}
}

// read returns another reader, and its IDs for some distinct columns of the subplan.
func (s *source) read(columns []plan.ColumnID) (plan.Node, []plan.ColumnID) {
	own := s.flattener.copier().Columns(columns)
	return &plan.Reuse{Shared: s.shared, Columns: slices.Clone(own), From: s.copier.Columns(columns)}, own
}

// placeShared puts each shared subplan in the place of its readers, unless it has several and is worth sharing.
func (f *flattener) placeShared() {
	order := f.sharedInOrder()
	if f.err != nil {
		return
	}
	uses := map[*plan.Shared]int{}
	count := func(root plan.Node, times int) {
		plan.Each(root, func(reuse *plan.Reuse) { uses[reuse.Shared] += times })
	}
	count(f.plan.Root, 1)
	kept := map[*plan.Shared]bool{}
	for _, s := range slices.Backward(order) {
		if kept[s] = uses[s] > 1 && !worthRepeating(s.Root, uses[s], f.Repeatable(s.Root)); kept[s] {
			uses[s] = 1
		}
		count(s.Root, uses[s])
	}
	var inline func(plan.Node) plan.Node
	inline = func(n plan.Node) plan.Node {
		reuse, ok := n.(*plan.Reuse)
		if !ok || kept[reuse.Shared] || f.err != nil {
			return n
		}
		copier := f.copier()
		for i, id := range reuse.From {
			copier.Renamed[id] = reuse.Columns[i]
		}
		return plan.Rewrite(f.copy(copier, reuse.Shared.Root), inline)
	}
	f.plan.Shared = slices.DeleteFunc(order, func(s *plan.Shared) bool { return !kept[s] })
	f.plan.Rewrite(inline)
}

// sharedInOrder lists the shared subplans that are read, each after those that it reads, and checks the plan's depth.
func (f *flattener) sharedInOrder() (order []*plan.Shared) {
	heights := map[*plan.Shared]int{}
	var height func(plan.Node) int
	height = func(n plan.Node) (below int) {
		if reuse, ok := n.(*plan.Reuse); ok {
			if heights[reuse.Shared] == 0 {
				heights[reuse.Shared] = height(reuse.Shared.Root)
				order = append(order, reuse.Shared)
			}
			return heights[reuse.Shared]
		}
		for _, input := range n.Inputs() {
			below = max(below, height(*input))
		}
		return below + 1
	}
	if height(f.plan.Root) > MaxDepth {
		f.tooDeep()
	}
	return order
}

// worthRepeating reports whether each reader should run its own copy of a subplan, into which its filters can sink.
// That rules out all that is costly, and all whose rows could differ between runs, as a limit's or a float sum's can.
func worthRepeating(root plan.Node, uses int, repeatable bool) bool {
	nodes := 0
	plan.Walk(root, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.Values:
			nodes += 1 + len(n.Rows)/maxRepeated
		case *plan.Scan, *plan.Reuse, *plan.Filter, *plan.Compute, *plan.Union:
			nodes++
		default:
			repeatable = false
		}
		return repeatable
	})
	return repeatable && nodes*(uses-1) <= maxRepeated
}
