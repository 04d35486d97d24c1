package join

import (
	"context"
	"math"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// searcher finds the candidates of a probe batch in a table's range indexes, which take the place of long chains.
//
// It makes two passes for each branch: one for the pairs that satisfy it and, after all of those, one for the pairs with
// a row on which it failed. A pair belongs to the first pass that has it, so none is found twice.
type searcher struct {
	step         *operator.Step
	branches     []branch
	keys         []bound
	probe, build []*side
	// removes says that the join yields only build rows, so that one which has matched is of no further interest.
	removes bool

	indexes []*rangeIndex
	// settled, unless nil, marks the probe rows that need no further match.
	settled []bool
	// spans has a span for each pass and each of the batch's length rows.
	spans        []span
	length, pass int
	// cursors are what is left of the pass. A sweep has taken up to depth rows from those before at, and kept so many of them.
	cursors         []cursor
	at, kept, depth int

	workspace              *workspace
	spanSpace, foundSpace  vector.Scratch[span]
	cursorSpace            vector.Scratch[cursor]
	probeSpace, buildSpace vector.Scratch[int32]
}

type cursor struct {
	span
	row int32
}

// newSearcher returns nil if the join's condition has nothing to search by.
func newSearcher(step *operator.Step, spec *pb.Join, both []types.Type) *searcher {
	branches := analyzer{len(step.In), step.Env().User}.branches(spec.GetCondition())
	if branches == nil {
		return nil
	}
	arena, kind := &step.Arena, behaviours[spec.GetKind()]
	s := &searcher{
		step: step, branches: branches, removes: !kind.pairs && kind.probe == none,
		workspace: newWorkspace(arena), foundSpace: vector.NewScratch[span](arena),
		spanSpace: vector.NewScratch[span](arena), cursorSpace: vector.NewScratch[cursor](arena),
		probeSpace: vector.NewScratch[int32](arena), buildSpace: vector.NewScratch[int32](arena),
	}
	var probeKeys, buildKeys []sideKey
	for _, key := range spec.GetKeys() {
		s.keys = append(s.keys, bound{orders: function.Equal, nullsEqual: key.GetNullsEqual()})
		probeKeys, buildKeys = append(probeKeys, sideKey{key.GetProbe(), key.GetNullsEqual()}), append(buildKeys, sideKey{key.GetBuild(), key.GetNullsEqual()})
	}
	for _, b := range branches {
		var probeExprs, buildExprs []*pb.Expr
		for _, d := range b.dimensions() {
			buildExprs = append(buildExprs, d.build)
			for _, bound := range d.bounds {
				probeExprs = append(probeExprs, bound.probe)
			}
		}
		probe, probeErr := newSide(step, both, 0, probeKeys, b.probeTests, probeExprs)
		build, buildErr := newSide(step, both, len(step.In), buildKeys, b.buildTests, buildExprs)
		if probeErr != nil || buildErr != nil {
			return nil // the condition compiles, but its restated terms may nest a level too deep
		}
		s.probe, s.build = append(s.probe, probe), append(s.build, build)
	}
	return s
}

// bytesPerRow returns about what the indexes take for a build row.
func (s *searcher) bytesPerRow() (bytes int64) {
	for _, b := range s.branches {
		bytes += int64(8 * (1 + len(s.keys) + len(b.dimensions())))
	}
	return bytes
}

// index gives a table its range indexes.
func (s *searcher) index(ctx context.Context, t *table) error {
	for b := range s.branches {
		x := &rangeIndex{branch: &s.branches[b], keys: s.keys}
		t.ranges = append(t.ranges, x)
		if err := x.fill(ctx, s.step, t, s.build[b], indexOptions{positions: s.removes || len(s.branches) > 1, removal: s.removes}); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher) start(indexes []*rangeIndex, probe, keys *vector.Batch, settled []bool) {
	s.indexes, s.settled, s.length = indexes, settled, probe.Len
	s.spans = s.spanSpace.Take(2 * len(indexes) * probe.Len)
	clear(s.spans)
	for b, x := range indexes {
		met, failed, side := s.spansOf(b), s.spansOf(len(indexes)+b), s.probe[b]
		side.evaluate(probe, probe.Selected())
		n := len(side.passed)
		found := s.foundSpace.Take(2 * probe.Rows())
		x.groups(s.workspace, found[:n], keys, side.passed)
		x.search(s.workspace, found[:n], found[n:2*n], side.values)
		for i, row := range side.passed {
			met[row], failed[row] = found[i], found[n+i]
		}
		x.groups(s.workspace, found[:len(side.failed)], keys, side.failed)
		for i, row := range side.failed {
			failed[row] = found[i]
		}
	}
	s.pass, s.cursors = -1, nil
	s.advance()
}

func (s *searcher) spansOf(pass int) []span { return s.spans[pass*s.length : (pass+1)*s.length] }

// advance starts the next pass that has work, once the current one has none.
func (s *searcher) advance() {
	for len(s.cursors) == 0 && s.pass+1 < 2*len(s.indexes) {
		s.pass++
		s.cursors, s.at, s.kept, s.depth = s.cursorSpace.Take(s.length)[:0], 0, 0, math.MaxInt32
		if s.settled != nil {
			s.depth = 1 // a semi join is usually done with a row at its first candidate
		}
		for row, found := range s.spansOf(s.pass) {
			if !found.empty() {
				s.cursors = append(s.cursors, cursor{found, int32(row)})
			}
		}
	}
}

func (s *searcher) done() bool { return len(s.cursors) == 0 }

// candidates returns up to a batch of pairs with equal keys, and whether they are known to pass the condition.
func (s *searcher) candidates() (found pairs, certain bool) {
	x, size := s.indexes[s.pass%len(s.indexes)], s.step.BatchSize
	found = pairs{s.probeSpace.Take(size)[:0], s.buildSpace.Take(size)[:0]}
	for s.at < len(s.cursors) && len(found.build) < size {
		c := &s.cursors[s.at]
		if s.settled != nil && s.settled[c.row] {
			s.at++
			continue
		}
		found.build = x.take(found.build, &c.span, len(found.build)+min(s.depth, size-len(found.build)))
		for len(found.probe) < len(found.build) {
			found.probe = append(found.probe, c.row)
		}
		if c.empty() {
			s.at++
		} else if len(found.build) < size {
			s.cursors[s.kept] = *c
			s.kept, s.at = s.kept+1, s.at+1
		}
	}
	found, certain = s.dropRepeats(found), s.pass < len(s.indexes) && x.branch.complete
	if s.at == len(s.cursors) {
		s.cursors, s.at, s.kept, s.depth = s.cursors[:s.kept], 0, 0, 2*min(s.depth, size)
		s.advance()
	}
	return found, certain
}

// dropRepeats leaves out the pairs of earlier passes. The two passes of one branch have none in common.
func (s *searcher) dropRepeats(found pairs) pairs {
	for pass := range s.pass {
		if pass+len(s.indexes) == s.pass {
			continue
		}
		x, spans, kept := s.indexes[pass%len(s.indexes)], s.spansOf(pass), 0
		for i, row := range found.probe {
			found.probe[kept], found.build[kept] = row, found.build[i]
			if !x.has(spans[row], found.build[i]) {
				kept++
			}
		}
		found = pairs{found.probe[:kept], found.build[:kept]}
	}
	return found
}

// matched tells the searcher which candidates have passed.
func (s *searcher) matched(found pairs) {
	if !s.removes {
		return
	}
	for _, x := range s.indexes {
		for _, row := range found.build {
			x.remove(row)
		}
	}
}
