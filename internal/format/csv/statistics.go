package csv

import (
	"context"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// statisticsRows is the most rows that statistics are taken from.
const statisticsRows = 4096

// Statistics estimates from the file's first rows.
func (f *Format) Statistics(ctx context.Context, file storage.File, columns []types.Field) (*format.Stats, error) {
	key := f.appendKey(append(make([]byte, 0, 256), "csv statistics "...))
	for _, c := range columns {
		key = append(appendText(key, c.Name), byte(c.Type.Kind), byte(c.Type.Precision), byte(c.Type.Scale))
	}
	return storage.Cached(file, string(key), func() (*format.Stats, int, error) {
		stats, err := f.estimate(ctx, file, columns)
		return stats, 128 * len(columns), err
	})
}

func (f *Format) estimate(ctx context.Context, file storage.File, columns []types.Field) (*format.Stats, error) {
	source, err := storage.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	request := &format.Request{Columns: columns, BatchSize: statisticsRows}
	for c := range columns {
		request.Wanted = append(request.Wanted, c)
	}
	// Faults in the data are left for the scan to report, if it gets that far.
	lenient := *f
	lenient.ignoreErrors = true
	r, err := lenient.open(source, format.Part{}, request, inferenceBytes)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	begin := r.start + int64(r.at)
	rows, _ := r.Next()
	stats := &format.Stats{Bytes: file.Size, Columns: make([]format.ColumnStats, len(columns))}
	if rows == 0 {
		return stats, nil
	}
	stats.Rows = int64(float64(rows)*float64(file.Size-begin)/float64(r.start+int64(r.at)-begin) + 0.5)
	for c, column := range columns {
		if v := vector.New(column.Type); !column.Type.Kind.IsNested() && r.Load(c, v, nil) == nil {
			stats.Columns[c] = estimateColumn(v, stats.Rows)
			v.Release()
		}
	}
	return stats, nil
}

// estimateColumn takes v as the first of so many rows.
func estimateColumn(v *vector.Vector, rows int64) format.ColumnStats {
	var s format.ColumnStats
	counts := map[types.Value]int{}
	var previous types.Value
	present, ascending := 0, true
	for i := range v.Len() {
		value := v.Value(i)
		if value.Null {
			continue
		}
		if present == 0 || value.Compare(s.Min) < 0 {
			s.Min = value
		}
		if present == 0 || value.Compare(s.Max) > 0 {
			s.Max = value
		}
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
