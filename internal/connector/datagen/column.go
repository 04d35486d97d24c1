package datagen

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// maxValueBytes bounds one value, with all that is nested in it.
	maxValueBytes = 1 << 20
	// The times made up lie in the years 2000 to 2029, unless options say otherwise.
	firstDay, lastDay = 10957, 21914
)

// column generates the values of a column, or of a part of a nested one.
type column struct {
	kind     types.Kind
	seed     uint64
	nullRate float64
	sequence bool
	// A whole number lies from least to least+span, and is then multiplied by unit.
	least int64
	span  uint64
	unit  int64
	// A float lies from low to high.
	low, high float64
	// length is that of text, an ARRAY or a MAP, or the greatest if it varies.
	length int64
	varies bool
	parts  []*column
}

func (s *settings) column(name string, t types.Type) *column {
	c := &column{kind: t.Kind, seed: xxh3.HashString(name), unit: 1, sequence: s.choice(name+".kind", "random", "sequence")}
	if c.sequence {
		s.sequence(c, name, t)
		return c
	}
	c.nullRate = s.float(name+".null-rate", 0, 0, 1)
	switch {
	case t.Kind.IsFloat():
		c.low = s.float(name+".min", 0, -math.MaxFloat32, math.MaxFloat32)
		c.high = s.float(name+".max", c.low+1, c.low, math.MaxFloat32)
	case t.Kind.IsText():
		c.length, c.varies = s.integer(name+".length", min(100, limitOf(t)), 1, limitOf(t)), s.choice(name+".var-len", "false", "true") && !t.Padded
		if t.Padded {
			c.length = limitOf(t)
		}
	case t.Kind.IsNested():
		s.nested(c, name, t)
	case t.Kind == types.Boolean:
		c.span = 1
	default:
		s.bounds(c, name, t)
	}
	if c.bytes() > maxValueBytes {
		s.fail(name+".length", "a value would take over %d MiB", maxValueBytes>>20)
		c.length, c.parts = 1, nil
	}
	return c
}

func limitOf(t types.Type) int64 {
	if t.Precision == 0 {
		return maxValueBytes
	}
	return int64(t.Precision)
}

// wholeRange returns the range of a type that is held as a whole number, as far as 64 bits go.
func wholeRange(t types.Type) (least, greatest int64) {
	switch t.Kind {
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt:
		return t.Kind.IntegerRange()
	case types.Decimal:
		greatest = decimal.Pow10(min(int(t.Precision), 18)).Int64() - 1
		return -greatest, greatest
	case types.Date:
		return firstDay, lastDay
	case types.Timestamp, types.TimestampLTZ:
		return firstDay * lexical.MicrosPerDay, (lastDay+1)*lexical.MicrosPerDay - 1
	case types.IntervalMonths:
		return 0, 120
	default:
		return 0, lexical.MicrosPerDay - 1
	}
}

func (s *settings) bounds(c *column, name string, t types.Type) {
	bound := func(option string, fallback int64) int64 {
		text, ok := s.get(option)
		if !ok {
			return fallback
		}
		value, err := lexical.Parse(text, t)
		if err != nil {
			s.fail(option, "%v", err)
		} else if t.HasNanos() {
			return lexical.MomentOf(value.Decimal).Micros
		} else if !value.Decimal.Fits64() {
			s.fail(option, "a bound can have 18 digits")
		}
		return value.Int + value.Decimal.Int64()
	}
	least, greatest := wholeRange(t)
	if least, greatest = bound(name+".min", least), bound(name+".max", greatest); least > greatest {
		s.fail(name+".max", "it is below the minimum")
	}
	if t.Kind.HasClock() {
		c.unit = decimal.Pow10(max(types.MicroPrecision-int(t.Precision), 0)).Int64()
	}
	c.least = lexical.FloorDiv(least, c.unit)
	c.span = uint64(lexical.FloorDiv(greatest, c.unit) - c.least)
}

func (s *settings) sequence(c *column, name string, t types.Type) {
	least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
	switch {
	case t.Kind == types.Decimal && t.Scale <= 18:
		c.unit = decimal.Pow10(int(t.Scale)).Int64()
		_, greatest = wholeRange(t)
		least, greatest = -greatest/c.unit, greatest/c.unit
	case t.Kind.IsInteger():
		least, greatest = wholeRange(t)
	case !t.Kind.IsFloat() && !t.Equal(types.Of(types.String)):
		s.fail(name+".kind", "a %s cannot be a sequence", t)
	}
	for _, option := range []string{name + ".start", name + ".end"} {
		if _, ok := s.options[option]; !ok {
			s.fail(option, "a sequence needs it")
		}
	}
	c.least = s.integer(name+".start", 0, least, greatest)
	c.span = uint64(s.integer(name+".end", c.least, c.least, greatest) - c.least)
}

func (s *settings) nested(c *column, name string, t types.Type) {
	if c.length = 1; t.Kind != types.Row {
		c.length = s.integer(name+".length", 3, 0, maxValueBytes)
	}
	for i, field := range t.Fields() {
		part := map[types.Kind][2]string{types.Array: {"element"}, types.Map: {"key", "value"}}[t.Kind][i&1]
		if t.Kind == types.Row {
			part = field.Name
		}
		c.parts = append(c.parts, s.column(name+"."+part, field.Type))
		if c.parts[i].sequence {
			s.fail(name+"."+part+".kind", "only a column can be a sequence")
		}
	}
	if t.Kind == types.Map && (t.Fields()[0].Type.Kind.IsNested() || c.parts[0].nullRate > 0) {
		s.fail(name+".key.null-rate", "the keys of a MAP cannot be NULL or nested")
	}
}

// bytes returns the most that a value takes.
func (c *column) bytes() int64 {
	var each int64 = 1
	for _, part := range c.parts {
		each += part.bytes()
	}
	return 8 + c.length*each
}

// draw returns the n-th random number of a row.
func (c *column) draw(row, n uint64) uint64 {
	x := c.seed + row*0x9e3779b97f4a7c15 + n*0xd1342543de82ef95
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (c *column) fraction(row, n uint64) float64 { return float64(c.draw(row, n)>>11) / (1 << 53) }

// upTo returns a random number from 0 to most.
func (c *column) upTo(row, most uint64) uint64 {
	if most == math.MaxUint64 {
		return c.draw(row, 1)
	}
	n, _ := bits.Mul64(c.draw(row, 1), most+1)
	return n
}

func (c *column) whole(row uint64) int64 {
	if !c.sequence {
		row = c.upTo(row, c.span)
	}
	return (c.least + int64(row)) * c.unit
}

// fill makes v the values of n rows, from the first on.
func (c *column) fill(v *vector.Vector, first uint64, n int) {
	v.Reset(n)
	for p, part := range c.parts {
		part.fill(v.Children[p], first*uint64(c.length), n*int(c.length))
	}
	for i := range n {
		row := first + uint64(i)
		switch v.Layout() {
		case vector.LayoutInts, vector.LayoutWides:
			if v.Type.HasNanos() {
				lexical.Moment{Micros: c.whole(row)}.Store(v, i)
			} else {
				v.Ints[i] = c.whole(row)
			}
		case vector.LayoutFloats:
			v.Floats[i] = c.float(row)
		case vector.LayoutSpans:
			c.text(v, i, row)
		case vector.LayoutLists:
			v.Spans[i] = c.list(v, i)
		default:
		}
		if c.nullRate > 0 && c.fraction(row, 0) < c.nullRate {
			v.SetNull(i)
		}
	}
}

func (c *column) float(row uint64) float64 {
	x := c.low + (c.high-c.low)*c.fraction(row, 1)
	if c.sequence {
		x = float64(c.whole(row))
	}
	if c.kind == types.Float {
		return float64(float32(x))
	}
	return x
}

func (c *column) text(v *vector.Vector, i int, row uint64) {
	if c.sequence {
		var digits [20]byte
		v.SetBytes(i, strconv.AppendInt(digits[:0], c.whole(row), 10))
		return
	}
	length := uint64(c.length)
	if c.varies {
		length = 1 + c.upTo(row, length-1)
	}
	start := v.GrowData(int(length))
	v.Spans[i] = vector.Span{Off: uint32(start), Len: uint32(length)}
	var random uint64
	for at := range length {
		if random >>= 4; at%16 == 0 {
			random = c.draw(row, 2+at)
		}
		v.Data[start+int(at)] = "0123456789abcdef"[random&15]
	}
}

// list returns the elements of row i. A MAP ends before the first key that repeats an earlier one.
func (c *column) list(v *vector.Vector, i int) vector.Span {
	first, keys, length := i*int(c.length), v.Children[0], int(c.length)
	if c.kind == types.Map {
		seen := make(map[types.Value]bool, length)
		for len(seen) < length && !seen[keys.Value(first+len(seen))] {
			seen[keys.Value(first+len(seen))] = true
		}
		length = len(seen)
	}
	return vector.Span{Off: uint32(first), Len: uint32(length)}
}
