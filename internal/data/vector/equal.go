package vector

import (
	"bytes"
	"encoding/binary"
)

// MarkUnequal sets unequal[i] where row aRows[i] of a differs from row bRows[i] of b, and reports whether it set any.
// The vectors have the same values and are not nested. NULL equals NULL here, as it does in a group's key.
func MarkUnequal(a *Vector, aRows []int32, b *Vector, bRows []int32, unequal []bool) (found bool) {
	bRows, unequal = bRows[:len(aRows)], unequal[:len(aRows)]
	aNulls, bNulls := a.Nulls, b.Nulls
	switch {
	case a.Layout() == LayoutInts && !b.Wide && len(aNulls) == 0 && len(bNulls) == 0:
		x, y := a.Ints, b.Ints
		for i, row := range aRows {
			if x[row] != y[bRows[i]] {
				unequal[i], found = true, true
			}
		}
	case a.Layout() == LayoutInts && !b.Wide:
		x, y := a.Ints, b.Ints
		for i, row := range aRows {
			null := aNulls.Bit(row)
			if (uint64(x[row]^y[bRows[i]])&(null-1))|(null^bNulls.Bit(bRows[i])) != 0 {
				unequal[i], found = true, true
			}
		}
	case a.Layout() == LayoutSpans:
		for i, row := range aRows {
			null := aNulls.Bit(row)
			if null != bNulls.Bit(bRows[i]) || null == 0 && !sameText(a.Data, a.Spans[row], b.Data, b.Spans[bRows[i]]) {
				unequal[i], found = true, true
			}
		}
	default:
		for i, row := range aRows {
			if !Equal(a, int(row), b, int(bRows[i])) {
				unequal[i], found = true, true
			}
		}
	}
	return found
}

// sameText compares short strings as two words, without the branches on their length that are hard to foresee.
func sameText(aData []byte, a Span, bData []byte, b Span) bool {
	x, y := aData[a.Off:], bData[b.Off:]
	if a.Len > 16 || len(x) < 16 || len(y) < 16 {
		return bytes.Equal(x[:a.Len], y[:b.Len])
	}
	low, high := binary.LittleEndian.Uint64(x)^binary.LittleEndian.Uint64(y), binary.LittleEndian.Uint64(x[8:])^binary.LittleEndian.Uint64(y[8:])
	// A shift by 64 or more leaves nothing, so a word counts whole once the string goes past it.
	bits := 8 * a.Len
	return low&(1<<bits-1)|high&(1<<(max(bits, 64)-64)-1)|uint64(a.Len^b.Len) == 0
}

// SelectText writes to out those of the rows whose text is the value, or unless want is not, and returns their number.
// The value is quicker to compare with if it has a capacity of 16. A NULL row may or may not be chosen.
func (v *Vector) SelectText(out, rows []int32, value []byte, want bool) (n int) {
	whole, span := value[:cap(value)], Span{Len: uint32(len(value))}
	for _, row := range rows {
		if out[n] = row; sameText(whole, span, v.Data, v.Spans[row]) == want {
			n++
		}
	}
	return n
}

// Equal reports whether row i of a is row j of b, by the rules of MarkUnequal.
func Equal(a *Vector, i int, b *Vector, j int) bool {
	if aNull, bNull := a.Nulls.Has(i), b.Nulls.Has(j); aNull || bNull {
		return aNull == bNull
	}
	if len(a.Ints) > 0 && len(b.Ints) > 0 {
		return a.Ints[i] == b.Ints[j]
	}
	return Compare(a, i, b, j) == 0
}
