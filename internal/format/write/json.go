package write

import (
	"io"
	"time"

	"github.com/flottdb/flott/internal/resultformat"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

func jsonFormat(options map[string]string, columns []types.Field) (fileFormat, error) {
	newEncoder := func(int64) Encoder {
		return &jsonEncoder{lines: resultformat.NDJSON.NewEncoder(columns, time.UTC)}
	}
	if err := requireUTF8(options, "json.encoding"); err != nil {
		return fileFormat{}, err
	}
	return fileFormat{[]string{".json", ".jsonl", ".ndjson"}, newEncoder}, refuseKinds("JSON", columns, types.Null)
}

type jsonEncoder struct {
	textFile
	lines resultformat.Encoder
	// spelled holds the vectors that withOffsets made for the current batch.
	spelled []*vector.Vector
}

func (e *jsonEncoder) Begin(w io.Writer) { e.out = w }

func (e *jsonEncoder) End() error { return e.flush() }

func (e *jsonEncoder) Write(b *vector.Batch) (err error) {
	defer e.releaseSpelled()
	line := &vector.Batch{Cols: e.withOffsets(b.Cols), Len: b.Len, Sel: []int32{0}}
	for row := range b.Len {
		start := len(e.pending)
		line.Sel[0] = int32(row)
		if e.pending, err = e.lines.Append(e.pending, line); err != nil {
			return err
		}
		if err := e.endRecord(start); err != nil {
			return err
		}
	}
	return nil
}

// withOffsets replaces each TIMESTAMP_LTZ by its text, since a result shows no offset.
func (e *jsonEncoder) withOffsets(vectors []*vector.Vector) []*vector.Vector {
	out := make([]*vector.Vector, len(vectors))
	for i, v := range vectors {
		switch {
		case v.Type.Kind == types.TimestampLTZ:
			out[i] = e.spell(v)
		case contains(v.Type, types.TimestampLTZ):
			out[i] = new(*v)
			out[i].Children = e.withOffsets(v.Children)
		default:
			out[i] = v
		}
	}
	return out
}

func (e *jsonEncoder) spell(instants *vector.Vector) *vector.Vector {
	out := vector.New(types.Of(types.String))
	e.spelled = append(e.spelled, out)
	out.Reset(instants.Len())
	var text [48]byte
	for row, micros := range instants.Ints {
		out.SetBytes(row, appendInstant(text[:0], micros))
	}
	out.AddNulls(instants)
	return out
}

func (e *jsonEncoder) releaseSpelled() {
	for _, v := range e.spelled {
		v.Release()
	}
	e.spelled = e.spelled[:0]
}
