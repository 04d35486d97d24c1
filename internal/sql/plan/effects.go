package plan

import (
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// effects are what limits where an expression may be evaluated.
type effects uint8

const (
	volatile effects = 1 << iota
	needsGuards
)

// Volatile reports whether e may give another value each time that it is evaluated.
func (e *Expr) Volatile() bool { return e.effects&volatile != 0 }

// NeedsGuards reports whether e may fail on ordinary values, as a division or the parsing of text does, so that it
// must see no row that the query keeps from it. Arithmetic or concatenation that can only overflow does not count.
func (e *Expr) NeedsGuards() bool { return e.effects&needsGuards != 0 }

func ownEffects(e *Expr) (own effects) {
	if e.user != nil {
		if e.user.GetVolatile() {
			own = volatile
		}
		return own | needsGuards
	}
	mayFail := false
	switch e.Function {
	case "+", "-", "*", "ABS", "ROUND", "TRY_CAST", "||", "CONCAT", "CONCAT_WS", "ARRAY", "ARRAY_JOIN", "SPLIT":
	case function.Pack, function.Unpack, jobgraph.Unnest, jobgraph.UnnestWithOrdinality:
	case "SUBQUERY", "OUTER VALUE":
		// Only the binder has these calls, and they have no effects of their own.
	case "CAST":
		mayFail = !alwaysFits(e.Args[0].Type, e.Type)
	case "/", "%":
		divisor := e.Args[1]
		mayFail = !e.Type.Kind.IsFloat() && (!divisor.IsLiteral() || divisor.Value == types.Value{})
	case "LIKE", "ILIKE":
		mayFail = slices.ContainsFunc(e.Args[1:], func(arg *Expr) bool { return !arg.IsLiteral() })
	default:
		traits := function.Describe(e.Function)
		if mayFail = traits.MayFail; traits.Volatile {
			own = volatile
		}
	}
	if mayFail {
		own |= needsGuards
	}
	return own
}

// alwaysFits reports whether every value of one type can be cast to the other.
func alwaysFits(from, to types.Type) bool {
	switch {
	case from.Kind == types.Null, to.Kind == types.String && from.Kind != types.Bytes:
		return true
	case to.Kind.IsFloat():
		return from.Kind.IsNumeric() && (from.Kind != types.Double || to.Kind == types.Double)
	case to.Kind.IsInteger():
		return from.Kind.IsInteger() && from.Kind <= to.Kind
	case to.Kind == types.Decimal:
		exact := from.Kind.IsInteger() || from.Kind == types.Decimal
		return exact && to.Scale >= from.Scale && function.WholeDigits(to) >= function.WholeDigits(from)
	case to.Kind == types.Date || to.Kind == types.Timestamp:
		return from.Kind == types.Date || from.Kind == types.Timestamp
	case to.Kind == types.Map:
		return function.KeepsBits(from.Fields()[0].Type, to.Fields()[0].Type) && alwaysFits(from.Fields()[1].Type, to.Fields()[1].Type)
	default:
		return from.Kind == to.Kind && slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return alwaysFits(a.Type, b.Type) })
	}
}

// RejectsNulls reports whether e is certainly not TRUE when all the given columns are NULL.
func (e *Expr) RejectsNulls(columns ColumnSet) bool {
	switch e.Function {
	case "AND":
		return slices.ContainsFunc(e.Args, func(term *Expr) bool { return term.RejectsNulls(columns) })
	case "OR":
		return !slices.ContainsFunc(e.Args, func(term *Expr) bool { return !term.RejectsNulls(columns) })
	case "IS NOT NULL", "IS TRUE", "IS FALSE":
		return e.Args[0].nullWith(columns)
	default:
		return e.nullWith(columns)
	}
}

// nullWith reports whether e is certainly NULL when all the given columns are.
func (e *Expr) nullWith(columns ColumnSet) bool {
	switch e.Function {
	case "":
		return e.IsColumn() && columns.Has(e.Column)
	case "CAST", "TRY_CAST", "IN", "BETWEEN":
		return e.Args[0].nullWith(columns)
	default:
		return function.Describe(e.Function).Strict && slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.nullWith(columns) })
	}
}
