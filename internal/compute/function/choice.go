package function

import (
	"slices"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func choiceFunctions() []definition {
	return []definition{
		{
			name: "IF", becomes: "CASE", resolve: exactly(3, resolveCase),
			manual: Manual{"IF(boolean, value, value)", "Gives the first value if the condition is TRUE, and otherwise the second.", "IF(5 > 3, 'a', 'b')", "a"},
		},
		{
			name: "IFNULL", aliases: []string{"NVL"}, becomes: "COALESCE", resolve: exactly(2, resolveCoalesce),
			manual: Manual{"IFNULL(value, value)", "Is COALESCE of two values.", "IFNULL(NULL, 2)", "2"},
		},
		{
			name: "GREATEST", traits: strict, resolve: resolveExtreme, kernel: extremeKernel(Greater),
			manual: Manual{"GREATEST(value, ...)", "Gives the greatest value, or NULL if any is NULL.", "GREATEST(1, 2.5, 2)", "2.5"},
		},
		{
			name: "LEAST", traits: strict, resolve: resolveExtreme, kernel: extremeKernel(Less),
			manual: Manual{"LEAST(value, ...)", "Gives the least value, or NULL if any is NULL.", "LEAST('b', 'a')", "a"},
		},
		{
			name:    "TYPEOF",
			resolve: takesAny(types.String),
			kernel:  func(c *Call) Kernel { return fillKernel(types.Value{Text: c.Args[0].Type.String()}) },
			manual:  Manual{"TYPEOF(value)", "Names the value's type.", "TYPEOF(1.50)", "DECIMAL(3,2)"},
		},
	}
}

// exactly limits a resolver to one number of arguments.
func exactly(count int, resolve resolver) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		if len(args) != count {
			return mismatch()
		}
		return resolve(args)
	}
}

func resolveExtreme(args []Arg) ([]types.Type, types.Type, error) {
	if slices.ContainsFunc(args, func(a Arg) bool { return a.Type.Kind.IsNested() }) {
		return mismatch()
	}
	return resolveCoalesce(args)
}

func extremeKernel(better Comparison) func(*Call) Kernel {
	return always(eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		best := args[0]
		for _, arg := range args[1:] {
			if better.Holds(vector.Compare(arg, i, best, i)) != 0 {
				best = arg
			}
		}
		copyRow(out, best, i)
		return nil
	}))
}

// copyRow copies row i between vectors that have the same values and are not nested.
func copyRow(out, in *vector.Vector, i int) {
	switch kind := out.Type.Kind; {
	case in.IsNull(i):
		out.SetNull(i)
	case kind.IsText():
		out.SetBytes(i, in.Bytes(i))
	case kind.IsFloat():
		out.Floats[i] = in.Floats[i]
	default:
		out.SetDecimal(i, in.Decimal(i))
	}
}
