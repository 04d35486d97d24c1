package csv

import (
	"context"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// Statistics estimates from the file's first rows.
func (f *Format) Statistics(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) (*format.Stats, error) {
	return format.Sampler(f.openSample).Statistics(ctx, fsys, file, columns, f.factName("csv statistics ", columns))
}

func (f *Format) openSample(file fs.Reader, request *format.Request) (format.Reader, func(int) float64, error) {
	r, err := f.open(file, format.Part{}, request, sampleBytes)
	if err != nil {
		return nil, nil, err
	}
	lenient := *r.Format
	lenient.ignoreErrors, r.Format = true, &lenient
	begin := r.start + int64(r.at)
	return r, func(rows int) float64 {
		return float64(rows) * (float64(file.File().Size)*r.density - float64(begin)) / float64(r.start+int64(r.at)-begin)
	}, nil
}
