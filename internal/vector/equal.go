package vector

import "bytes"

// MarkUnequal sets unequal[i] where row aRows[i] of a differs from row bRows[i] of b, and reports whether it set any.
// The vectors have the same values and are not nested. NULL equals NULL here, as it does in a group's key.
func MarkUnequal(a *Vector, aRows []int32, b *Vector, bRows []int32, unequal []bool) (found bool) {
	bRows, unequal = bRows[:len(aRows)], unequal[:len(aRows)]
	plain := len(a.Nulls) == 0 && len(b.Nulls) == 0
	switch {
	case plain && a.Layout() == LayoutInts && !b.Wide:
		x, y := a.Ints, b.Ints
		for i, row := range aRows {
			if x[row] != y[bRows[i]] {
				unequal[i], found = true, true
			}
		}
	case plain && a.Layout() == LayoutSpans:
		for i, row := range aRows {
			if !bytes.Equal(a.Bytes(int(row)), b.Bytes(int(bRows[i]))) {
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
