// Package scan reads a table's splits, decoding each column as late and for as few rows as its filter allows.
package scan

import (
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/expr"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/format/table"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/vector"
)

// stage loads the columns that no earlier stage has, and then applies one AND term of the filter, if it has one.
type stage struct {
	load   []int
	filter *expr.Filter
}

type source struct {
	step    *operator.Step
	opener  table.Opener
	request format.Request
	stages  []stage
	// vectors has a vector for each wanted column. A column that the scan yields twice is twice in the batch.
	vectors []*vector.Vector
	batch   vector.Batch
	// vectorMemory is apart from the readers' buffers, which are charged before they are allocated.
	vectorMemory *memory.Reservation
}

// New returns the source of a scan.
func New(step *operator.Step, spec *pb.Scan) (operator.Source, error) {
	s := &source{step: step, request: format.Request{Columns: graph.Fields(spec.GetTable().GetColumns()), BatchSize: step.BatchSize}}
	var err error
	if s.opener, err = table.NewOpener(spec, &s.request); err != nil {
		return nil, err
	}
	// wantedAt gives each output column's index among the wanted columns.
	wantedAt := make([]int, len(spec.GetColumns()))
	s.batch.Cols = make([]*vector.Vector, len(wantedAt))
	for i, column := range spec.GetColumns() {
		if wantedAt[i] = slices.Index(s.request.Wanted, int(column)); wantedAt[i] < 0 {
			wantedAt[i] = len(s.vectors)
			s.request.Wanted = append(s.request.Wanted, int(column))
			s.vectors = append(s.vectors, step.Arena.New(s.request.Columns[column].Type))
		}
		s.batch.Cols[i] = s.vectors[wantedAt[i]]
	}
	if err := s.planStages(spec.GetFilter(), wantedAt); err != nil {
		return nil, err
	}
	if filter := spec.GetFilter(); filter != nil && config.ScanPruning.Get(step.Config) {
		s.request.MayMatch = func(bounds func(wanted int) format.Bounds) bool {
			return mayBe(true, filter, func(column int) format.Bounds { return bounds(wantedAt[column]) })
		}
	}
	s.request.Buffers.Reservation = step.Memory.Reserve("the scan of " + spec.GetTable().GetPath())
	s.vectorMemory = step.Memory.Reserve("a scan's batch")
	return s, nil
}

// planStages keeps the terms in their order, since an earlier one may guard a later one from failing.
func (s *source) planStages(filter *pb.Expr, wantedAt []int) error {
	loaded := make([]bool, len(s.vectors))
	var next stage
	need := func(column int) {
		if wanted := wantedAt[column]; !loaded[wanted] {
			loaded[wanted], next.load = true, append(next.load, wanted)
		}
	}
	env := s.step.Env()
	for _, term := range appendTerms(nil, filter) {
		var err error
		if next.filter, err = expr.CompileFilter(term, s.step.Out, env); err != nil {
			return err
		}
		graph.VisitColumns(term, need)
		s.stages, next = append(s.stages, next), stage{}
	}
	for column := range wantedAt {
		need(column)
	}
	s.stages = append(s.stages, next)
	return nil
}

func appendTerms(terms []*pb.Expr, e *pb.Expr) []*pb.Expr {
	if e == nil {
		return terms
	}
	if e.GetCall().GetFunction() != "AND" {
		return append(terms, e)
	}
	for _, arg := range e.GetCall().GetArgs() {
		terms = appendTerms(terms, arg)
	}
	return terms
}

func (s *source) Run(ctx context.Context, out operator.Output) error {
	for more := true; more; {
		split, err := s.step.NextSplit(ctx)
		if split == nil || err != nil {
			return err
		}
		more, err = s.opener.Scan(ctx, split, s.step.CPU.Wait, func(r format.Reader) (bool, error) { return s.pushAll(ctx, r, out) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *source) pushAll(ctx context.Context, r format.Reader, out operator.Output) (more bool, err error) {
	for {
		if s.batch.Len, err = r.Next(); s.batch.Len == 0 || err != nil {
			return true, err
		}
		matched, err := s.fill(r)
		if err != nil {
			return false, err
		}
		if !matched {
			// No push lets go of the CPU or notices a cancellation.
			if err := s.step.CPU.Yield(ctx); err != nil {
				return false, err
			}
			continue
		}
		if err := s.vectorMemory.Pin(s.batch.Footprint()); err != nil {
			return false, err
		}
		if more, err := out.Push(ctx, &s.batch); !more || err != nil {
			return false, err
		}
	}
}

// fill runs the stages on the reader's batch, and reports whether a row is left.
func (s *source) fill(r format.Reader) (bool, error) {
	b := &s.batch
	b.Sel = nil
	for _, stage := range s.stages {
		for _, wanted := range stage.load {
			if err := r.Load(wanted, s.vectors[wanted], b.Sel); err != nil {
				return false, err
			}
		}
		if stage.filter == nil {
			continue
		}
		sel, err := stage.filter.Select(b)
		if len(sel) == 0 || err != nil {
			return false, err
		}
		if len(sel) < b.Len {
			b.Sel = sel
		}
	}
	return true, nil
}

func (s *source) Close() {
	s.request.Buffers.Reservation.Release()
	s.vectorMemory.Release()
}
