package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/exec/joinfilter"
	"github.com/flottdb/flott/internal/exec/operator"
)

const (
	// A join's filter is judged by this many rows. If it passes more than the share, the join would drop them as cheaply.
	trialRows      = 16 << 10
	usefulPassRate = 0.7
	// restRows is how many rows then go by before its next trial, since the data may change.
	restRows = 16 * trialRows
)

// keyFilter drops the rows that a join further on has no match for.
type keyFilter struct {
	*joinfilter.Filter
	wanted  int
	scratch *joinfilter.Scratch

	seen, passed, resting int
	passRate              float64
}

// awaitKeyFilters reports false if one of them passes nothing.
func (s *source) awaitKeyFilters(ctx context.Context) (bool, error) {
	wait := func(ready <-chan struct{}) error { return operator.Await(ctx, s.step.CPU, ready) }
	err := s.step.JoinFilters.Await(s.step.Vertex, wait, func(column int, f *joinfilter.Filter) {
		s.keyFilters = append(s.keyFilters, &keyFilter{Filter: f, wanted: s.wantedAt[column], scratch: joinfilter.NewScratch(&s.step.Arena)})
	})
	if len(s.keyFilters) > 0 && config.ScanPruning.Get(s.step.Config) {
		static := s.request.MayMatch
		s.request.MayMatch = func(bounds func(wanted int) format.Bounds) bool {
			return (static == nil || static(bounds)) && !slices.ContainsFunc(s.keyFilters, func(f *keyFilter) bool { return f.rulesOut(bounds) })
		}
	}
	return err == nil && !slices.ContainsFunc(s.keyFilters, (*keyFilter).Empty), err
}

func (f *keyFilter) rulesOut(bounds func(wanted int) format.Bounds) bool {
	b := bounds(f.wanted)
	return b.AllNulls || f.Ordered() && b.HasRange && !f.Overlaps(b.Min.Int, b.Max.Int)
}

// applyKeyFilters narrows the batch, the most selective filter first, and reports whether a row is left.
func (s *source) applyKeyFilters(r format.Reader) (bool, error) {
	b, judged := &s.batch, false
	for _, f := range s.keyFilters {
		if f.resting > 0 {
			f.resting -= b.Rows()
			continue
		}
		if err := s.load(r, f.wanted); err != nil {
			return false, err
		}
		rows := b.Selected()
		sel := f.Select(s.vectors[f.wanted], rows, f.scratch)
		s.step.Stats.FilteredRows += int64(len(rows) - len(sel))
		judged = f.note(len(rows), len(sel)) || judged
		if len(sel) < b.Len {
			b.Sel = sel
		}
		if len(sel) == 0 {
			break
		}
	}
	if judged {
		slices.SortStableFunc(s.keyFilters, func(a, b *keyFilter) int { return cmp.Compare(a.passRate, b.passRate) })
	}
	return b.Sel == nil || len(b.Sel) > 0, nil
}

// note counts a batch, and reports whether that ended a trial.
func (f *keyFilter) note(seen, passed int) bool {
	if f.seen, f.passed = f.seen+seen, f.passed+passed; f.seen < trialRows {
		return false
	}
	if f.passRate = float64(f.passed) / float64(f.seen); f.passRate > usefulPassRate {
		f.resting = restRows
	}
	f.seen, f.passed = 0, 0
	return true
}
