package function

import (
	"bytes"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func listFunctions() []definition {
	return []definition{
		{
			name: "CARDINALITY", traits: strict, resolve: exactly(1, resolveCardinality), kernel: always(cardinality),
			manual: Manual{"CARDINALITY(array or map)", "Counts the elements or entries.", "CARDINALITY(ARRAY[1, NULL])", "2"},
		},
		{
			name: "ARRAY_CONTAINS", resolve: exactly(2, resolveContains), kernel: always(arrayContains),
			manual: Manual{
				"ARRAY_CONTAINS(array, value that is not nested)", "Tests whether an element equals the value. A NULL value finds a NULL element.",
				"ARRAY_CONTAINS(ARRAY[1, 2], 2)", "TRUE",
			},
		},
		{
			name: "ARRAY_JOIN", traits: fallible, resolve: resolveArrayJoin, kernel: makesText(arrayJoin),
			manual: Manual{
				"ARRAY_JOIN(array, separator [, string])", "Joins the elements as strings. NULL ones are left out, or replaced by the third argument.",
				"ARRAY_JOIN(ARRAY['a', NULL, 'b'], '-')", "a-b",
			},
		},
		mapSide(0, "MAP_KEYS", "Gives the keys as an array.", "[a, b]"),
		mapSide(1, "MAP_VALUES", "Gives the values as an array, in the order of MAP_KEYS.", "[1, 2]"),
		{
			name: "SPLIT", traits: fallible, resolve: resolveSplit, kernel: always(splitToArray),
			manual: Manual{
				"SPLIT(string, separator)", "Cuts a string at each separator, or into characters if that is empty. The empty string has no parts.",
				"SPLIT('a,,b', ',')", "[a, , b]",
			},
		},
	}
}

func resolveCardinality(args []Arg) ([]types.Type, types.Type, error) {
	if kind := args[0].Type.Kind; kind != types.Array && kind != types.Map {
		return mismatch()
	}
	return []types.Type{args[0].Type}, types.Of(types.Int), nil
}

func cardinality(out *vector.Vector, args []*vector.Vector) error {
	for i, s := range args[0].Spans {
		out.Ints[i] = int64(s.Len)
	}
	return nil
}

func resolveContains(args []Arg) ([]types.Type, types.Type, error) {
	if args[0].Type.Kind == types.Array {
		if params, ok := resolveSearch(args); ok {
			return params, types.Of(types.Boolean), nil
		}
	}
	return mismatch()
}

func arrayContains(out *vector.Vector, args []*vector.Vector) error {
	out.AddNulls(args[0])
	for i := range out.Ints {
		first, end := args[0].Elements(i)
		out.Ints[i] = bit(findLast(args, i, first, end) >= 0)
	}
	return nil
}

func resolveArrayJoin(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) == 0 || args[0].Type.Kind != types.Array {
		return mismatch()
	}
	params, text, err := takes(types.String, 1, types.String, types.String)(args[1:])
	return append([]types.Type{ArrayOf(text)}, params...), text, err
}

func arrayJoin(dst []byte, r row) ([]byte, error) {
	elements, started := r.args[0].Children[0], false
	for at, end := r.args[0].Elements(r.i); at < end; at++ {
		text := elements.Bytes(at)
		if elements.IsNull(at) {
			if len(r.args) < 3 {
				continue
			}
			text = r.text(2)
		}
		if started {
			dst = append(dst, r.text(1)...)
		}
		if dst, started = append(dst, text...), true; len(dst) > MaxValueBytes {
			return nil, errValueTooLong
		}
	}
	return dst, nil
}

func mapSide(child int, name, summary, result string) definition {
	return definition{
		name: name, traits: strict,
		resolve: exactly(1, func(args []Arg) ([]types.Type, types.Type, error) {
			if args[0].Type.Kind != types.Map {
				return mismatch()
			}
			return []types.Type{args[0].Type}, ArrayOf(partType(args[0].Type, child)), nil
		}),
		kernel: always(func(out *vector.Vector, args []*vector.Vector) error {
			copy(out.Spans, args[0].Spans)
			out.Children = args[0].Children[child : child+1]
			return nil
		}),
		manual: Manual{name + "(map)", summary, name + "(MAP['a', 1, 'b', 2])", result},
	}
}

func resolveSplit(args []Arg) ([]types.Type, types.Type, error) {
	params, text, err := takes(types.String, 2, types.String, types.String)(args)
	return params, ArrayOf(text), err
}

// splitToArray counts the parts first, and then points them into the argument's text.
func splitToArray(out *vector.Vector, args []*vector.Vector) error {
	total := 0
	for i := range out.Spans {
		count := 0
		switch s, separator := args[0].Bytes(i), args[1].Bytes(i); {
		case out.IsNull(i) || len(s) == 0:
		case len(separator) == 0:
			count = utf8.RuneCount(s)
		default:
			count = bytes.Count(s, separator) + 1
		}
		out.Spans[i] = vector.Span{Off: uint32(total), Len: uint32(count)}
		if total += count; total > maxBatchElements {
			return errBatchTooLong
		}
	}
	parts := out.Children[0]
	parts.Reset(total)
	parts.Data = args[0].Data
	for i := range out.Spans {
		rest, separator, offset := args[0].Bytes(i), args[1].Bytes(i), args[0].Spans[i].Off
		for at, end := out.Elements(i); at < end; at++ {
			length := len(rest)
			if len(separator) == 0 {
				_, length = utf8.DecodeRune(rest)
			} else if at < end-1 {
				length = bytes.Index(rest, separator)
			}
			parts.Spans[at] = vector.Span{Off: offset, Len: uint32(length)}
			taken := min(length+len(separator), len(rest))
			rest, offset = rest[taken:], offset+uint32(taken)
		}
	}
	return nil
}
