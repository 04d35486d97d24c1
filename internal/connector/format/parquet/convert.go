package parquet

import (
	"fmt"
	"math"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func isExact(k types.Kind) bool { return k.IsInteger() || k == types.Decimal }

func isTimestamp(k types.Kind) bool { return k == types.Timestamp || k == types.TimestampLTZ }

// digits returns the precision of the DECIMAL that holds every value of an exact type.
func digits(t types.Type) int {
	if t.Kind == types.Decimal {
		return int(t.Precision)
	}
	return [...]int{3, 5, 10, 19}[t.Kind-types.TinyInt]
}

// holds reports whether every value of a stored type is one of a declared type, with the same bits.
func holds(declared, stored types.Type, zone *time.Location) bool {
	switch to, from := declared.Kind, stored.Kind; {
	case to.IsInteger() && from.IsInteger(), to.IsFloat() && from.IsFloat():
		return to >= from
	case to == types.Decimal && isExact(from):
		return declared.Scale == stored.Scale && digits(declared) >= digits(stored)
	case to.IsText() && from.IsText():
		return true
	case to == from, isTimestamp(to) && isTimestamp(from) && zone == time.UTC:
		return declared.Precision >= stored.Precision && declared.HasNanos() == stored.HasNanos()
	default:
		return false
	}
}

// convertible reports whether a conversion can try the values of a stored type.
func convertible(declared, stored types.Type) bool {
	to, from := declared.Kind, stored.Kind
	return to.IsNumeric() && from.IsNumeric() || isTimestamp(to) && (isTimestamp(from) || from == types.Date) ||
		to == types.Time && from == types.Time || to == types.String && !from.IsNested()
}

// conversion turns the values of a leaf into those of a declared type.
type conversion struct {
	field    *field
	declared types.Type
	// zone is where an instant and the reading of a clock stand for each other.
	zone *time.Location
	// stored takes the values as the file has them.
	stored *vector.Vector
	text   []byte
}

// apply makes dst the selected rows of stored, and fails on a value that would change.
func (c *conversion) apply(dst *vector.Vector, sel []int32) error {
	src := c.stored
	dst.Reset(src.Len())
	dst.AddNulls(src)
	clear(dst.Spans)
	if c.dropNanos(dst) {
		return nil
	}
	if sel == nil {
		sel = vector.Sequence(src.Len())
	}
	for _, row := range sel {
		switch i := int(row); {
		case src.IsNull(i):
		case c.declared.Kind == types.String:
			dst.SetBytes(i, c.spell(i))
		case c.declared.Kind.HasClock() && c.convertTime(dst, i), c.declared.Kind.IsNumeric() && convertNumber(dst, src, i):
		default:
			return fmt.Errorf("the %s %s cannot be read as %s without loss; declare the column as %[1]s", src.Type, c.spell(i), dst.Type)
		}
	}
	return nil
}

// dropNanos is the quick way for the common column that is declared coarser than its file's nanoseconds, which are all zero.
func (c *conversion) dropNanos(dst *vector.Vector) bool {
	if !c.stored.Type.HasNanos() || c.stored.Wide || !c.declared.Kind.HasClock() || c.declared.HasNanos() || c.shift() != 0 {
		return false
	}
	step, lost := int64(math.Pow10(types.NanoPrecision-int(c.declared.Precision))), int64(0)
	for i, nanos := range c.stored.Ints {
		dst.Ints[i], lost = nanos/lexical.NanosPerMicro, lost|nanos%step
	}
	return lost == 0
}

func (c *conversion) spell(i int) []byte {
	if c.field.infinity != 0 && c.stored.Ints[i] == infinite {
		return append(c.text[:0], "infinity"...)
	}
	if c.field.infinity != 0 && c.stored.Ints[i] == -infinite {
		return append(c.text[:0], "-infinity"...)
	}
	c.text = lexical.AppendIn(c.text[:0], c.stored, i, c.zone)
	return c.text
}

// shift returns how often the zone's offset is added to a value: once, not at all, or -1 times.
func (c *conversion) shift() int64 {
	switch from, to := c.field.Type.Kind, c.declared.Kind; {
	case c.zone == time.UTC || (from == types.TimestampLTZ) == (to == types.TimestampLTZ):
		return 0
	case from == types.TimestampLTZ:
		return 1
	default:
		return -1
	}
}

func (c *conversion) convertTime(dst *vector.Vector, i int) bool {
	m := lexical.MomentAt(c.stored, i)
	if c.field.Type.Kind == types.Date {
		m.Micros *= lexical.MicrosPerDay
	}
	switch c.shift() {
	case 1:
		m = m.ToLocal(c.zone)
	case -1:
		m = m.ToInstant(c.zone)
	}
	m.Store(dst, i)
	return m.Truncate(int(c.declared.Precision)) == m
}

// bounds turns the bounds of stored values into those of converted ones. Only times keep their range.
func (c *conversion) bounds(b format.Bounds) format.Bounds {
	if b.HasRange = b.HasRange && c.declared.Kind.HasClock(); b.HasRange {
		low, _ := c.around(b.Min)
		_, high := c.around(b.Max)
		b.Min, b.Max = low.Value(c.declared), high.Value(c.declared)
		// Value cuts a time to the declared precision. A finer value must be read, and so fail the query.
		if high != high.Truncate(int(c.declared.Precision)) {
			b.Max = lexical.Moment{Micros: high.Micros + int64(math.Pow10(max(types.MicroPrecision-int(c.declared.Precision), 0)))}.Value(c.declared)
		}
	}
	return b
}

// around returns the least and the most that a stored time becomes under the offsets that the zone has in the days around
// it. A later value may become an earlier one when the clocks are put back.
func (c *conversion) around(value types.Value) (least, most lexical.Moment) {
	m := lexical.Moment{Micros: value.Int}
	if c.field.Type.HasNanos() {
		m = lexical.MomentOf(value.Decimal)
	} else if c.field.Type.Kind == types.Date {
		m.Micros *= lexical.MicrosPerDay
	}
	least, most = lexical.Moment{Micros: math.MaxInt64, Nanos: m.Nanos}, lexical.Moment{Micros: math.MinInt64, Nanos: m.Nanos}
	for days := int64(-2); days <= 2; days++ {
		at := m.Micros + days*lexical.MicrosPerDay
		shifted := m.Micros + c.shift()*(lexical.ToLocal(at, c.zone)-at)
		least.Micros, most.Micros = min(least.Micros, shifted), max(most.Micros, shifted)
	}
	return least, most
}

func (c *conversion) release() {
	if c != nil {
		c.stored.Release()
	}
}

func convertNumber(dst, src *vector.Vector, i int) bool {
	switch from := src.Type.Kind; {
	case from.IsFloat() && dst.Type.Kind.IsFloat():
		dst.Floats[i] = src.Floats[i]
		return float64(float32(src.Floats[i])) == src.Floats[i] || math.IsNaN(src.Floats[i])
	case from.IsFloat():
		scale := int(dst.Type.Scale)
		x, ok := fromFloat(src.Floats[i], from, scale)
		return ok && toFloat(x, scale, from) == src.Floats[i] && setExact(dst, i, x)
	case dst.Type.Kind.IsFloat():
		x, scale := src.Decimal(i), int(src.Type.Scale)
		dst.Floats[i] = toFloat(x, scale, dst.Type.Kind)
		back, ok := fromFloat(dst.Floats[i], dst.Type.Kind, scale)
		return ok && back == x
	default:
		from, to := int(src.Type.Scale), int(dst.Type.Scale)
		x, ok := decimal.Rescale(src.Decimal(i), from, to)
		return ok && (to >= from || decimal.Compare(x, to, src.Decimal(i), from) == 0) && setExact(dst, i, x)
	}
}

func toFloat(x decimal.Int128, scale int, kind types.Kind) float64 {
	if kind == types.Float {
		return float64(decimal.ToFloat32(x, scale))
	}
	return decimal.ToFloat64(x, scale)
}

func fromFloat(f float64, kind types.Kind, scale int) (decimal.Int128, bool) {
	if kind == types.Float {
		return decimal.FromFloat32(float32(f), scale)
	}
	return decimal.FromFloat64(f, scale)
}

func setExact(dst *vector.Vector, i int, x decimal.Int128) bool {
	if dst.Type.Kind == types.Decimal {
		dst.SetDecimal(i, x)
		return x.FitsPrecision(int(dst.Type.Precision))
	}
	least, greatest := dst.Type.Kind.IntegerRange()
	dst.Ints[i] = x.Int64()
	return x.Fits64() && x.Int64() >= least && x.Int64() <= greatest
}
