package aggregate

import (
	"maps"
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
)

// windowRegistry has the functions that need OVER. They work on a partition's rows in order, so their kernels are the
// window operator's, and their signatures have no accumulator.
var windowRegistry = map[string]*definition{}

func init() {
	add := func(name, args, summary, example, result string, resolve func([]types.Type) *Signature) {
		windowRegistry[name] = &definition{resolve: resolve, Entry: Entry{
			Name: name, Syntax: name + args, Summary: summary, Example: name + example + " OVER (ORDER BY x)", Result: result,
		}}
	}
	add("ROW_NUMBER", "()", "The row's place in its partition, from 1.", "()", "1, 2, 3, 4, 5", resolveRanking(bigint))
	add("RANK", "()", "The place of the first row that ties with this one.", "()", "1, 2, 3, 3, 5", resolveRanking(bigint))
	add("DENSE_RANK", "()", "The rank, without gaps.", "()", "1, 2, 3, 3, 4", resolveRanking(bigint))
	add("PERCENT_RANK", "()", "(rank - 1) / (rows - 1).", "()", "0.0, 0.25, 0.5, 0.5, 1.0", resolveRanking(double))
	add("CUME_DIST", "()", "The share of the rows up to this one's last tie.", "()", "0.2, 0.4, 0.8, 0.8, 1.0", resolveRanking(double))
	add("NTILE", "(n)", "Which of n near-equal stretches holds the row.", "(2)", "1, 1, 1, 2, 2", resolveNtile)
	add("LAG", "(value [, offset [, default]])", "The value so many rows back, one unless given.", "(x, 2, 0)", "0, 0, NULL, 1, 2", resolvePick(1, 3))
	add("LEAD", "(value [, offset [, default]])", "The value so many rows ahead.", "(x)", "1, 2, 2, 7, NULL", resolvePick(1, 3))
	add("FIRST_VALUE", "(value)", "The frame's first value.", "(x) IGNORE NULLS", "NULL, 1, 1, 1, 1", resolvePick(1, 1))
	add("LAST_VALUE", "(value)", "The frame's last value.", "(x)", "NULL, 1, 2, 2, 7", resolvePick(1, 1))
	add("NTH_VALUE", "(value, n)", "The frame's value at place n, from 1.", "(x, 3)", "NULL, NULL, 2, 2, 2", resolvePick(2, 2))
}

// HasWindow reports whether name, in upper case, is a window function proper.
func HasWindow(name string) bool { return windowRegistry[name] != nil }

// WindowNames returns the names of the window functions proper, in order.
func WindowNames() []string { return slices.Sorted(maps.Keys(windowRegistry)) }

// WindowManual returns their manual entries in order. A Result lists the rows in the order of x.
func WindowManual() []Entry { return manual(windowRegistry) }

// ResolveWindow is Resolve for a call with OVER: a window function proper, or else an aggregate function.
func ResolveWindow(name string, args []types.Type) (*Signature, error) {
	if def, ok := windowRegistry[name]; ok {
		return def.signature(args)
	}
	return Resolve(name, args)
}

// MustResolve is ResolveWindow for a call that the planner adds by itself, and knows to be valid.
func MustResolve(name string, args ...types.Type) *Signature {
	signature, err := ResolveWindow(name, args)
	if err != nil {
		panic(err)
	}
	return signature
}

func resolveRanking(result types.Type) func([]types.Type) *Signature {
	return func(args []types.Type) *Signature {
		if len(args) > 0 {
			return nil
		}
		return &Signature{Result: result}
	}
}

func isCount(t types.Type) bool { return t.Kind.IsInteger() || t.Kind == types.Null }

func resolveNtile(args []types.Type) *Signature {
	if len(args) != 1 || !isCount(args[0]) {
		return nil
	}
	return &Signature{Params: []types.Type{bigint}, Result: bigint}
}

// resolvePick resolves a function of a value, a count and a default value, of which it takes some.
func resolvePick(fewest, most int) func([]types.Type) *Signature {
	return func(args []types.Type) *Signature {
		if len(args) < fewest || len(args) > most || len(args) > 1 && !isCount(args[1]) {
			return nil
		}
		value := args[0]
		if len(args) == 3 {
			var err error
			if value, err = function.CommonType(value, args[2]); err != nil || value.Kind.IsNested() {
				return nil
			}
		}
		return &Signature{Params: []types.Type{value, bigint, value}[:len(args)], Result: value}
	}
}
