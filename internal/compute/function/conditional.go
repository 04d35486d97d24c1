package function

import (
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func conditionalFunctions() []definition {
	return []definition{
		{
			name: "CASE", resolve: resolveCase,
			manual: Manual{
				"CASE WHEN boolean THEN value ... ELSE value END", "Gives the value after the first condition that is TRUE, and evaluates no other.",
				"CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END", "b",
			},
		},
		{
			name: "SWITCH", resolve: resolveSwitch, accepts: acceptSwitch,
			manual: Manual{
				"CASE operand WHEN match THEN value ... ELSE value END", "Gives the value after the first match that equals the operand, and evaluates no other.",
				"CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' ELSE 'c' END", "b",
			},
		},
		{
			name: "COALESCE", resolve: resolveCoalesce,
			manual: Manual{"COALESCE(value, ...)", "Gives the first value that is not NULL, and evaluates none after it.", "COALESCE(NULL, 2, 3)", "2"},
		},
		{
			name: "NULLIF", resolve: resolveNullIf, kernel: nullIfKernel,
			accepts: func(args []Arg, result types.Type) bool {
				return len(args) == 2 && allExact(args) && result.SameValues(args[0].Type)
			},
			manual: Manual{"NULLIF(a, b), of comparable types", "Gives NULL if a equals b, and otherwise a.", "NULLIF(5, 0)", "5"},
		},
	}
}

func resolveCoalesce(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) == 0 {
		return mismatch()
	}
	common, err := CommonType(readStrings(args, true)...)
	return slices.Repeat([]types.Type{common}, len(args)), common, err
}

func resolveCase(args []Arg) ([]types.Type, types.Type, error) {
	if len(args)%2 == 0 {
		return mismatch()
	}
	var values []Arg
	for i, arg := range args {
		if i%2 == 1 || i == len(args)-1 {
			values = append(values, arg)
		} else if kind := arg.Type.Kind; kind != types.Boolean && kind != types.Null {
			return nil, types.Type{}, fmt.Errorf("the condition after WHEN must be a BOOLEAN, not %s", arg.Type)
		}
	}
	common, err := CommonType(readStrings(values, true)...)
	params := slices.Repeat([]types.Type{common}, len(args))
	for i := 0; i < len(args)-1; i += 2 {
		params[i] = types.Of(types.Boolean)
	}
	return params, common, err
}

// isMatch reports whether argument i of SWITCH(operand, match, value, ..., else) is the operand or a match.
func isMatch(args []Arg, i int) bool { return i == 0 || i%2 == 1 && i < len(args)-1 }

func splitSwitch(args []Arg) (matches, values []Arg, ok bool) {
	for i, arg := range args {
		if isMatch(args, i) {
			matches = append(matches, arg)
		} else {
			values = append(values, arg)
		}
	}
	return matches, values, len(args) >= 4 && len(args)%2 == 0
}

func resolveSwitch(args []Arg) ([]types.Type, types.Type, error) {
	matches, values, ok := splitSwitch(args)
	if !ok {
		return mismatch()
	}
	compared, ok := comparedAs(matches)
	if !ok {
		return nil, types.Type{}, fmt.Errorf("CASE cannot compare (%s)", listTypes(matches))
	}
	common, err := CommonType(readStrings(values, true)...)
	params := slices.Repeat([]types.Type{common}, len(args))
	for i := range params {
		if isMatch(args, i) {
			params[i], compared = compared[0], compared[1:]
		}
	}
	return params, common, err
}

func acceptSwitch(args []Arg, result types.Type) bool {
	matches, values, ok := splitSwitch(args)
	return ok && allExact(matches) && !slices.ContainsFunc(values, func(a Arg) bool { return !a.Type.SameValues(result) })
}

func resolveNullIf(args []Arg) ([]types.Type, types.Type, error) {
	params, _, err := resolveComparison(2, 2)(args)
	switch {
	case err != nil:
		return mismatch()
	case isExact(args[0].Type.Kind) && isExact(params[1].Kind), args[0].Type.SameValues(params[0]):
		params[0] = args[0].Type // exact numbers compare as they are, so the result can keep the first one's type
	}
	return params, params[0], nil
}

func nullIfKernel(*Call) Kernel {
	var equal []int64
	return func(out *vector.Vector, args []*vector.Vector) error {
		n := out.Len()
		equal = slices.Grow(equal[:0], n)[:n]
		compare(equal, Equal, args[0], args[1])
		out.Gather(args[0], vector.Sequence(n))
		out.Const = false
		for i, same := range equal {
			if same != 0 && !args[1].IsNull(i) {
				out.SetNull(i)
			}
		}
		return nil
	}
}
