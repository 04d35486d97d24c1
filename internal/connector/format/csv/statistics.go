package csv

import (
	"context"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// Statistics estimates from the file's first rows.
func (f *Format) Statistics(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) (*format.Stats, error) {
	return fs.Cached(file, f.factName("csv statistics ", columns), func() (*format.Stats, int, error) {
		stats, err := f.estimate(ctx, fsys, file, columns)
		return stats, 128 * len(columns), err
	})
}

func (f *Format) estimate(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) (*format.Stats, error) {
	source, err := fsys.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	request := format.SampleRequest(columns)
	r, err := f.open(source, format.Part{}, request, sampleBytes)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// Faults in the data are left for the scan to report, if it gets that far.
	lenient := *r.Format
	lenient.ignoreErrors, r.Format = true, &lenient
	begin := r.start + int64(r.at)
	rows, _ := r.Next()
	stats := &format.Stats{Bytes: file.Size, Columns: make([]format.ColumnStats, len(columns))}
	if rows == 0 {
		return stats, nil
	}
	stats.Rows = int64(float64(rows)*max(float64(file.Size)*r.density-float64(begin), 0)/float64(r.start+int64(r.at)-begin) + 0.5)
	stats.Rows = max(stats.Rows, int64(rows))
	stats.EstimateColumns(r, request)
	return stats, nil
}
