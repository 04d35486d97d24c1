package function

import (
	"errors"
	"fmt"

	"github.com/flottdb/flott/internal/data/vector"
)

// The most text that a function which can lengthen its arguments may make, for one value and for one batch.
const (
	MaxValueBytes = 16 << 20
	MaxBatchBytes = 128 << 20
)

// MaxMatchSteps bounds a string's bytes times the terms of the pattern that it is searched for, since nothing can cancel one match.
const MaxMatchSteps = 1 << 29

func checkMatchSteps(s []byte, terms int) error {
	if int64(len(s))*int64(terms) > MaxMatchSteps {
		return fmt.Errorf("a pattern of %d terms is too large for a string of %d bytes: their product may be at most %d", terms, len(s), MaxMatchSteps)
	}
	return nil
}

var (
	// errNull is how a function of a row answers NULL.
	errNull         = errors.New("no value")
	errValueTooLong = fmt.Errorf("the result would be longer than the limit of %d MiB for one value", MaxValueBytes>>20)
	errBatchTooLong = fmt.Errorf("the results for one batch would pass the limit of %d MiB; lower execution.batch-size", MaxBatchBytes>>20)
)

// row is the arguments of one row.
type row struct {
	args []*vector.Vector
	i    int
}

func (r row) text(arg int) []byte   { return r.args[arg].Bytes(r.i) }
func (r row) integer(arg int) int64 { return r.args[arg].Ints[r.i] }

func (r row) textOr(arg int, absent []byte) []byte {
	if arg < len(r.args) {
		return r.text(arg)
	}
	return absent
}

func (r row) integerOr(arg int, absent int64) int64 {
	if arg < len(r.args) {
		return r.integer(arg)
	}
	return absent
}

// textFunc appends the result for a row to dst, which is empty. One that can multiply the size of its arguments
// stops with errValueTooLong before it has used the memory.
type textFunc func(dst []byte, r row) ([]byte, error)

// makesText is the kernel field of a textFunc that has no state.
func makesText(f textFunc) func(*Call) Kernel {
	return func(c *Call) Kernel { return textKernel(c, f) }
}

// textKernel runs a textFunc within the limits on size.
func textKernel(c *Call, f textFunc) Kernel {
	var buffer []byte
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		text, err := f(buffer[:0], row{args, i})
		switch {
		case err != nil:
		case len(text) > MaxValueBytes:
			err = errValueTooLong
		case len(out.Data)+len(text) > MaxBatchBytes:
			err = errBatchTooLong
		default:
			buffer = text
			out.SetBytes(i, text)
			return nil
		}
		return nullOrFailure(c, out, i, err)
	})
}

func nullOrFailure(c *Call, out *vector.Vector, i int, err error) error {
	if errors.Is(err, errNull) {
		out.SetNull(i)
		return nil
	}
	return fmt.Errorf("%s: %w", c.Name, err)
}

// intFunc computes a result that is held as an int64.
type intFunc func(r row) (int64, error)

// makesInt is the kernel field of an intFunc that has no state.
func makesInt(f intFunc) func(*Call) Kernel {
	return func(c *Call) Kernel { return intKernel(c, f) }
}

// intKernel runs an intFunc, and fails on a result that the call's type cannot hold.
func intKernel(c *Call, f intFunc) Kernel {
	least, greatest := ValueRange(c.Result.Kind)
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, err := f(row{args, i})
		if err == nil && (x < least || x > greatest) {
			err = fmt.Errorf("the result is out of range for %s", c.Result)
		}
		if err != nil {
			return nullOrFailure(c, out, i, err)
		}
		out.Ints[i] = x
		return nil
	})
}

// cutsText is the kernel field of a function that gives a range of its first argument's bytes, which it does not copy.
// A negative start means NULL.
func cutsText(f func(s []byte, r row) (from, to int)) func(*Call) Kernel {
	return always(eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		from, to := f(args[0].Bytes(i), row{args, i})
		if from < 0 {
			out.SetNull(i)
			return nil
		}
		out.Data = args[0].Data
		out.Spans[i] = vector.Span{Off: args[0].Spans[i].Off + uint32(from), Len: uint32(to - from)}
		return nil
	}))
}

// compiled keeps what was last made of an argument such as a pattern, which is nearly always what the next row wants.
type compiled[T any] struct {
	compile func(source string) (T, error)
	source  string
	value   T
	valid   bool
}

func (c *compiled[T]) of(source []byte) (_ T, err error) {
	if !c.valid || string(source) != c.source {
		c.source = string(source)
		c.value, err = c.compile(c.source)
		c.valid = err == nil
	}
	return c.value, err
}

// compiles makes the check that an argument, if it is a literal, can be compiled.
func compiles[T any](arg int, compile func(string) (T, error)) func([]Arg) error {
	return func(args []Arg) (err error) {
		if arg < len(args) && args[arg].known() && args[arg].Type.Kind.IsText() {
			_, err = compile(args[arg].Const.Text)
		}
		return err
	}
}
