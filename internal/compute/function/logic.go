package function

import (
	"slices"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func logicFunctions() []definition {
	return []definition{
		{
			name: "AND", resolve: resolveConnective,
			manual: Manual{"boolean AND boolean", "Gives FALSE if either side is FALSE, and then leaves the right side unevaluated.", "NULL AND FALSE", "FALSE"},
		},
		{
			name: "OR", resolve: resolveConnective,
			manual: Manual{"boolean OR boolean", "Gives TRUE if either side is TRUE, and then leaves the right side unevaluated.", "NULL OR TRUE", "TRUE"},
		},
		{
			name: "NOT", traits: strict, resolve: takes(types.Boolean, 1, types.Boolean),
			kernel: always(mapInts(func(x int64) int64 { return x ^ 1 })),
			manual: Manual{"NOT boolean", "Exchanges TRUE and FALSE.", "NOT TRUE", "FALSE"},
		},
		nullTest("IS NULL", true, "Tests whether a value is NULL.", "FALSE"),
		nullTest("IS NOT NULL", false, "Tests whether a value is not NULL.", "TRUE"),
		truthTest("IS TRUE", 1, true, "Tests for TRUE.", "FALSE"),
		truthTest("IS NOT TRUE", 1, false, "Tests for FALSE or NULL.", "TRUE"),
		truthTest("IS FALSE", 0, true, "Tests for FALSE.", "FALSE"),
		truthTest("IS NOT FALSE", 0, false, "Tests for TRUE or NULL.", "TRUE"),
	}
}

func resolveConnective(args []Arg) ([]types.Type, types.Type, error) {
	return takes(types.Boolean, 1, slices.Repeat([]types.Kind{types.Boolean}, len(args))...)(args)
}

func nullTest(name string, want bool, summary, result string) definition {
	return definition{
		name: name, resolve: takesAny(types.Boolean),
		kernel: always(func(out *vector.Vector, args []*vector.Vector) error {
			for i := range out.Ints {
				out.Ints[i] = bit(args[0].IsNull(i) == want)
			}
			return nil
		}),
		manual: Manual{"value " + name, summary, "1 " + name, result},
	}
}

func truthTest(name string, value int64, want bool, summary, result string) definition {
	return definition{
		name: name, resolve: takes(types.Boolean, 1, types.Boolean),
		kernel: always(func(out *vector.Vector, args []*vector.Vector) error {
			for i, x := range args[0].Ints {
				out.Ints[i] = bit((x == value && !args[0].IsNull(i)) == want)
			}
			return nil
		}),
		manual: Manual{"boolean " + name, summary, "NULL " + name, result},
	}
}
