package format

import (
	"context"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// sampleRows is the most rows that the statistics of a text file are taken from.
const sampleRows = 4096

// Sampler opens a file leniently, since faults in the data are left for the scan to report. Once the Reader has given a
// batch, extrapolate says how many rows the whole file has.
type Sampler func(file fs.Reader, request *Request) (r Reader, extrapolate func(rows int) float64, err error)

// Statistics estimates a text file from its first rows, and caches that under the name of a fact.
func (open Sampler) Statistics(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field, fact string) (*Stats, error) {
	return fs.CachedFrom(ctx, fsys, file, fact, func(source fs.Reader) (*Stats, int, error) {
		request := &Request{Columns: columns, BatchSize: sampleRows}
		for c, column := range columns {
			if !column.Type.Kind.IsNested() {
				request.Wanted = append(request.Wanted, c)
			}
		}
		r, extrapolate, err := open(source, request)
		if err != nil {
			return nil, 0, err
		}
		defer r.Close()
		stats := &Stats{Bytes: file.Size, Columns: make([]ColumnStats, len(columns))}
		if rows, _ := r.Next(); rows > 0 {
			stats.Rows = max(int64(extrapolate(rows)+0.5), int64(rows))
			stats.estimateColumns(r, request)
		}
		return stats, 128 * len(columns), nil
	})
}

func (s *Stats) estimateColumns(r Reader, request *Request) {
	for wanted, c := range request.Wanted {
		v := vector.New(request.Columns[c].Type)
		if r.Load(wanted, v, nil) == nil {
			s.Columns[c] = estimateColumn(v, s.Rows)
		}
		v.Release()
	}
}

// estimateColumn takes v as the first of so many rows.
func estimateColumn(v *vector.Vector, rows int64) ColumnStats {
	var s ColumnStats
	counts := map[types.Value]int{}
	var previous types.Value
	present, ascending := 0, true
	for i := range v.Len() {
		value := v.Value(i)
		if value.Null {
			continue
		}
		s.Include(value, value)
		ascending = ascending && (present == 0 || value.Compare(previous) >= 0)
		previous = value
		counts[value]++
		present++
	}
	factor := float64(rows) / float64(v.Len())
	s.Nulls = int64(float64(v.Len()-present) * factor)
	if present == 0 {
		return s
	}
	// The start of an ordered column shows neither its range nor its later values.
	ordered := ascending && len(counts) > 1 && rows > int64(v.Len())
	if s.HasRange = !ordered && !v.Type.Kind.IsText(); !s.HasRange {
		s.Min, s.Max = types.Value{}, types.Value{}
	}
	once := 0.0
	for _, count := range counts {
		if count == 1 {
			once++
		}
	}
	// This is the Duj1 estimator of Haas and Stokes.
	n, distinct := float64(present), float64(len(counts))
	if s.Distinct = int64(n*distinct/(n-once+once/factor) + 0.5); ordered {
		s.Distinct = int64(distinct * factor)
	}
	return s
}
