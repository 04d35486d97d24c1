package expr

import (
	"errors"
	"math/big"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// cell is a value of the reference evaluator, which works a row at a time on exact fractions.
type cell struct {
	types.Value
	typ types.Type
}

var errRow = errors.New("the row fails")

func truth(b bool) cell { return cell{types.Value{Int: int64(bit(b))}, boolType} }

func (c cell) is(b bool) bool { return !c.Null && c.Int == int64(bit(b)) }

func (c cell) exact() *big.Rat {
	return new(big.Rat).SetFrac(c.Decimal.Add(decimal.From64(c.Int)).Big(), decimal.Pow10(int(c.typ.Scale)).Big())
}

func fromExact(x *big.Rat, t types.Type) (cell, error) {
	if t.Kind == types.Double {
		f, _ := x.Float64()
		return cell{types.Value{Float: f}, t}, nil
	}
	if t.Kind.IsInteger() {
		n := new(big.Int).Quo(x.Num(), x.Denom())
		if least, greatest := t.Kind.IntegerRange(); !n.IsInt64() || n.Int64() < least || n.Int64() > greatest {
			return cell{}, errRow
		}
		return cell{types.Value{Int: n.Int64()}, t}, nil
	}
	n, _ := new(big.Int).SetString(strings.Replace(x.FloatString(int(t.Scale)), ".", "", 1), 10)
	if d, ok := decimal.FromBig(n); ok && d.FitsPrecision(int(t.Precision)) {
		return cell{types.Value{Decimal: d}, t}, nil
	}
	return cell{}, errRow
}

func compareCells(name string, a, b cell) cell {
	if a.Null || b.Null {
		return cell{types.Value{Null: true}, boolType}
	}
	order := a.Compare(b.Value)
	if a.typ.Kind == types.Decimal || b.typ.Kind == types.Decimal {
		order = a.exact().Cmp(b.exact())
	}
	return truth(strings.Contains(name, "<=>"[order+1:order+2]))
}

// connect is AND if decisive is false, and otherwise OR.
func connect(decisive bool, terms ...cell) cell {
	result := truth(!decisive)
	for _, t := range terms {
		if t.is(decisive) {
			return t
		}
		result.Null = result.Null || t.Null
	}
	return result
}

// reference evaluates an argument only when SQL's order of evaluation reaches it.
func reference(e *pb.Expr, row []types.Value) (cell, error) {
	t, name, list := jobgraph.Type(e.GetType()), e.GetCall().GetFunction(), e.GetCall().GetArgs()
	if value, ok := jobgraph.LiteralValue(e); ok {
		return cell{value, t}, nil
	}
	if name == "" {
		return cell{row[e.GetColumn()], t}, nil
	}
	var args []cell
	for i := 0; i < len(list); i++ {
		arg, err := reference(list[i], row)
		last := i == len(list)-1
		switch {
		case err != nil, name == "COALESCE" && (last || !arg.Null), (name == "CASE" || name == "SWITCH") && last,
			name == "AND" && arg.is(false), name == "OR" && arg.is(true):
			return cell{arg.Value, t}, err
		case name == "CASE" && arg.is(true), name == "SWITCH" && i > 0 && compareCells("=", args[0], arg).is(true):
			return reference(list[i+1], row)
		case name == "CASE", name == "SWITCH" && i > 0:
			i++
		}
		args = append(args, arg)
	}
	return apply(name, t, args)
}

func apply(name string, t types.Type, args []cell) (cell, error) {
	a, b, none := args[0], args[len(args)-1], cell{types.Value{Null: true}, t}
	switch name {
	case "AND", "OR":
		return connect(name == "OR", args...), nil
	case "=", "<>", "<", "<=", ">", ">=":
		return compareCells(name, a, b), nil
	case "IS DISTINCT FROM":
		return truth(a.Null != b.Null || compareCells("<>", a, b).is(true)), nil
	case "BETWEEN":
		return connect(false, compareCells(">=", a, args[1]), compareCells("<=", a, b)), nil
	case "IN":
		result := truth(false)
		for _, candidate := range args[1:] {
			result = connect(true, result, compareCells("=", a, candidate))
		}
		return result, nil
	case "IS NULL":
		return truth(a.Null), nil
	case "IS NOT TRUE":
		return truth(!a.is(true)), nil
	case "NULLIF":
		a.Null = a.Null || compareCells("=", a, b).is(true)
		return a, nil
	}
	if slices.ContainsFunc(args, func(c cell) bool { return c.Null }) {
		return none, nil
	}
	x, y := a.exact(), b.exact()
	switch name {
	case "NOT":
		return truth(a.is(false)), nil
	case "||":
		return cell{types.Value{Text: a.Text + b.Text}, t}, nil
	case "+":
		x.Add(x, y)
	case "-":
		x.Sub(x, y)
	case "*":
		x.Mul(x, y)
	case "CHECKED PRODUCT":
		result, err := fromExact(x.Mul(x, y), t)
		if err == nil && result.exact().Cmp(x) != 0 {
			err = errRow
		}
		return result, err
	case "CHECKED QUOTIENT":
		result, err := apply("/", t, args)
		if err == nil && result.Decimal.FitsPrecision(3) && result.exact().Cmp(x.Quo(x, y)) != 0 {
			err = errRow
		}
		return result, err
	case "/", "%":
		if y.Sign() == 0 {
			return none, errRow
		}
		quotient := new(big.Rat).Quo(x, y)
		if name == "/" {
			return fromExact(quotient, t)
		}
		x.Sub(x, y.Mul(y, new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))))
	}
	result, err := fromExact(x, t)
	if err != nil && name == "TRY_CAST" {
		return none, nil
	}
	return result, err
}
