package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	uuidBytes     = 16
	uuidTextBytes = 36
	intervalBytes = 12
)

// plain decodes PLAIN values, to which the rarer encodings are first converted.
// It views pages as numbers in place, and so needs a little-endian machine.
type plain struct {
	field *field
	data  []byte
	// at is the position in data, in bits for BOOLEAN and otherwise in bytes.
	at int
	// sound tells that dates and timestamps are known to be ordinary, or that text need not be UTF-8.
	sound bool
}

// read makes v the next n values. Text is borrowed from the page.
func (p *plain) read(v *vector.Vector, n int) error {
	f, start := p.field, p.at
	v.Reset(n)
	if f.physical == spec.ByteArray {
		return p.readByteArrays(v)
	}
	if err := p.skip(n); err != nil {
		return err
	}
	if f.physical == spec.Boolean {
		for i := range v.Ints {
			v.Ints[i] = int64(p.data[(start+i)>>3] >> ((start + i) & 7) & 1)
		}
		return nil
	}
	data := p.data[start:p.at]
	switch f.physical {
	case spec.Int32:
		readInt32s(v.Ints, data, f.unsigned)
		return p.finishInts(v)
	case spec.Int64:
		copy(memory.Cast[byte](v.Ints), data)
		return p.finishInts(v)
	case spec.Int96:
		return f.readInt96s(v, data)
	case spec.Float:
		for i := range v.Floats {
			v.Floats[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case spec.Double:
		copy(memory.Cast[byte](v.Floats), data)
	default:
		return p.readFixed(v, data)
	}
	return nil
}

// skip passes over n values.
func (p *plain) skip(n int) error {
	size := len(p.data)
	switch p.field.physical {
	case spec.Boolean:
		p.at, size = p.at+n, 8*size
	case spec.ByteArray:
		for ; n > 0; n-- {
			if p.at+4 > size {
				return errShortPage
			}
			p.at += 4 + int(binary.LittleEndian.Uint32(p.data[p.at:]))
		}
	default:
		p.at += n * p.field.width
	}
	if p.at > size {
		return errShortPage
	}
	return nil
}

func readInt32s(dst []int64, data []byte, unsigned bool) {
	mask := int64(-1)
	if unsigned {
		mask = math.MaxUint32
	}
	for i, x := range memory.Cast[int32](data)[:len(dst)] {
		dst[i] = int64(x) & mask
	}
}

// finishInts turns stored integers into values of the field's type, and sees that they are within it.
func (p *plain) finishInts(v *vector.Vector) error {
	f := p.field
	switch kind := f.Type.Kind; {
	case kind == types.Decimal && f.unsigned:
		for i := range v.Len() {
			if x := v.Decimal(i); x.Hi < 0 {
				v.SetDecimal(i, decimal.Int128{Lo: x.Lo})
			}
		}
	case kind == types.Decimal:
		return f.checkDecimals(v)
	case isTemporal(kind):
		return f.finishTimes(v.Ints, p.sound)
	case kind == types.TinyInt || kind == types.SmallInt || kind == types.Int && f.unsigned:
		least, greatest := kind.IntegerRange()
		return f.checkRange(v.Ints, least, greatest)
	}
	return nil
}

func (f *field) checkRange(values []int64, least, greatest int64) error {
	span := uint64(greatest - least)
	for _, x := range values {
		if uint64(x-least) > span {
			return fmt.Errorf("the stored value %d is out of range for %s", x, f.Type)
		}
	}
	return nil
}

func (f *field) checkDecimals(v *vector.Vector) error {
	if limit := decimal.Pow10(int(f.Type.Precision)); !v.Wide && limit.Fits64() {
		return f.checkRange(v.Ints, 1-limit.Int64(), limit.Int64()-1)
	}
	for _, x := range v.Wides {
		if !x.FitsPrecision(int(f.Type.Precision)) {
			return fmt.Errorf("a stored value is out of range for %s", f.Type)
		}
	}
	return nil
}

func (p *plain) readByteArrays(v *vector.Vector) error {
	if p.field.Type.Kind == types.Decimal {
		for i := range v.Len() {
			start := p.at + 4
			if err := p.skip(1); err != nil {
				return err
			}
			if err := setBigEndian(v, i, p.data[start:p.at]); err != nil {
				return err
			}
		}
		return p.field.checkDecimals(v)
	}
	data, at, spans := p.data, p.at, v.Spans
	for i := range spans {
		if at+4 > len(data) {
			return errShortPage
		}
		size := binary.LittleEndian.Uint32(data[at : at+4])
		spans[i] = vector.Span{Off: uint32(at + 4), Len: size}
		at += 4 + int(size)
	}
	if at > len(data) {
		return errShortPage
	}
	stretch := data[p.at:at]
	p.at, v.Data = at, data
	return p.checkText(v, stretch)
}

func (p *plain) checkText(v *vector.Vector, stretch []byte) error {
	if v.Type.Kind != types.String || p.sound {
		return nil
	}
	return checkUTF8(v, stretch)
}

func (p *plain) readFixed(v *vector.Vector, data []byte) error {
	f := p.field
	switch width := f.width; f.Type.Kind {
	case types.Decimal:
		return f.readFixedDecimals(v, data)
	case types.IntervalMonths, types.IntervalMicros:
		return f.readIntervals(v, data)
	case types.Float:
		for i := range v.Floats {
			v.Floats[i] = halfFloat(binary.LittleEndian.Uint16(data[2*i:]))
		}
	case types.String:
		v.GrowData(uuidTextBytes * v.Len())
		for i := range v.Spans {
			v.Spans[i] = vector.Span{Off: uint32(uuidTextBytes * i), Len: uuidTextBytes}
			spellUUID(v.Bytes(i), data[uuidBytes*i:])
		}
	default:
		for i := range v.Spans {
			v.Spans[i] = vector.Span{Off: uint32(width * i), Len: uint32(width)}
		}
		v.Data = data
		return p.checkText(v, data)
	}
	return nil
}

func (f *field) readFixedDecimals(v *vector.Vector, data []byte) error {
	width, i := f.width, 0
	if width <= 8 {
		for shift := uint(64-8*width) & 63; width*i+8 <= len(data); i++ {
			v.Ints[i] = int64(binary.BigEndian.Uint64(data[width*i:])) >> shift
		}
	}
	for ; i < v.Len(); i++ {
		if err := setBigEndian(v, i, data[width*i:width*(i+1)]); err != nil {
			return err
		}
	}
	return f.checkDecimals(v)
}

// setBigEndian sets a row to a two's complement number of any length.
func setBigEndian(v *vector.Vector, row int, digits []byte) error {
	var x decimal.Int128
	if len(digits) > 0 {
		x = decimal.From64(int64(int8(digits[0])) >> 7)
	}
	for _, digit := range digits {
		if x.Hi>>55 != x.Hi>>63 {
			return errors.New("a stored decimal needs more than 128 bits")
		}
		x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(digit)}
	}
	v.SetDecimal(row, x)
	return nil
}

func halfFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	var magnitude float64
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent < 31:
		magnitude = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		magnitude = math.Inf(1)
	default:
		return math.NaN()
	}
	return math.Copysign(magnitude, float64(int16(bits)))
}

func spellUUID(text, id []byte) {
	for _, size := range [...]int{4, 2, 2, 2} {
		text[hex.Encode(text, id[:size])] = '-'
		text, id = text[2*size+1:], id[size:]
	}
	hex.Encode(text, id[:6])
}
