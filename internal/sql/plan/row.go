package plan

import "github.com/flottdb/flott/internal/sql/syntax"

// CompareRows compares two rows whose fields have, pair by pair, the types that a comparison takes.
// An ordering is decided by the first pair that differs, and reads each earlier pair twice.
func CompareRows(op string, pos syntax.Pos, left, right []*Expr) *Expr {
	pair := func(op string, i int) *Expr { return Predicate(op, pos, left[i], right[i]) }
	last := len(left) - 1
	if last == 0 {
		return pair(op, 0)
	}
	connective := "AND"
	switch op {
	case "<", "<=", ">", ">=":
		result := pair(op, last)
		for i := last - 1; i >= 0; i-- {
			result = Predicate("OR", pos, pair(op[:1], i), Predicate("AND", pos, pair("=", i), result))
		}
		return result
	case "<>", "IS DISTINCT FROM":
		connective = "OR"
	}
	pairs := make([]*Expr, len(left))
	for i := range pairs {
		pairs[i] = pair(op, i)
	}
	return Predicate(connective, pos, pairs...)
}
