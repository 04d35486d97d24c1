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
	return format.Sampler(f.openSample).Statistics(ctx, fsys, file, columns, string(fact))
}

func (f *Format) openSample(file fs.Reader, request *format.Request) (format.Reader, func(int) float64, error) {
	lenient := Format{ignoreErrors: true, encoding: f.encoding, inferred: f.inferred}
	r, err := lenient.open(file, format.Part{}, request)
	return r, func(rows int) float64 {
		textBytes := float64(r.start+int64(len(r.text))) * float64(file.File().Size) / float64(r.stream.Consumed())
		return float64(rows) * textBytes / float64(r.start+int64(r.at))
	}, err
}
