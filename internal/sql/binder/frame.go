package binder

import (
	"math"
	"strconv"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Offsets are cut down to these, which reach from any date to beyond any other.
const (
	farMicros = 1e18
	farMonths = 10_001 * 12
)

// frameBound is one end of a frame. The zero value is the partition's end.
type frameBound struct {
	kind plan.BoundKind
	// offset is a literal that is not negative, in the kinds that have one.
	offset    *plan.Expr
	preceding bool
}

func (f frameBound) identity() *plan.Expr {
	kind := plan.Literal(types.Value{Int: int64(f.kind)}, types.Of(types.Int))
	if f.offset == nil {
		return kind
	}
	return plan.Predicate("bound", syntax.Pos{}, kind, f.offset, plan.Bool(f.preceding))
}

// frame binds the frame of a window with that order. Without one, it ends at the last row that ties with the current one.
func (x *exprBinder) frame(frame *syntax.Frame, order []orderKey) (start, end frameBound, err error) {
	if frame == nil {
		if len(order) > 0 {
			end.kind = plan.PeersBound
		}
		return start, end, nil
	}
	if start, err = x.frameBound(frame, frame.Start, order); err == nil {
		end, err = x.frameBound(frame, frame.End, order)
	}
	return start, end, err
}

func (x *exprBinder) frameBound(frame *syntax.Frame, written syntax.FrameBound, order []orderKey) (frameBound, error) {
	switch {
	case written.Kind == syntax.UnboundedPreceding || written.Kind == syntax.UnboundedFollowing:
		return frameBound{}, nil
	case written.Kind == syntax.CurrentRow && frame.Range:
		return frameBound{kind: plan.PeersBound}, nil
	case written.Kind == syntax.CurrentRow:
		return frameBound{kind: plan.RowsBound, offset: bigint(0)}, nil
	}
	inner := *x
	inner.clause, inner.grouping = "the offset of a frame", nil
	offset, err := inner.expr(written.Offset)
	if err != nil {
		return frameBound{}, err
	}
	offset = x.plan.Fold(offset)
	if v := offset.Value; !offset.IsLiteral() || v.Null || v.Int < 0 || v.Decimal.Hi < 0 || !(v.Float >= 0) || math.IsInf(v.Float, 0) {
		return frameBound{}, errorAt(written.Offset, "the offset of a frame must be a finite constant that is neither negative nor NULL")
	}
	bound := frameBound{kind: plan.RowsBound, offset: offset, preceding: written.Kind == syntax.Preceding}
	switch {
	case !frame.Range && !offset.Type.Kind.IsInteger():
		err = errorAt(written.Offset, "the offset of a ROWS frame must be an integer, not %s", offset.Type)
	case !frame.Range:
	case len(order) != 1:
		err = errorAt(written.Offset, "a RANGE frame with an offset needs exactly one ORDER BY key")
	default:
		bound.kind = plan.ValueBound
		bound.offset, err = rangeOffset(order[0].expr.Type, offset, written.Offset)
	}
	return bound, err
}

// rangeOffset checks that an offset suits the order key, and makes it exact for an exact key.
func rangeOffset(key types.Type, offset *plan.Expr, at syntax.Node) (*plan.Expr, error) {
	dated := key.Kind == types.Date || key.Kind == types.Timestamp || key.Kind == types.TimestampLTZ
	switch kind := offset.Type.Kind; {
	case key.Kind.IsNumeric() && !key.Kind.IsFloat() && kind.IsFloat():
		digits := strconv.FormatFloat(offset.Value.Float, 'f', -1, 64)
		if t := decimalType(digits); t.Kind == types.Decimal {
			return parsed(&syntax.Literal{Pos: at.Position(), Text: digits}, t)
		}
		return nil, errorAt(at, "a RANGE over %s needs an offset of at most %d digits", key, decimal.MaxPrecision)
	case key.Kind.IsNumeric() && kind.IsNumeric(),
		kind == types.IntervalMicros && (dated || key.Kind == types.Time || key.Kind == kind),
		kind == types.IntervalMonths && (dated || key.Kind == kind):
		return offset, nil
	default:
		return nil, errorAt(at, "a RANGE over %s cannot have an offset of type %s", key, offset.Type)
	}
}

// placeFrame gives the only call of n its frame. For a RANGE with offsets, it orders n by
// a form of the key that has room for the bounds, and adds that and the bounds to columns.
func (b *binder) placeFrame(n *plan.Window, c windowCall, operands, columns *projection) error {
	var ruler ruler
	if c.start.kind == plan.ValueBound || c.end.kind == plan.ValueBound {
		key := c.orderBy[0]
		ruler = newRuler(b, b.plan.Ref(operands.column(key.expr, "")), c)
		n.OrderBy = []plan.SortKey{{Column: columns.column(ruler.place(ruler.key), ""), Descending: key.Desc, NullsLast: key.nullsLast()}}
	}
	place := func(f frameBound) plan.FrameBound {
		bound := plan.FrameBound{Kind: f.kind}
		switch f.kind {
		case plan.RowsBound:
			if bound.Rows = f.offset.Value.Int; f.preceding {
				bound.Rows = -bound.Rows
			}
		case plan.ValueBound:
			bound.Value = columns.column(ruler.moved(f.offset, f.preceding != c.orderBy[0].Desc), "")
		}
		return bound
	}
	n.Calls[0].Start, n.Calls[0].End = place(c.start), place(c.end)
	return ruler.err
}

// ruler measures an order key in a type in which adding an offset neither rounds nor, short of 38 digits, overflows.
// Dates and times are measured as intervals since their zero, or as numbers if they have nanoseconds.
type ruler struct {
	*binder
	key  *plan.Expr
	unit types.Type
	pos  syntax.Pos
	// err is the first error of apply.
	err error
}

func newRuler(b *binder, key *plan.Expr, c windowCall) ruler {
	r := ruler{binder: b, key: key, pos: c.pos, unit: types.Of(types.IntervalMicros)}
	switch kind := key.Type.Kind; {
	case kind.IsFloat():
		r.unit = types.Of(types.Double)
	case kind.IsNumeric():
		scale, small := key.Type.Scale, kind.IsInteger() && kind != types.BigInt
		for _, f := range [...]frameBound{c.start, c.end} {
			if f.offset != nil {
				scale = max(scale, f.offset.Type.Scale)
				small = small && f.offset.Type.Kind.IsInteger() && f.offset.Value.Int <= math.MaxInt64/2
			}
		}
		if r.unit = types.DecimalOf(decimal.MaxPrecision, int(scale)); small {
			r.unit = types.Of(types.BigInt)
		}
	case kind == types.IntervalMonths:
		r.unit = key.Type
	case key.Type.HasNanos():
		r.unit = types.DecimalOf(decimal.MaxPrecision, 0)
	}
	return r
}

func (r *ruler) call(name string, args ...*plan.Expr) *plan.Expr {
	e, err := r.apply(name, r.pos, args...)
	if err != nil && r.err == nil {
		r.err = err
	}
	if err != nil {
		return plan.Null(r.unit)
	}
	return e
}

// place returns where a value of the key's type lies on the ruler.
func (r *ruler) place(e *plan.Expr) *plan.Expr {
	if e.Type.Kind == types.Date {
		e = r.coerce(e, types.Of(types.Timestamp), r.pos)
	}
	switch {
	case e.Type.HasNanos():
		return r.nanosOf(e)
	case e.Type.Kind.HasClock():
		return r.call("-", e, plan.Literal(types.Value{}, e.Type))
	}
	return r.coerce(e, r.unit, r.pos)
}

// nanosOf counts the nanoseconds of a time since its zero, of which there may be too many for a BIGINT.
func (r *ruler) nanosOf(e *plan.Expr) *plan.Expr {
	unit := func(name string) *plan.Expr { return text(name, types.String, len(name)) }
	coarse := r.coerce(e, types.Of(e.Type.Kind), r.pos)
	micros := r.call("TIMESTAMPDIFF", unit("MICROSECOND"), plan.Literal(types.Value{}, coarse.Type), coarse)
	whole := r.call("*", r.coerce(micros, r.unit, r.pos), bigint(lexical.NanosPerMicro))
	return r.call("+", whole, r.call("TIMESTAMPDIFF", unit("NANOSECOND"), coarse, e))
}

// moved returns where the key lies once the offset is added to it or taken from it.
func (r *ruler) moved(offset *plan.Expr, back bool) *plan.Expr {
	op := "+"
	if back {
		op = "-"
	}
	switch offset.Type.Kind {
	case r.key.Type.Kind:
	case types.IntervalMonths:
		return r.movedByMonths(op, min(offset.Value.Int, farMonths))
	case types.IntervalMicros:
		offset = r.micros(min(offset.Value.Int, farMicros))
	}
	return plan.Call(op, r.unit, r.pos, r.place(r.key), r.coerce(offset, r.unit, r.pos))
}

func (r *ruler) micros(n int64) *plan.Expr {
	if r.key.Type.HasNanos() {
		return plan.Literal(types.Value{Decimal: lexical.Moment{Micros: n}.TotalNanos()}, r.unit)
	}
	return plan.Literal(types.Value{Int: n}, r.unit)
}

// movedByMonths lets the calendar move the key, unless that would take it off the calendar.
func (r *ruler) movedByMonths(op string, months int64) *plan.Expr {
	comparison, limit, far := ">=", lexical.AddMonths(lexical.MaxDate+1, -months), int64(farMicros)
	if op == "-" {
		comparison, limit, far = "<", lexical.AddMonths(lexical.MinDate, months), -farMicros
	}
	leaves := r.call(comparison, r.place(r.key), r.micros(limit*lexical.MicrosPerDay))
	moved := r.call(op, r.key, plan.Literal(types.Value{Int: months}, types.Of(types.IntervalMonths)))
	return r.call("CASE", leaves, r.micros(far), r.place(moved))
}
