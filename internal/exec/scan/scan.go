// Package scan reads a table's splits, decoding each column as late and for as few rows as its filter allows.
package scan

import (
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/jobgraph"
)

// term is one AND term of the filter, with the wanted columns that it reads.
type term struct {
	reads  []int
	filter *expr.Filter
}

type source struct {
	step       *operator.Step
	scanner    connector.Scanner
	request    format.Request
	terms      []term
	keyFilters []*keyFilter
	// wantedAt gives each output column's index among the wanted columns.
	wantedAt []int
	// vectors has a vector for each wanted column, and loaded marks those that have the current batch.
	// A column that the scan yields twice is twice in the batch.
	vectors []*vector.Vector
	loaded  []bool
	batch   vector.Batch
	// vectorMemory is apart from the readers' buffers, which are charged before they are allocated.
	vectorMemory *memory.Reservation
	turns        *turns
}

// New returns the source of a scan.
func New(step *operator.Step, spec *pb.Scan) (operator.Source, error) {
	s := &source{step: step, request: format.Request{
		Columns: jobgraph.Fields(spec.GetTable().GetColumns()), BatchSize: step.BatchSize, Zone: config.LocalTimeZone.Get(step.Config),
	}}
	var err error
	if s.scanner, err = table.ProviderOf(spec.GetTable()).NewScanner(step.Files, spec, &s.request); err != nil {
		return nil, err
	}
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
	s.wantedAt, s.loaded = wantedAt, make([]bool, len(s.vectors))
	if err := s.compile(spec.GetFilter()); err != nil {
		return nil, err
	}
	if filter := spec.GetFilter(); filter != nil && config.ScanPruning.Get(step.Config) {
		s.request.MayMatch = func(bounds func(wanted int) format.Bounds) bool {
			return mayBe(true, filter, func(column int) format.Bounds { return bounds(wantedAt[column]) })
		}
	}
	s.request.Buffers.Reservation = step.Memory.Reserve("the scan of " + spec.GetTable().GetPath())
	s.vectorMemory, s.turns = step.Memory.Reserve("a scan's batch"), newTurns(step)
	return s, nil
}

// compile keeps the terms in their order, since an earlier one may guard a later one from failing.
func (s *source) compile(filter *pb.Expr) (err error) {
	env := s.step.Env()
	for _, condition := range appendTerms(nil, filter) {
		var t term
		if t.filter, err = expr.CompileFilter(condition, s.step.Out, env); err != nil {
			return err
		}
		jobgraph.VisitColumns(condition, func(column int) { t.reads = append(t.reads, s.wantedAt[column]) })
		s.terms = append(s.terms, t)
	}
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
	more, err := s.awaitKeyFilters(ctx)
	for more {
		split, err := s.step.NextSplit(ctx)
		if split == nil || err != nil {
			return err
		}
		if more, err = s.read(ctx, split, out); err != nil {
			return err
		}
	}
	return err
}

func (s *source) read(ctx context.Context, split *pb.Split, out operator.Output) (more bool, err error) {
	if err := s.turns.enter(ctx, s.step.Task); err != nil {
		return false, err
	}
	defer s.turns.leave()
	return s.scanner.Scan(ctx, split, s.step.CPU.Wait, func(r format.Reader) (bool, error) { return s.pushAll(ctx, r, out) })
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

// fill filters the reader's batch, and reports whether a row is left.
func (s *source) fill(r format.Reader) (bool, error) {
	b := &s.batch
	b.Sel = nil
	clear(s.loaded)
	for _, t := range s.terms {
		if err := s.load(r, t.reads...); err != nil {
			return false, err
		}
		sel, err := t.filter.Select(b)
		if len(sel) == 0 || err != nil {
			return false, err
		}
		if len(sel) < b.Len {
			b.Sel = sel
		}
	}
	if left, err := s.applyKeyFilters(r); !left {
		return false, err
	}
	return true, s.load(r, s.wantedAt...)
}

// load decodes wanted columns for the rows that are left, unless that was done before.
func (s *source) load(r format.Reader, columns ...int) error {
	for _, wanted := range columns {
		if !s.loaded[wanted] {
			if err := r.Load(wanted, s.vectors[wanted], s.batch.Sel); err != nil {
				return err
			}
			s.loaded[wanted] = true
		}
	}
	return nil
}

func (s *source) Close() {
	s.request.Buffers.Reservation.Release()
	s.vectorMemory.Release()
}
