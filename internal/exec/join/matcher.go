package join

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/jobgraph"
)

// pairs are matches of probe rows with build rows.
type pairs struct{ probe, build []int32 }

// matcher finds the matches of a probe batch, a round at a time. A round takes a few links from the chain of each
// probe row that still has one, then drops the pairs whose keys differ or that fail the join's condition.
// If the table has range indexes, the pairs come from the searcher instead.
type matcher struct {
	table     *table
	searcher  *searcher
	probeKeys []uint32
	batchSize int
	lookup    lookup

	condition *expr.Filter
	// both holds the columns of a round's pairs, of which only those in conditionColumns are filled.
	both             *vector.Batch
	conditionColumns []int

	probe   *vector.Batch
	settled []bool
	// rows are the probe rows with links left, and links the next of each.
	rows  []int32
	links []link
	depth int

	rowSpace, probeSpace, buildSpace vector.Scratch[int32]
	linkSpace                        vector.Scratch[link]
	unequal                          vector.Scratch[bool]
}

func newMatcher(step *operator.Step, spec *pb.Join, both []types.Type) (*matcher, error) {
	arena := &step.Arena
	m := &matcher{
		batchSize: step.BatchSize, linkSpace: vector.NewScratch[link](arena), unequal: vector.NewScratch[bool](arena),
		rowSpace: vector.NewScratch[int32](arena), probeSpace: vector.NewScratch[int32](arena), buildSpace: vector.NewScratch[int32](arena),
	}
	for _, key := range spec.GetKeys() {
		m.probeKeys = append(m.probeKeys, key.GetProbe())
	}
	m.lookup = lookup{dense: arena.NewBatch(operator.Pick(step.In, m.probeKeys)), hashes: vector.NewScratch[uint64](arena)}
	if spec.GetCondition() == nil {
		return m, nil
	}
	m.both = arena.NewBatch(both)
	used := make([]bool, len(both))
	jobgraph.VisitColumns(spec.GetCondition(), func(column int) {
		if !used[column] {
			used[column], m.conditionColumns = true, append(m.conditionColumns, column)
		}
	})
	var err error
	if m.condition, err = expr.CompileFilter(spec.GetCondition(), both, step.Env()); err != nil {
		return nil, err
	}
	m.searcher = newSearcher(step, spec, both)
	return m, nil
}

// start begins a batch. The search for a row ends once the caller has marked it in settled, which may be nil.
func (m *matcher) start(probe *vector.Batch, settled []bool) {
	m.probe, m.depth, m.settled = probe, 1, settled
	m.lookup.keys.View(probe, m.probeKeys)
	if m.table.ranges != nil {
		m.searcher.start(m.table.ranges, probe, &m.lookup.keys, settled)
		m.rows = nil
		return
	}
	rows, links := m.rowSpace.Take(probe.Rows()), m.linkSpace.Take(probe.Rows())
	found := m.table.index.heads(&m.lookup, rows, links)
	m.rows, m.links = rows[:found], links[:found]
}

func (m *matcher) done() bool {
	if m.table.ranges != nil {
		return m.searcher.done()
	}
	return len(m.rows) == 0
}

// round returns some more matches, perhaps none. They are valid until the next round.
func (m *matcher) round() (pairs, error) {
	if m.table.ranges != nil {
		return m.searchRound()
	}
	found := m.candidates()
	if !m.table.index.exact() {
		found = m.keepEqualKeys(found)
	}
	return m.keepPassing(found)
}

func (m *matcher) searchRound() (_ pairs, err error) {
	found, certain := m.searcher.candidates()
	if !certain {
		found, err = m.keepPassing(found)
	}
	m.searcher.matched(found)
	return found, err
}

func (m *matcher) keepPassing(found pairs) (pairs, error) {
	if m.condition == nil || len(found.probe) == 0 {
		return found, nil
	}
	for _, column := range m.conditionColumns {
		m.gather(m.both.Cols[column], column, found)
	}
	m.both.Len = len(found.probe)
	kept, err := m.condition.Select(m.both)
	for i, at := range kept {
		found.probe[i], found.build[i] = found.probe[at], found.build[at]
	}
	return pairs{found.probe[:len(kept)], found.build[:len(kept)]}, err
}

// gather fills v with a column, numbered as in the join's condition, of the pairs.
func (m *matcher) gather(v *vector.Vector, column int, found pairs) {
	if width := len(m.probe.Cols); column < width {
		v.Gather(m.probe.Cols[column], found.probe)
	} else {
		v.Gather(m.table.rows.Cols[column-width], found.build)
	}
}

func (m *matcher) candidates() pairs {
	if m.table.unique {
		found := pairs{m.rows, m.buildSpace.Take(len(m.rows))}
		for i, at := range m.links {
			found.build[i] = int32(at - 1)
		}
		m.rows = nil
		return found
	}
	// The depth starts at one and doubles, because a semi join is usually done with a row at its first candidate.
	depth := min(m.depth, max(1, m.batchSize/len(m.rows)))
	m.depth = 2 * depth
	probe, build := m.probeSpace.Take(depth*len(m.rows)), m.buildSpace.Take(depth*len(m.rows))
	next, taken, left := m.table.next, 0, 0
	for i, row := range m.rows {
		at := m.links[i]
		for d := 0; d < depth && at != 0; d++ {
			probe[taken], build[taken] = row, int32(at-1)
			taken++
			at = next[at-1]
		}
		m.rows[left], m.links[left] = row, at
		if at != 0 {
			left++
		}
	}
	m.rows, m.links = m.rows[:left], m.links[:left]
	return pairs{probe[:taken], build[:taken]}
}

func (m *matcher) keepEqualKeys(found pairs) pairs {
	unequal, some := m.unequal.Take(len(found.probe)), false
	clear(unequal)
	for k, key := range m.lookup.keys.Cols {
		some = vector.MarkUnequal(key, found.probe, m.table.keys.Cols[k], found.build, unequal) || some
	}
	if !some {
		return found
	}
	kept := 0
	for i, drop := range unequal {
		found.probe[kept], found.build[kept] = found.probe[i], found.build[i]
		if !drop {
			kept++
		}
	}
	return pairs{found.probe[:kept], found.build[:kept]}
}

// retire drops the chains of the probe rows that are settled.
func (m *matcher) retire() {
	left := 0
	for i, row := range m.rows {
		m.rows[left], m.links[left] = row, m.links[i]
		if !m.settled[row] {
			left++
		}
	}
	m.rows = m.rows[:left]
}
