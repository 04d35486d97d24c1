// Package join is the join in all its kinds, by hash or by sort and merge. Where keys are missing or leave many rows to a
// probe row, it searches sorted indexes for the comparisons in its condition. Without those it is a nested loop.
package join

import (
	"context"
	"errors"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

var errSecondRow = errors.New("a subquery used as a value returned more than one row")

// yield says which rows of one side a join yields on their own, rather than in a pair.
type yield uint8

const (
	none yield = iota
	matched
	unmatched
	marked
)

type behaviour struct {
	pairs        bool
	probe, build yield
}

var behaviours = map[pb.Join_Kind]behaviour{
	pb.Join_INNER:      {pairs: true},
	pb.Join_LEFT:       {pairs: true, probe: unmatched},
	pb.Join_SINGLE:     {pairs: true, probe: unmatched},
	pb.Join_RIGHT:      {pairs: true, build: unmatched},
	pb.Join_FULL:       {pairs: true, probe: unmatched, build: unmatched},
	pb.Join_SEMI:       {probe: matched},
	pb.Join_ANTI:       {probe: unmatched},
	pb.Join_MARK:       {probe: marked},
	pb.Join_RIGHT_SEMI: {build: matched},
	pb.Join_RIGHT_ANTI: {build: unmatched},
}

// YieldsBuildRows reports whether a kind of join must know which build rows matched anywhere,
// so that its build side cannot be broadcast to several tasks.
func YieldsBuildRows(kind pb.Join_Kind) bool { return behaviours[kind].build != none }

// Columns returns the columns that a join's output is picked from.
func Columns(kind pb.Join_Kind, probe, build []types.Type) []types.Type {
	columns := slices.Concat(probe, build)
	if kind == pb.Join_MARK {
		columns = append(columns, types.Of(types.Boolean))
	}
	return columns
}

// tableJoin matches probe batches with a table of the build side.
type tableJoin struct {
	behaviour
	step    *operator.Step
	spec    *pb.Join
	inlet   operator.Inlet
	matcher *matcher

	buildColumns []types.Type
	// whole is the build side, and table the one being probed: whole, or a chunk of it if it spilled.
	whole, table *table
	shared       bool
	spilledProbe *spill.Partitions

	// buildMatched has a mark for each build row, if the join yields build rows.
	buildMatched []bool
	probeMatched vector.Scratch[bool]
	rows         vector.Scratch[int32]
	// out is pushed on. Each of its columns is the probe batch's, or the one of scratch.
	out       vector.Batch
	scratch   *vector.Batch
	satisfied bool
}

// New returns a join whose build side has the given columns and comes from inlet.
// The tasks of a TaskManager share one table if it is broadcast.
func New(step *operator.Step, spec *pb.Join, build []types.Type, inlet operator.Inlet, broadcast bool) (operator.Operator, error) {
	matcher, err := newMatcher(step, spec, slices.Concat(step.In, build))
	if err != nil {
		return nil, err
	}
	j := &tableJoin{
		behaviour: behaviours[spec.GetKind()], step: step, spec: spec, inlet: inlet, shared: broadcast && !spec.GetBySorting(), matcher: matcher, buildColumns: build,
		probeMatched: vector.NewScratch[bool](&step.Arena), rows: vector.NewScratch[int32](&step.Arena),
		scratch: step.Arena.NewBatch(step.Out), out: vector.Batch{Cols: make([]*vector.Vector, len(step.Out))},
	}
	if j.shared {
		j.whole = operator.Share(step.Peers, step.Position, j.newTable)
	} else {
		j.whole = j.newTable()
	}
	if spec.GetBySorting() {
		return newMergeJoin(j)
	}
	return j, nil
}

func (j *tableJoin) Open(ctx context.Context) (bool, error) {
	if err := j.whole.fill(ctx, j.step, j.inlet, j.matcher.searcher); err != nil {
		return false, err
	}
	rows := j.whole.rows
	if j.whole.spilled != nil {
		rows = nil
	}
	j.step.JoinFilters.Offer(j.step.Vertex, j.step.Position, j.step.Index, rows)
	return j.whole.spilled != nil || j.whole.rows.Len > 0 || j.needsUnmatchedProbe(), j.beginProbing()
}

func (j *tableJoin) beginProbing() (err error) {
	if j.whole.spilled != nil {
		j.spilledProbe, err = j.step.Spill.NewPartitions(j.step.In, j.matcher.probeKeys, 1, j.share())
	} else {
		j.use(j.whole)
	}
	return err
}

func (j *tableJoin) needsUnmatchedProbe() bool { return j.probe == unmatched || j.probe == marked }

func (j *tableJoin) use(t *table) {
	j.table, j.matcher.table = t, t
	if j.build != none {
		j.buildMatched = memory.Extend(j.buildMatched[:0], t.rows.Len)
	}
}

func (j *tableJoin) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	if j.spilledProbe != nil {
		return true, j.spilledProbe.Add(b)
	}
	marks := j.freshMarks(b)
	err := j.match(ctx, b, marks)
	if err == nil {
		err = j.emitProbeRows(ctx, b, marks)
	}
	return !j.satisfied, err
}

// freshMarks returns a clear mark for each row of a probe batch, if the join needs them.
func (j *tableJoin) freshMarks(b *vector.Batch) []bool {
	if j.probe == none && j.pairs {
		return nil
	}
	marks := j.probeMatched.Take(b.Len)
	clear(marks)
	return marks
}

// match marks the rows of a probe batch and of the table that match, and yields the pairs.
func (j *tableJoin) match(ctx context.Context, b *vector.Batch, marks []bool) error {
	settled := marks
	if j.pairs {
		settled = nil
	}
	for j.matcher.start(b, settled); !j.matcher.done() && !j.satisfied; {
		found, err := j.matcher.round()
		if err == nil {
			err = j.note(found, marks)
		}
		if err != nil {
			return err
		}
		if j.pairs && len(found.probe) > 0 {
			err = j.emitPairs(ctx, b, found)
		} else {
			err = j.step.CPU.Yield(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// note marks the rows that have matched, and stops the search for the probe rows whose further matches change nothing.
func (j *tableJoin) note(found pairs, marks []bool) error {
	switch {
	case j.spec.GetKind() == pb.Join_SINGLE:
		for _, row := range found.probe {
			if marks[row] {
				return errSecondRow
			}
			marks[row] = true
		}
	case j.probe != none:
		for _, row := range found.probe {
			marks[row] = true
		}
	case !j.pairs && j.spec.GetCondition() == nil:
		// A build row that is marked already was reached by an equal probe row, which goes on to mark the rest.
		for i, row := range found.build {
			if j.buildMatched[row] {
				marks[found.probe[i]] = true
			}
			j.buildMatched[row] = true
		}
	}
	if j.build != none {
		for _, row := range found.build {
			j.buildMatched[row] = true
		}
	}
	if !j.pairs {
		j.matcher.retire()
	}
	return nil
}

func (j *tableJoin) Finish(ctx context.Context) error {
	if j.spilledProbe == nil {
		return j.emitBuildRows(ctx)
	}
	if err := seal(j.spilledProbe, j.step); err != nil {
		return err
	}
	return j.joinPartitions(ctx, j.whole.spilled, j.spilledProbe, 1)
}

func (j *tableJoin) Close() {
	memory.Free(j.buildMatched)
	j.spilledProbe.Close()
	j.buildMatched, j.spilledProbe = nil, nil
	if !j.shared {
		j.whole.Close()
	}
}
