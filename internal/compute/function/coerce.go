package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// CommonType returns the type that values of all the given types are cast to when they share a column.
// It never rounds a DECIMAL: where 38 digits are too few, it keeps the scale and the cast of a large value fails.
func CommonType(list ...types.Type) (types.Type, error) {
	var common types.Type
	for _, t := range list {
		next, ok := commonOfTwo(common, t)
		if !ok {
			return types.Type{}, fmt.Errorf("%s and %s have no common type; add a CAST", common, t)
		}
		common = next
	}
	return common, nil
}

func commonOfTwo(a, b types.Type) (types.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == types.Null || a.Equal(b):
		b.Rounded = a.Rounded || b.Rounded
		return b, true
	case a.Kind.IsNumeric() && b.Kind.IsNumeric():
		return commonNumber(a, b), true
	case isDated(a.Kind) && isDated(b.Kind), a.Kind == types.Time && b.Kind == types.Time:
		return types.Type{Kind: b.Kind, Precision: max(a.Precision, b.Precision)}, true
	case a.Kind.IsText() && a.Kind == b.Kind:
		if !isLimited(a) || !isLimited(b) {
			return types.Of(a.Kind), true
		}
		return types.Type{Kind: a.Kind, Precision: max(a.Precision, b.Precision)}, true
	case a.Kind.IsNested() && a.Kind == b.Kind && len(a.Fields()) == len(b.Fields()):
		fields := slices.Clone(a.Fields())
		for i := range fields {
			var ok bool
			if fields[i].Type, ok = commonOfTwo(fields[i].Type, b.Fields()[i].Type); !ok {
				return a, false
			}
		}
		return types.Nested(a.Kind, fields...), true
	}
	return a, a.SameValues(b)
}

// commonNumber takes two numeric types in the order of their kinds.
func commonNumber(a, b types.Type) types.Type {
	switch {
	case b.Kind != types.Decimal:
		return b
	case a.Kind == types.Float && b.Precision <= floatDigits:
		return a
	case a.Kind.IsFloat():
		return types.Of(types.Double)
	}
	scale := int(max(a.Scale, b.Scale))
	common := types.DecimalOf(min(max(WholeDigits(a), WholeDigits(b))+scale, decimal.MaxPrecision), scale)
	common.Rounded = a.Rounded || b.Rounded
	return common
}

func isExact(k types.Kind) bool    { return k.IsInteger() || k == types.Decimal }
func isInterval(k types.Kind) bool { return k == types.IntervalMonths || k == types.IntervalMicros }
func isLimited(t types.Type) bool  { return t.Padded || t.Precision > 0 }

func isDated(k types.Kind) bool {
	return k == types.Date || k == types.Timestamp || k == types.TimestampLTZ
}

// WholeDigits returns how many digits an integer or DECIMAL can have before the point.
func WholeDigits(t types.Type) int {
	if t.Kind == types.Decimal {
		return int(t.Precision) - int(t.Scale)
	}
	return [...]int{3, 5, 10, 19}[t.Kind-types.TinyInt]
}

// textScale is the scale at which a string that is no literal is compared with an exact number.
const textScale = 18

// readAs returns the type in which a string is read when it meets a value of another type.
// That type itself may lose part of the string, and so make id = '1.5' true.
func readAs(text Arg, other types.Type) types.Type {
	switch {
	case other.Kind.IsNested():
		return text.Type
	case isExact(other.Kind) && text.known():
		return numberType(text.Const.Text, other)
	case isExact(other.Kind):
		return types.DecimalOf(decimal.MaxPrecision, max(int(other.Scale), textScale))
	case other.Kind == types.Date && (!text.known() || strings.Contains(text.Const.Text, ":")):
		other = types.Of(types.Timestamp)
	}
	t := types.Of(other.Kind)
	if other.HasNanos() || t.Kind.HasClock() && text.known() && lexical.FractionDigits(text.Const.Text) > types.MicroPrecision {
		t.Precision = types.NanoPrecision
	}
	return t
}

// numberType returns the type of a number written as a literal, or the fallback if the text is no number.
func numberType(text string, fallback types.Type) types.Type {
	b := []byte(text)
	if n, ok := lexical.ParseInt(b); ok {
		if n == int64(int32(n)) {
			return types.Of(types.Int)
		}
		return types.Of(types.BigInt)
	}
	if _, ok := lexical.ParseFloat(b, 64); !ok {
		return fallback
	}
	whole, fraction, _ := strings.Cut(strings.Trim(text, "+- \t\r\n\v\f"), ".")
	if digits := len(whole) + len(fraction); digits <= decimal.MaxPrecision && strings.Trim(whole+fraction, "0123456789") == "" {
		return types.DecimalOf(digits, len(fraction))
	}
	return types.Of(types.Double)
}

// readStrings returns the types of the arguments, with strings read as whatever else is among them, and numbers as a FLOAT that is.
func readStrings(args []Arg, literalsOnly bool) []types.Type {
	other := slices.IndexFunc(args, func(a Arg) bool { return a.Type.Kind != types.String && a.Type.Kind != types.Null })
	list := make([]types.Type, len(args))
	for i, arg := range args {
		list[i] = arg.Type
		if other >= 0 && arg.Type.Kind == types.String && (arg.Const != nil || !literalsOnly) {
			list[i] = readAs(arg, args[other].Type)
		}
	}
	readAsFloats(args, list, literalsOnly)
	return list
}

// comparedAs returns the types in which the arguments are compared with each other. They are all the same,
// unless they are exact numbers that no one DECIMAL can hold; those are compared as they are.
func comparedAs(args []Arg) ([]types.Type, bool) {
	list := readStrings(args, false)
	common, err := CommonType(list...)
	switch {
	case err != nil || common.Kind.IsNested():
		return nil, false
	case common.Kind.IsInteger():
		common = narrowestInteger(args, list, common)
	case common.Kind == types.Float && slices.ContainsFunc(list, func(t types.Type) bool { return t.Kind == types.Int || t.Kind == types.BigInt }):
		common = types.Of(types.Double)
	}
	mixed := common.Kind == types.Decimal &&
		slices.ContainsFunc(list, func(t types.Type) bool { return t.Kind != types.Null && WholeDigits(t) > WholeDigits(common) })
	for i, t := range list {
		if !mixed || t.Kind == types.Null {
			list[i] = common
		}
	}
	return list, true
}

// narrowestInteger prefers casting literals to casting a column, which a scan could then not use to skip data.
func narrowestInteger(args []Arg, list []types.Type, common types.Type) types.Type {
	kind := types.Null
	for i, arg := range args {
		if arg.Const == nil {
			kind = max(kind, list[i].Kind)
		}
	}
	if kind == types.Null {
		return common
	}
	least, greatest := kind.IntegerRange()
	for _, arg := range args {
		if arg.known() && (arg.Type.Kind == types.String || arg.Const.Int < least || arg.Const.Int > greatest) {
			return common
		}
	}
	return types.Of(kind)
}

func allExact(args []Arg) bool {
	return !slices.ContainsFunc(args, func(a Arg) bool { return !isExact(a.Type.Kind) })
}
