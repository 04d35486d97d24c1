package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// intervalParts returns the literals that add up to an interval: its months, its microseconds, or both.
func (b *binder) intervalParts(i *syntax.Interval) (parts []*plan.Expr) {
	if i.YearMonth || i.Months != 0 {
		parts = append(parts, plan.Literal(types.Value{Int: i.Months}, types.Of(types.IntervalMonths)))
	}
	if len(parts) == 0 || i.Micros != 0 {
		micros := plan.Literal(types.Value{Int: i.Micros}, types.Of(types.IntervalMicros))
		if !i.Clock && i.Micros%lexical.MicrosPerDay == 0 {
			b.written.note(micros, writtenForm{inDays: true})
		}
		parts = append(parts, micros)
	}
	return parts
}

// leavesMidnight reports whether a DATE that e moves needs a time of day. That depends on how an interval is written and not on
// its value, so that a parameter or a column cannot change the type of a result.
func (b *binder) leavesMidnight(e *plan.Expr) bool {
	switch e.Function {
	case "*", "+", "-":
		if e.Type.Kind == types.IntervalMicros {
			return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool {
				return !arg.Type.Kind.IsInteger() && (arg.Type.Kind != types.IntervalMicros || b.leavesMidnight(arg))
			})
		}
	}
	return e.Type.Kind == types.IntervalMicros && !b.written[e].inDays
}
