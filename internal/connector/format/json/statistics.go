package json

import (
	"context"
	"fmt"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// Statistics estimates from the file's first records.
func (f *Format) Statistics(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) (*format.Stats, error) {
	fact := fmt.Append(nil, "json statistics ", f.encoding, f.inferred)
	for _, c := range columns {
		fact = fmt.Appendf(fact, " %q %d %d %d", c.Name, c.Type.Kind, c.Type.Precision, c.Type.Scale)
	}
	return fs.Cached(file, string(fact), func() (*format.Stats, int, error) {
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
	// Faults in the data are left for the scan to report, if it gets that far.
	lenient := Format{ignoreErrors: true, encoding: f.encoding, inferred: f.inferred}
	r, err := lenient.open(source, format.Part{}, request)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rows, _ := r.Next()
	stats := &format.Stats{Bytes: file.Size, Columns: make([]format.ColumnStats, len(columns))}
	if rows == 0 {
		return stats, nil
	}
	textBytes := float64(r.start+int64(len(r.text))) * float64(file.Size) / float64(r.stream.Consumed())
	stats.Rows = int64(float64(rows)*textBytes/float64(r.start+int64(r.at)) + 0.5)
	stats.EstimateColumns(r, request)
	return stats, nil
}
