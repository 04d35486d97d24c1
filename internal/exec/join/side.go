package join

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/jobgraph"
)

// side computes what a branch needs of the rows of one side of a join.
//
// It meets rows that the condition would never have evaluated, so it raises no error. It sets the rows that fail apart,
// and they are candidates for every row with their keys: the condition then fails, or has a guard that keeps it from failing.
type side struct {
	test  *expr.Filter
	exprs *expr.List
	keys  []sideKey
	// input has a place for the columns of both sides, and a vector for those in columns. This side's start at offset.
	input   *vector.Batch
	columns []int
	offset  int

	// passed are the rows that pass the tests, with a row of values for each, and failed those that raise an error.
	passed, failed []int32
	values         *vector.Batch
	keyed          []int32
}

type sideKey struct {
	column     uint32
	nullsEqual bool
}

func newSide(step *operator.Step, both []types.Type, offset int, keys []sideKey, tests, exprs []*pb.Expr) (s *side, err error) {
	s = &side{keys: keys, input: &vector.Batch{Cols: make([]*vector.Vector, len(both))}, offset: offset}
	for _, e := range slices.Concat(tests, exprs) {
		jobgraph.VisitColumns(e, func(column int) { s.columns = append(s.columns, column) })
	}
	slices.Sort(s.columns)
	s.columns = slices.Compact(s.columns)
	for _, column := range s.columns {
		s.input.Cols[column] = step.Arena.New(both[column])
	}
	if len(tests) > 1 {
		tests = []*pb.Expr{predicate("AND", tests...)}
	}
	if len(tests) > 0 {
		if s.test, err = expr.CompileFilter(tests[0], both, step.Env()); err != nil {
			return nil, err
		}
	}
	if s.exprs, err = expr.CompileAll(exprs, both, step.Env()); err != nil {
		return nil, err
	}
	s.values = step.Arena.NewBatch(s.exprs.Types())
	return s, nil
}

// evaluate sorts about a batch of b's rows into passed, failed, and those that can match nothing.
func (s *side) evaluate(b *vector.Batch, rows []int32) {
	s.passed, s.failed, s.keyed = s.passed[:0], s.failed[:0], append(s.keyed[:0], rows...)
	s.values.Reset()
	for _, key := range s.keys {
		if nulls := b.Cols[key.column].Nulls; len(nulls) > 0 && !key.nullsEqual {
			s.keyed = slices.DeleteFunc(s.keyed, func(row int32) bool { return nulls.Has(int(row)) })
		}
	}
	if len(s.keyed) == 0 {
		return
	}
	for _, column := range s.columns {
		s.input.Cols[column].Gather(b.Cols[column-s.offset], s.keyed)
	}
	s.input.Len = len(s.keyed)
	s.bisect(vector.Sequence(len(s.keyed)))
}

// bisect evaluates some rows of the input, halving them until each error is down to its row.
func (s *side) bisect(rows []int32) {
	switch {
	case s.try(rows):
	case len(rows) == 1:
		s.failed = append(s.failed, s.keyed[rows[0]])
	default:
		s.bisect(rows[:len(rows)/2])
		s.bisect(rows[len(rows)/2:])
	}
}

func (s *side) try(rows []int32) bool {
	var err error
	if s.input.Sel = rows; s.test != nil {
		if s.input.Sel, err = s.test.Select(s.input); err != nil || len(s.input.Sel) == 0 {
			return err == nil
		}
	}
	values, err := s.exprs.Eval(s.input)
	if err != nil {
		return false
	}
	s.values.Append(values)
	for _, at := range s.input.Sel {
		s.passed = append(s.passed, s.keyed[at])
	}
	return true
}
