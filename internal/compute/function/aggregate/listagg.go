package aggregate

import (
	"slices"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

var blobState = []types.Type{types.Of(types.Bytes), double}

func init() {
	for name, summary := range map[string]string{
		"LISTAGG":    "The values joined by a separator, a comma unless given. Their order is arbitrary without ORDER BY.",
		"STRING_AGG": "The same as LISTAGG.",
	} {
		register(Entry{
			Name: name, Syntax: name + "(string [, separator] [ORDER BY ...])", Summary: summary,
			Example: name + "(x, '-' ORDER BY x DESC)", Result: "7-2-2-1",
		}, resolveListAgg)
	}
}

func resolveListAgg(args []types.Type) *Signature {
	if len(args) < 1 || len(args) > 2 || slices.ContainsFunc(args, func(t types.Type) bool { return t.Kind.IsNested() }) {
		return nil
	}
	text := types.Of(types.String)
	return &Signature{
		Params: slices.Repeat([]types.Type{text}, len(args)), Result: text, State: blobState, Ordered: true,
		New: func() Accumulator { return &listAgg{} },
	}
}

// listAgg keeps each value with a separator before it, and as its number the length of the first separator.
type listAgg struct{ holistic }

func (l *listAgg) Update(groups []int32, args []*vector.Vector) error {
	separator := []byte{','}
	for i, g := range groups {
		if len(args) > 1 {
			if separator = args[1].Bytes(i); args[1].IsNull(i) {
				separator = nil
			}
		}
		l.add(g, separator, float64(len(separator)))
		l.add(g, args[0].Bytes(i), 0)
	}
	return nil
}

func (l *listAgg) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
		if state := l.of[g]; state.data == nil {
			out.SetNull(i)
		} else if text := state.data[int(state.number):]; len(groups) == 1 && len(text) <= vector.MaxDataBytes {
			// A long result comes alone, and is not copied.
			out.Data, out.Spans[i] = text, vector.Span{Len: uint32(len(text))}
		} else {
			out.SetBytes(i, text)
		}
	}
	return nil
}
