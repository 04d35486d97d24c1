package sorter

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/flottdb/flott/internal/compute/sorter/kernel"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

// blockRows is the number of rows that are observed or encoded at a time, so that their words stay in the first cache.
const blockRows = 512

// encoder turns rows into normalized keys, a field at a time. It holds only scratch space, and the zero value is ready.
type encoder struct {
	values, nulls, words []uint64
	present              []uint32
}

func (e *encoder) release() {
	memory.Free(e.values)
	memory.Free(e.nulls)
	memory.Free(e.words)
	memory.Free(e.present)
	*e = encoder{}
}

// keys returns the keys of some rows, given in ascending order. They are valid until the next call.
func (e *encoder) keys(l *keyLayout, t table, refs []uint32) (words kernel.Words) {
	count, n := l.model().KeyWords(), len(refs)
	all := take(&e.words, count*n)
	for w := range count {
		words[w] = all[w*n : (w+1)*n]
	}
	e.encode(words[:count], l, t, refs)
	return words
}

// encode writes the keys of some rows, given in ascending order, from the top bit of words[0] on. The other bits become zero.
func (e *encoder) encode(words [][]uint64, l *keyLayout, t table, refs []uint32) {
	for _, w := range words[(l.bits+63)>>6:] {
		clear(w)
	}
	at := 0
	for _, f := range l.fields {
		c := &t.columns[f.column]
		var values []uint64
		if f.part == partNull {
			values = c.read(partNull, 0, refs, take(&e.nulls, len(refs)))
		} else {
			values = c.read(f.part, f.offset, refs, take(&e.values, len(refs)))
		}
		if f.nullable {
			// The values may be the vector's own, and a NULL's is arbitrary: replace it in a copy.
			masked, zero := e.values[:len(values)], f.base+f.flip
			for i, null := range e.nulls[:len(values)] {
				masked[i] = values[i]&(null-1) | zero&-null
			}
			values = masked
		}
		f.pack(words[at>>6:], at&63, values)
		at += f.bits
	}
}

// pack adds the field to the keys, after the first used bits of words[0]. It overwrites a word that it is the first to reach.
// It shifts by multiplying, which is quicker on amd64 than a shift by a variable.
func (f *field) pack(words [][]uint64, used int, values []uint64) {
	base, flip, align, keep := f.base, f.flip, uint64(1)<<(64-f.width), uint64(math.MaxUint64)<<(64-f.bits)
	first, place := words[0][:len(values)], uint64(1)<<(64-used)
	switch {
	case used == 0:
		for i, x := range values {
			first[i] = ((x - base) ^ flip) * align & keep
		}
	case used+f.bits <= 64:
		for i, x := range values {
			high, _ := bits.Mul64(((x-base)^flip)*align&keep, place)
			first[i] |= high
		}
	default:
		second := words[1][:len(values)]
		for i, x := range values {
			high, low := bits.Mul64(((x-base)^flip)*align&keep, place)
			first[i], second[i] = first[i]|high, low
		}
	}
}

// read returns one part of some rows, given in ascending order. The result is scratch, filled, or a vector's own values.
func (c *column) read(p part, offset int, refs []uint32, scratch []uint64) []uint64 {
	first, row := c.at(refs[0])
	adjacent := int(refs[len(refs)-1]-refs[0]) == len(refs)-1 && row+len(refs) <= first.Len()
	switch {
	case p == partNull:
		for i, ref := range refs {
			scratch[i] = c.null(ref)
		}
	case p == partText && adjacent:
		readText(scratch, first.Data, first.Spans[row:row+len(refs)], offset)
	case p == partText:
		for i, ref := range refs {
			v, row := c.at(ref)
			scratch[i] = textWord(v.Data, v.Spans[row], offset)
		}
	case p == partLength && adjacent:
		for i, s := range first.Spans[row : row+len(refs)] {
			scratch[i] = uint64(s.Len)
		}
	case p == partLength:
		for i, ref := range refs {
			v, row := c.at(ref)
			scratch[i] = uint64(v.Spans[row].Len)
		}
	case c.wide:
		for i, ref := range refs {
			v, row := c.at(ref)
			x := v.Decimal(row)
			if scratch[i] = x.Lo; p == partHigh {
				scratch[i] = uint64(x.Hi)
			}
		}
	case first.Type.Kind.IsFloat():
		floats := memory.Cast[float64](scratch)
		c.gatherFloats(floats, refs)
		for i, x := range floats {
			scratch[i] = uint64(OrderedFloat(x))
		}
	case adjacent:
		return memory.Cast[uint64](first.Ints[row : row+len(refs)])
	default:
		c.gatherInts(memory.Cast[int64](scratch), refs)
	}
	return scratch
}

// OrderedFloat maps floats to integers of the same order, in which -0.0 is 0.0 and all NaNs are one, above Infinity.
func OrderedFloat(x float64) int64 {
	const infinity = 0x7ff << 52
	b := int64(math.Float64bits(x))
	magnitude, sign := b&math.MaxInt64, b>>63
	if magnitude > infinity {
		return infinity + 1
	}
	return magnitude ^ sign - sign
}

func readText(dst []uint64, data []byte, spans []vector.Span, offset int) {
	dst = dst[:len(spans)]
	for i, s := range spans {
		if start := int(s.Off) + offset; int(s.Len)-offset >= 8 {
			dst[i] = binary.BigEndian.Uint64(data[start : start+8])
		} else {
			dst[i] = textWord(data, s, offset)
		}
	}
}

// textWord returns eight bytes of a string as a number. This is the one place where a key's bytes are reversed.
func textWord(data []byte, s vector.Span, offset int) uint64 {
	start, n := int(s.Off)+offset, min(max(int(s.Len)-offset, 0), 8)
	if start+8 <= len(data) {
		return binary.BigEndian.Uint64(data[start:]) &^ (math.MaxUint64 >> (8 * uint(n)))
	}
	var padded [8]byte
	copy(padded[:n], tail(data, start))
	return binary.BigEndian.Uint64(padded[:])
}
