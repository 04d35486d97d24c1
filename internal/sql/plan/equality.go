package plan

import (
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
)

// Equality is a condition in the form of a hash join's key. Its two sides have the same values.
type Equality struct {
	Condition   *Expr
	Left, Right *Expr
	NullsEqual  bool
}

// EqualityBetween reports whether e equates an expression over the left columns with one over the right.
func (e *Expr) EqualityBetween(left, right ColumnSet) (Equality, bool) {
	if e.Function != "=" && e.Function != "IS NOT DISTINCT FROM" || e.Volatile() {
		return Equality{}, false
	}
	eq := Equality{Condition: e, Left: e.Args[0], Right: e.Args[1], NullsEqual: e.Function != "="}
	a, b := eq.Left.Columns(), eq.Right.Columns()
	if !a.SubsetOf(left) {
		eq.Left, eq.Right, a, b = eq.Right, eq.Left, b, a
	}
	if a.Empty() || b.Empty() || !a.SubsetOf(left) || !b.SubsetOf(right) || eq.Left.Type.Kind.IsNested() {
		return Equality{}, false
	}
	if eq.Left.Type.SameValues(eq.Right.Type) {
		return eq, true
	}
	common, err := function.CommonType(eq.Left.Type, eq.Right.Type)
	if err != nil || eq.NullsEqual && (!alwaysFits(eq.Left.Type, common) || !alwaysFits(eq.Right.Type, common)) {
		return Equality{}, false
	}
	eq.Left, eq.Right = asKey(eq.Left, common), asKey(eq.Right, common)
	return eq, true
}

func asKey(e *Expr, t types.Type) *Expr {
	switch {
	case e.Type.SameValues(t):
		return e
	case alwaysFits(e.Type, t):
		return Call("CAST", t, e.Pos, e)
	default:
		// A decimal too large for the other side's scale equals nothing there, and neither does NULL.
		return Call("TRY_CAST", t, e.Pos, e)
	}
}

// EquatedWith returns the other column if e is an equality of the given column and one of the same values, or else 0.
func (e *Expr) EquatedWith(id ColumnID) ColumnID {
	if e.Function != "=" && e.Function != "IS NOT DISTINCT FROM" || !e.Args[0].Type.SameValues(e.Args[1].Type) {
		return 0
	}
	switch id {
	case e.Args[0].Column:
		return e.Args[1].Column
	case e.Args[1].Column:
		return e.Args[0].Column
	default:
		return 0
	}
}

// ComparedColumn returns the one column that e compares with literals, once or more, or 0 if e does anything else.
func (e *Expr) ComparedColumn() ColumnID {
	switch e.Function {
	case "=", "<>", "<", "<=", ">", ">=":
		if e.Args[0].IsLiteral() {
			return e.Args[1].Column
		}
	case "AND", "OR":
		id := e.Args[0].ComparedColumn()
		for _, term := range e.Args[1:] {
			if id == 0 || term.ComparedColumn() != id {
				return 0
			}
		}
		return id
	case "IN", "BETWEEN":
	default:
		return 0
	}
	for _, arg := range e.Args[1:] {
		if !arg.IsLiteral() {
			return 0
		}
	}
	return e.Args[0].Column
}
