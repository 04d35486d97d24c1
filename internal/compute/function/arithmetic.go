package function

import (
	"errors"
	"fmt"
	"math"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// operator is one of + - * / %.
type operator byte

var errDivisionByZero = errors.New("division by zero")

func arithmeticFunctions() []definition {
	modulo := arithmetic('%', Manual{"number % number, or MOD(number, number)", "Gives the remainder of a division, with the sign of the dividend; that of two integers has the type of the divisor.", "-7 % 2", "-1"})
	modulo.aliases = []string{"MOD"}
	return []definition{
		arithmetic('+', Manual{
			"number + number, date or time + interval, date + integer, or interval + interval",
			"Adds; a result that its type cannot hold is an error.", "DATE '2024-01-31' + INTERVAL '1' MONTH", "2024-02-29",
		}),
		arithmetic('-', Manual{
			"number - number, date or time - interval, date - integer, date - date, timestamp - timestamp, interval - interval, -number, or -interval",
			"Subtracts or negates; two dates differ by a number of days.", "DATE '2024-01-31' - DATE '2024-01-01'", "30",
		}),
		arithmetic('*', Manual{"number * number, or interval * number", "Multiplies; the scales of decimals add up.", "1.25 * 1.25", "1.5625"}),
		arithmetic('/', Manual{
			"number / number, or interval / number", "Divides; integers truncate, decimals round half up, and only floats may be divided by zero.", "7 / 2", "3",
		}),
		modulo,
	}
}

func arithmetic(op operator, manual Manual) definition {
	return definition{name: string(rune(op)), traits: fallible, resolve: op.resolve, accepts: op.acceptsScale, variant: op.checkedName, kernel: op.kernel, manual: manual}
}

func (op operator) resolve(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) == 1 && (op == '-' || op == '+') {
		return resolveSigned(args)
	}
	if len(args) != 2 {
		return mismatch()
	}
	a, b := op.operandType(args[0], args[1].Type), op.operandType(args[1], args[0].Type)
	if !a.Kind.IsNumeric() || !b.Kind.IsNumeric() {
		params, result, err := op.resolveTemporal(a, b)
		return params, narrowPrecision(result, args), err
	}
	if op == '%' && (a.Kind.IsInteger() && b.Kind.IsInteger() || isExact(a.Kind) && a.Scale == 0 && b.Kind == types.Decimal && b.Scale == 0) {
		return []types.Type{a, b}, b, nil // as in Flink; the remainder is smaller than the divisor
	}
	common, _ := commonOfTwo(a, b)
	if common.Kind == types.Decimal {
		return []types.Type{a, b}, op.decimalResult(a, b), nil
	}
	if a.Kind == types.Decimal || b.Kind == types.Decimal {
		common = types.Of(types.Double) // the result may have more digits than a FLOAT
	}
	if common.Kind.IsInteger() {
		return []types.Type{a, b}, common, nil // integers of every size are held alike
	}
	return []types.Type{common, common}, common, nil
}

// operandType gives a bare NULL or a string literal the type that suits the other operand.
func (op operator) operandType(arg Arg, other types.Type) types.Type {
	text := arg.Type.Kind == types.String && arg.known()
	switch {
	case arg.Type.Kind != types.Null && !text:
		return arg.Type
	case isInterval(other.Kind) && (op == '+' || op == '-'):
		if text {
			return readAs(arg, types.Of(types.Date))
		}
		return other
	case text && isDated(other.Kind) && op == '-':
		return readAs(arg, other)
	case text:
		return numberType(arg.Const.Text, arg.Type)
	case other.Kind.IsNumeric(), op == '-' && other.Kind != types.Null && other.Kind != types.String:
		return other
	case other.Kind >= types.Time && other.Kind <= types.TimestampLTZ:
		return types.Of(types.IntervalMicros)
	default:
		return types.Of(types.Int)
	}
}

// resolveSigned resolves a function that gives a number or interval of its argument's type.
func resolveSigned(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) != 1 {
		return mismatch()
	}
	t := args[0].Type
	if t.Kind == types.Null {
		t = types.Of(types.Int)
	}
	if !t.Kind.IsNumeric() && !isInterval(t.Kind) {
		return mismatch()
	}
	return []types.Type{t}, t, nil
}

func (op operator) kernel(c *Call) Kernel {
	switch kind := c.Result.Kind; {
	case len(c.Args) == 1 && op == '+':
		return signKernel(c, func(bool) bool { return false })
	case len(c.Args) == 1:
		return signKernel(c, func(bool) bool { return true })
	case !c.Args[0].Type.Kind.IsNumeric() || !c.Args[1].Type.Kind.IsNumeric():
		return op.temporalKernel(c)
	case kind == types.Decimal:
		return op.decimalKernel(c)
	case kind.IsFloat():
		return op.floats
	default:
		return op.integerKernel(kind)
	}
}

// signKernel negates the values for which flips, told whether a value is negative, says so.
func signKernel(c *Call, flips func(negative bool) bool) Kernel {
	switch c.Result.Kind {
	case types.Float, types.Double:
		return mapFloats(func(x float64) float64 {
			if flips(math.Signbit(x)) {
				return -x
			}
			return x
		})
	case types.Decimal:
		return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			x := args[0].Decimal(i)
			if flips(x.Hi < 0) {
				x = x.Neg()
			}
			out.SetDecimal(i, x)
			return nil
		})
	}
	least, _ := ValueRange(c.Result.Kind)
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		x := args[0].Ints[i]
		if flips(x < 0) {
			if x == least {
				return fmt.Errorf("%s overflow: -(%s) is out of range", c.Result, show(args[0], i))
			}
			x = -x
		}
		out.Ints[i] = x
		return nil
	})
}

// ValueRange returns the least and greatest value of a kind, other than DECIMAL, that is held as an int64.
func ValueRange(k types.Kind) (least, greatest int64) {
	switch k {
	case types.Boolean:
		return 0, 1
	case types.Date:
		return lexical.MinDate, lexical.MaxDate
	case types.Time:
		return 0, lexical.MicrosPerDay - 1
	case types.Timestamp, types.TimestampLTZ:
		return lexical.MinTimestamp, lexical.MaxTimestamp
	case types.IntervalMonths:
		return types.Int.IntegerRange()
	case types.IntervalMicros:
		return types.BigInt.IntegerRange()
	default:
		return k.IntegerRange()
	}
}

// show spells row i of v for an error message.
func show(v *vector.Vector, i int) string {
	return fmt.Sprintf("%.100s", lexical.Format(v.Value(i), v.Type))
}

func (op operator) overflow(out *vector.Vector, args []*vector.Vector, i int) error {
	err := fmt.Errorf("%s overflow: %s %c %s is out of range", out.Type, show(args[0], i), op, show(args[1], i))
	if out.Type.Kind == types.Decimal {
		return fmt.Errorf("%w; %s", err, decimalAdvice)
	}
	return err
}

func (op operator) floats(out *vector.Vector, args []*vector.Vector) error {
	r := out.Floats
	a, b := args[0].Floats[:len(r)], args[1].Floats[:len(r)]
	switch op {
	case '+':
		for i := range r {
			r[i] = a[i] + b[i]
		}
	case '-':
		for i := range r {
			r[i] = a[i] - b[i]
		}
	case '*':
		for i := range r {
			r[i] = a[i] * b[i]
		}
	case '/':
		for i := range r {
			r[i] = a[i] / b[i]
		}
	default:
		for i := range r {
			r[i] = math.Mod(a[i], b[i])
		}
	}
	if out.Type.Kind == types.Float {
		for i, x := range r {
			r[i] = float64(float32(x))
		}
	}
	return nil
}

func (op operator) integerKernel(kind types.Kind) Kernel {
	least, greatest := ValueRange(kind)
	if op == '/' || op == '%' {
		return func(out *vector.Vector, args []*vector.Vector) error { return op.divideIntegers(out, args, least) }
	}
	checked := eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		a, b := args[0].Ints[i], args[1].Ints[i]
		var exact decimal.Int128
		switch op {
		case '+':
			exact = decimal.From64(a).Add(decimal.From64(b))
		case '-':
			exact = decimal.From64(a).Sub(decimal.From64(b))
		default:
			exact = decimal.Mul64(a, b)
		}
		if !exact.Fits64() || exact.Int64() < least || exact.Int64() > greatest {
			return op.overflow(out, args, i)
		}
		return nil
	})
	room := bitsOf(greatest)
	return func(out *vector.Vector, args []*vector.Vector) error {
		bound := op.wrapping(out.Ints, args[0].Ints, args[1].Ints, 1, 1)
		if bound <= room || bound < narrowBits && within(out.Ints, least, greatest) {
			return nil
		}
		return checked(out, args)
	}
}

// within reports whether values that are far from the ends of int64 all lie in a range that is too.
func within(values []int64, least, greatest int64) bool {
	var outside int64
	for _, x := range values {
		outside |= (x - least) | (greatest - x)
	}
	return outside >= 0
}

func (op operator) divideIntegers(out *vector.Vector, args []*vector.Vector, least int64) error {
	r := out.Ints
	a, b := args[0].Ints[:len(r)], args[1].Ints[:len(r)]
	for i := range r {
		switch x, y := a[i], b[i]; {
		case y == 0:
			if !out.IsNull(i) {
				return errDivisionByZero
			}
		case op == '%':
			r[i] = x % y
		case x == least && y == -1 && !out.IsNull(i):
			return op.overflow(out, args, i)
		default:
			r[i] = x / y
		}
	}
	return nil
}
