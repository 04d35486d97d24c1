package function

import (
	"fmt"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func accessFunctions() []definition {
	return []definition{
		{
			name: "ITEM", traits: strict, resolve: exactly(2, resolveItem), check: checkPosition, kernel: itemKernel,
			manual: Manual{
				"array[integer], or map[key]",
				"Gives the element at a position from 1, or the value of a key, and NULL if there is none. A constant position below 1 is an error.",
				"ARRAY['a', 'b'][2]", "b",
			},
		},
		{
			name: "FIELD", traits: strict, resolve: exactly(2, resolveField), kernel: fieldKernel,
			manual: Manual{
				"row.name, or FIELD(row, constant position from 1)", "Gives a field of a row, and NULL if the row is NULL.",
				"CAST(ROW(1, 2) AS ROW<x INT, y INT>).y", "2",
			},
		},
		{
			name: "ELEMENT", traits: fallible, resolve: exactly(1, resolveElement), kernel: func(*Call) Kernel { return pickKernel(onlyElement) },
			manual: Manual{"ELEMENT(array)", "Gives the only element, or NULL if there is none. A second one is an error.", "ELEMENT(ARRAY[7])", "7"},
		},
	}
}

// resolveSearch resolves a list and a value to look for among its elements or keys. It casts both to their common type.
func resolveSearch(args []Arg) ([]types.Type, bool) {
	list := args[0].Type
	pair := []Arg{{Type: partType(list, 0)}, args[1]}
	compared := readStrings(pair, true)
	readAsFloats(pair, compared, false)
	common, err := CommonType(compared...)
	if err != nil || common.Kind.IsNested() {
		return nil, false
	}
	if list.Kind == types.Map {
		return []types.Type{mapOf(common, partType(list, 1)), common}, true
	}
	return []types.Type{ArrayOf(common), common}, true
}

func resolveItem(args []Arg) ([]types.Type, types.Type, error) {
	switch list, index := args[0].Type, args[1].Type; {
	case list.Kind == types.Array && (index.Kind.IsInteger() || index.Kind == types.Null):
		return []types.Type{list, index}, partType(list, 0), nil
	case list.Kind == types.Map:
		if params, ok := resolveSearch(args); ok {
			return params, partType(list, 1), nil
		}
	}
	return nil, types.Type{}, fmt.Errorf("%s cannot take a subscript of type %s; write array[integer] or map[key]", args[0].Type, args[1].Type)
}

func checkPosition(args []Arg) error {
	if args[0].Type.Kind == types.Array && args[1].known() && args[1].Const.Int < 1 {
		return fmt.Errorf("the positions of an array start at 1, so none is %d", args[1].Const.Int)
	}
	return nil
}

// picker chooses one of the children's rows from first to before end for row i of the arguments, or gives -1.
type picker func(args []*vector.Vector, i, first, end int) (int, error)

// pickKernel makes a kernel that gives an element of an ARRAY or a value of a MAP.
func pickKernel(pick picker) Kernel {
	var rows []int32
	return func(out *vector.Vector, args []*vector.Vector) (err error) {
		list := args[0]
		rows = rows[:0]
		for i := range out.Len() {
			at := -1
			if first, end := list.Elements(i); first < end && !out.IsNull(i) {
				if at, err = pick(args, i, first, end); err != nil {
					return err
				}
			}
			rows = append(rows, int32(at))
		}
		out.GatherOrNull(list.Children[len(list.Children)-1], rows)
		return nil
	}
}

func itemKernel(c *Call) Kernel {
	if c.Args[0].Type.Kind == types.Map {
		return pickKernel(func(args []*vector.Vector, i, first, end int) (int, error) { return findLast(args, i, first, end), nil })
	}
	return pickKernel(func(args []*vector.Vector, i, first, end int) (int, error) {
		if position := args[1].Ints[i]; position >= 1 && position <= int64(end-first) {
			return first + int(position) - 1, nil
		}
		return -1, nil
	})
}

// findLast returns the last of some elements or keys of the first argument that equals row i of the second, or -1.
func findLast(args []*vector.Vector, i, first, end int) int {
	for at := end - 1; at >= first; at-- {
		if vector.Equal(args[0].Children[0], at, args[1], i) {
			return at
		}
	}
	return -1
}

func resolveElement(args []Arg) ([]types.Type, types.Type, error) {
	if args[0].Type.Kind != types.Array {
		return mismatch()
	}
	return []types.Type{args[0].Type}, partType(args[0].Type, 0), nil
}

func onlyElement(_ []*vector.Vector, _, first, end int) (int, error) {
	if end-first > 1 {
		return 0, fmt.Errorf("ELEMENT: the array has %d elements, not one", end-first)
	}
	return first, nil
}

func resolveField(args []Arg) ([]types.Type, types.Type, error) {
	row, position := args[0].Type, args[1]
	if row.Kind != types.Row || !position.Type.Kind.IsInteger() || !position.known() ||
		position.Const.Int < 1 || position.Const.Int > int64(len(row.Fields())) {
		return mismatch()
	}
	return []types.Type{row, position.Type}, partType(row, int(position.Const.Int)-1), nil
}

func fieldKernel(c *Call) Kernel {
	field := int(c.Args[1].Const.Int) - 1
	return func(out *vector.Vector, args []*vector.Vector) error {
		gatherField(out, args[0], field)
		return nil
	}
}

// gatherField makes out a field of rows. What lies under a NULL row is arbitrary, so there it is NULL.
func gatherField(out, rows *vector.Vector, field int) {
	out.Gather(rows.Children[field], vector.Sequence(rows.Len()))
	if rows.Nulls.Any() {
		out.AddNulls(rows)
		out.Const = false
	}
}
