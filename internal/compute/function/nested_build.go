package function

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// maxTypeParts bounds the type that a constructor makes, which could otherwise double at every level of a query.
const maxTypeParts = 2000

var errNullKey = errors.New("a MAP cannot have a NULL key")

func constructorFunctions() []definition {
	return []definition{
		{
			name: "ARRAY", traits: Traits{MayFail: true}, resolve: resolveArray, kernel: listKernel,
			manual: Manual{"ARRAY[value, ...]", "Makes an array of values that have a common type.", "ARRAY[1, NULL, 3]", "[1, NULL, 3]"},
		},
		{
			name: "MAP", traits: Traits{MayFail: true}, resolve: resolveMap, kernel: listKernel,
			manual: Manual{
				"MAP[key, value, ...], with keys that are not nested", "Makes a map. A NULL key is an error, and of equal keys the last stays.",
				"MAP['a', 1, 'b', 2]", "{a=1, b=2}",
			},
		},
		{
			name: "ROW", resolve: resolveRow, kernel: always(buildRow),
			manual: Manual{"ROW(value, ...)", "Makes a row. Its fields are EXPR$0, EXPR$1 and so on until a CAST names them.", "ROW(1, 'a')", "(1, a)"},
		},
	}
}

// ArrayOf returns the type of arrays of an element type.
func ArrayOf(element types.Type) types.Type {
	return types.Nested(types.Array, types.Field{Name: "element", Type: element})
}

func mapOf(key, value types.Type) types.Type {
	return types.Nested(types.Map, types.Field{Name: "key", Type: key}, types.Field{Name: "value", Type: value})
}

func partType(t types.Type, i int) types.Type { return t.Fields()[i].Type }

func countParts(t types.Type) int {
	count := 1
	for _, f := range t.Fields() {
		if count += countParts(f.Type); count > maxTypeParts {
			break
		}
	}
	return count
}

func constructed(params []types.Type, result types.Type) ([]types.Type, types.Type, error) {
	if countParts(result) > maxTypeParts {
		return nil, types.Type{}, fmt.Errorf("the type of this %s would have more than %d parts", result.Kind, maxTypeParts)
	}
	return params, result, nil
}

func resolveArray(args []Arg) ([]types.Type, types.Type, error) {
	element, err := CommonType(readStrings(args, true)...)
	if err != nil {
		return nil, types.Type{}, fmt.Errorf("the elements of ARRAY: %w", err)
	}
	return constructed(slices.Repeat([]types.Type{element}, len(args)), ArrayOf(element))
}

func resolveMap(args []Arg) (_ []types.Type, _ types.Type, err error) {
	var sides [2][]Arg
	for i, arg := range args {
		sides[i%2] = append(sides[i%2], arg)
	}
	pair := make([]types.Type, 2)
	for i, name := range [...]string{"keys", "values"} {
		if pair[i], err = CommonType(readStrings(sides[i], true)...); err != nil {
			return nil, types.Type{}, fmt.Errorf("the %s of MAP: %w", name, err)
		}
	}
	if len(args)%2 != 0 || pair[0].Kind.IsNested() {
		return mismatch()
	}
	return constructed(slices.Repeat(pair, len(args)/2), mapOf(pair[0], pair[1]))
}

func resolveRow(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) == 0 {
		return mismatch()
	}
	fields := make([]types.Field, len(args))
	for i, arg := range args {
		fields[i] = types.Field{Name: "EXPR$" + strconv.Itoa(i), Type: arg.Type}
	}
	return constructed(types.OfFields(fields), types.Nested(types.Row, fields...))
}

func allConst(args []*vector.Vector) bool {
	return !slices.ContainsFunc(args, func(v *vector.Vector) bool { return !v.Const })
}

func buildRow(out *vector.Vector, args []*vector.Vector) error {
	for i, field := range out.Children {
		field.Gather(args[i], vector.Sequence(out.Len()))
	}
	out.Const = allConst(args)
	return nil
}

// listBuilder makes an ARRAY or a MAP, whose arguments go to the children in turn.
type listBuilder struct {
	// stacked holds, for each child, its arguments one below the other.
	stacked []*vector.Vector
	order   []int32
	keys    keySorter
}

func listKernel(c *Call) Kernel {
	return (&listBuilder{stacked: vector.NewBatch(types.OfFields(c.Result.Fields())).Cols}).build
}

func (l *listBuilder) build(out *vector.Vector, args []*vector.Vector) error {
	rows := vector.Sequence(out.Len())
	if out.Const = len(rows) > 0 && allConst(args); out.Const {
		rows = rows[:1]
	}
	if (&vector.Batch{Cols: args, Len: out.Len(), Sel: rows}).Size() > MaxBatchBytes {
		return errBatchTooLong
	}
	for c, child := range l.stacked {
		child.Reset(0)
		for a := c; a < len(args); a += len(l.stacked) {
			child.Append(args[a], rows)
		}
	}
	isMap := out.Type.Kind == types.Map
	if isMap && l.stacked[0].Nulls.Any() {
		return errNullKey
	}
	l.order = l.order[:0]
	for i := range rows {
		start := len(l.order)
		for at := i; at < l.stacked[0].Len(); at += len(rows) {
			l.order = append(l.order, int32(at))
		}
		if isMap {
			l.order = l.order[:start+len(l.keys.distinct(l.stacked[0], l.order[start:]))]
		}
		out.Spans[i] = vector.Span{Off: uint32(start), Len: uint32(len(l.order) - start)}
	}
	for i := len(rows); i < out.Len(); i++ {
		out.Spans[i] = out.Spans[0]
	}
	for c, child := range out.Children {
		// A copy, so that all the memory is in out, which the caller pays for.
		child.Append(l.stacked[c], l.order)
		l.stacked[c].Release()
	}
	return nil
}

// keySorter finds the keys that repeat within one map.
type keySorter struct{ sorted []int32 }

// distinct deletes from rows, which ascend, those whose key a later one has too.
func (s *keySorter) distinct(keys *vector.Vector, rows []int32) []int32 {
	order := func(a, b int32) int { return vector.Compare(keys, int(a), keys, int(b)) }
	s.sorted = append(s.sorted[:0], rows...)
	slices.Reverse(s.sorted)
	slices.SortStableFunc(s.sorted, order)
	kept := slices.CompactFunc(s.sorted, func(a, b int32) bool { return order(a, b) == 0 })
	if len(kept) == len(rows) {
		return rows
	}
	slices.Sort(kept)
	return append(rows[:0], kept...)
}
