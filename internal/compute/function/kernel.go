package function

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Kernel computes a function of arguments that have as many rows as out. The caller has just Reset out.
// The result may borrow the arguments' text. A kernel keeps state, so one goroutine uses it.
//
// Inside this package, the kernel of a strict function finds out's NULLs already set. It may compute on
// the values beneath them, but must not fail because of one.
type Kernel func(out *vector.Vector, args []*vector.Vector) error

// NewKernel returns the kernel of a call that passed Verify. AND, OR, CASE, SWITCH, COALESCE and IN have none.
func NewKernel(c *Call) Kernel {
	d := registry()[c.Name]
	if !d.traits.Strict {
		return d.kernel(c)
	}
	return strictKernel(d.kernel(c))
}

// strictKernel sets the NULLs that the arguments have before it runs a kernel.
func strictKernel(kernel Kernel) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for _, arg := range args {
			out.AddNulls(arg)
		}
		if len(out.Nulls) > 0 {
			clear(out.Spans)
		}
		return kernel(out, args)
	}
}

// always is the kernel field of a function whose kernel has no state and does not depend on the call.
func always(k Kernel) func(*Call) Kernel { return func(*Call) Kernel { return k } }

// eachRow makes a kernel that calls f for every row of out that is not NULL.
func eachRow(f func(out *vector.Vector, args []*vector.Vector, i int) error) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len() {
			if out.IsNull(i) {
				continue
			}
			if err := f(out, args, i); err != nil {
				return err
			}
		}
		return nil
	}
}

// fillKernel makes a kernel that gives one value for every row.
func fillKernel(value types.Value) Kernel {
	return func(out *vector.Vector, _ []*vector.Vector) error {
		out.Fill(value, out.Len())
		return nil
	}
}

// mapInts makes a kernel of a function that takes any int64 without failing.
func mapInts(f func(int64) int64) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i, x := range args[0].Ints {
			out.Ints[i] = f(x)
		}
		return nil
	}
}

// mapFloats makes a kernel of a function of one float.
func mapFloats(f func(float64) float64) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i, x := range args[0].Floats {
			out.Floats[i] = f(x)
		}
		return nil
	}
}

// buildText makes a kernel of a function that appends the text of row i to dst.
func buildText(f func(dst []byte, args []*vector.Vector, i int) []byte) Kernel {
	var buffer []byte
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		buffer = f(buffer[:0], args, i)
		out.SetBytes(i, buffer)
		return nil
	})
}

// takes makes the resolver of a function with fixed parameters, of which the first few are required.
// BIGINT stands for any integer, and DOUBLE for any number.
func takes(result types.Kind, required int, kinds ...types.Kind) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		if len(args) < required || len(args) > len(kinds) {
			return mismatch()
		}
		params := make([]types.Type, len(args))
		for i, arg := range args {
			switch have, want := arg.Type.Kind, kinds[i]; {
			case have == want, want == types.BigInt && have.IsInteger():
				params[i] = arg.Type
			case have == types.Null, want == types.Double && have.IsNumeric():
				params[i] = types.Of(want)
			default:
				return mismatch()
			}
		}
		return params, types.Of(result), nil
	}
}

// takesAny makes the resolver of a function of one value of any type.
func takesAny(result types.Kind) resolver {
	return exactly(1, func(args []Arg) ([]types.Type, types.Type, error) {
		return []types.Type{args[0].Type}, types.Of(result), nil
	})
}

func mismatch() ([]types.Type, types.Type, error) { return nil, types.Type{}, errMismatch }

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
