package lexical

import (
	"math/bits"
	"time"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// NanosPerMicro is the step between the two units that times are counted in.
const NanosPerMicro = 1000

// Moment is a value of a TIME, TIMESTAMP or TIMESTAMP_LTZ of any precision.
// So that one kernel serves dates too, MomentAt and Store pass the days of a DATE through Micros.
type Moment struct {
	Micros int64
	// Nanos, from 0 to 999, come on top of Micros.
	Nanos int64
}

// MomentOf splits a count of nanoseconds.
func MomentOf(nanos decimal.Int128) Moment {
	if nanos.Fits64() {
		n := nanos.Int64()
		return Moment{Micros: FloorDiv(n, NanosPerMicro), Nanos: FloorMod(n, NanosPerMicro)}
	}
	// Dividing the high word's floor remainder on gives the floor of the whole, in two's complement.
	micros, rest := bits.Div64(uint64(FloorMod(nanos.Hi, NanosPerMicro)), nanos.Lo, NanosPerMicro)
	return Moment{Micros: int64(micros), Nanos: int64(rest)}
}

// MomentAt returns a row of a vector of times or timestamps.
func MomentAt(v *vector.Vector, row int) Moment {
	if v.Type.HasNanos() {
		return MomentOf(v.Decimal(row))
	}
	return Moment{Micros: v.Ints[row]}
}

// MomentOfValue returns a time or timestamp of type t.
func MomentOfValue(v types.Value, t types.Type) Moment {
	if t.HasNanos() {
		return MomentOf(v.Decimal)
	}
	return Moment{Micros: v.Int}
}

// Time returns the timestamp m, in UTC.
func (m Moment) Time() time.Time { return time.UnixMicro(m.Micros).Add(time.Duration(m.Nanos)).UTC() }

// TotalNanos is the inverse of MomentOf.
func (m Moment) TotalNanos() decimal.Int128 {
	return decimal.Mul64(m.Micros, NanosPerMicro).Add(decimal.From64(m.Nanos))
}

// Before reports whether m is earlier than n.
func (m Moment) Before(n Moment) bool {
	return m.Micros < n.Micros || m.Micros == n.Micros && m.Nanos < n.Nanos
}

// Truncate drops the fraction digits that lie past a precision.
func (m Moment) Truncate(precision int) Moment {
	if precision <= types.MicroPrecision {
		return Moment{Micros: Truncate(m.Micros, precision)}
	}
	m.Nanos -= m.Nanos % fractionUnits[precision-3]
	return m
}

// Store writes m, cut to the vector's precision, to a row of a vector that lies in its own storage.
func (m Moment) Store(v *vector.Vector, row int) {
	switch t := &v.Type; {
	case t.Kind == types.Date:
		v.Ints[row] = m.Micros
	case t.Precision > types.MicroPrecision:
		v.SetDecimal(row, m.Truncate(int(t.Precision)).TotalNanos())
	default:
		v.Ints[row] = Truncate(m.Micros, int(t.Precision))
	}
}

// Value returns m, cut to the precision of t, as a value of that type.
func (m Moment) Value(t types.Type) types.Value {
	if m = m.Truncate(int(t.Precision)); t.HasNanos() {
		return types.Value{Decimal: m.TotalNanos()}
	}
	return types.Value{Int: m.Micros}
}

// ToLocal returns what the clocks of a zone show at the instant m.
func (m Moment) ToLocal(zone *time.Location) Moment {
	return Moment{Micros: ToLocal(m.Micros, zone), Nanos: m.Nanos}
}

// ToInstant is the inverse of ToLocal.
func (m Moment) ToInstant(zone *time.Location) Moment {
	return Moment{Micros: ToInstant(m.Micros, zone), Nanos: m.Nanos}
}

// AppendTime writes 01:02:03, and a fraction without its trailing zeros.
func (m Moment) AppendTime(dst []byte) []byte {
	if m.Nanos == 0 {
		return AppendTime(dst, m.Micros)
	}
	micros := FloorMod(m.Micros, MicrosPerSecond)
	dst = append(AppendTime(dst, m.Micros-micros), '.')
	for fraction, unit := micros*NanosPerMicro+m.Nanos, int64(1e8); fraction > 0; unit /= 10 {
		dst, fraction = append(dst, byte('0'+fraction/unit)), fraction%unit
	}
	return dst
}

// AppendTimestamp writes 2024-02-29 01:02:03.12.
func (m Moment) AppendTimestamp(dst []byte) []byte {
	return m.AppendTime(append(AppendDate(dst, FloorDiv(m.Micros, MicrosPerDay)), ' '))
}
