package join

import (
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

// zone sums up what one side of a branch gives for some rows. The zero value has no rows.
type zone struct {
	// extents has one for each of the side's expressions, once a row has passed its tests.
	extents        []extent
	passed, failed bool
}

// extent is the least and the greatest of some values other than NULL, if any is set.
type extent struct {
	least, greatest types.Value
	any             bool
}

// widen takes a batch into the zones of all branches.
func widen(zones []zone, sides []*side, b *vector.Batch) {
	for i, s := range sides {
		z := &zones[i]
		s.evaluate(b, b.Selected())
		if z.failed = z.failed || len(s.failed) > 0; len(s.passed) > 0 && !z.passed {
			z.passed, z.extents = true, make([]extent, len(s.values.Cols))
		}
		for c := range z.extents {
			z.extents[c].widen(s.values.Cols[c])
		}
	}
}

func (e *extent) widen(v *vector.Vector) {
	least, greatest := -1, -1
	for row := range v.Len() {
		switch {
		case v.IsNull(row):
		case least < 0:
			least, greatest = row, row
		case vector.Compare(v, row, v, greatest) > 0:
			greatest = row
		case vector.Compare(v, row, v, least) < 0:
			least = row
		}
	}
	if least < 0 {
		return
	}
	values := []types.Value{v.Value(least), v.Value(greatest)}
	if e.any {
		values = append(values, e.least, e.greatest)
	}
	*e = extent{slices.MinFunc(values, types.Value.Compare), slices.MaxFunc(values, types.Value.Compare), true}
}

// mayMatch reports whether some branch may have a candidate among the rows of two lists of zones.
func mayMatch(branches []branch, probe, build []zone) bool {
	for i := range branches {
		if p, b := probe[i], build[i]; p.passed && b.passed && branches[i].admits(p, b) || p.failed && (b.passed || b.failed) || b.failed && p.passed {
			return true
		}
	}
	return false
}

func (b *branch) admits(probe, build zone) bool {
	extents := probe.extents
	for d, dimension := range b.dimensions() {
		for _, bound := range dimension.bounds {
			alike := jobgraph.Type(bound.probe.GetType()).SameValues(jobgraph.Type(dimension.build.GetType()))
			if alike && !bound.nullsEqual && build.extents[d].orders(extents[0])&bound.orders == 0 {
				return false
			}
			extents = extents[1:]
		}
	}
	return true
}

// orders returns those that a value of e may have to a value of another extent.
func (e extent) orders(other extent) (possible function.Comparison) {
	if !e.any || !other.any {
		return 0
	}
	low, high := e.least.Compare(other.greatest), e.greatest.Compare(other.least)
	if low < 0 {
		possible |= function.Less
	}
	if low <= 0 && high >= 0 {
		possible |= function.Equal
	}
	if high > 0 {
		possible |= function.Greater
	}
	return possible
}
