package vector

// Bitmap is a set of row numbers. Bits past its end are clear, so the empty bitmap is the empty set.
type Bitmap []uint64

// BitmapWords returns the length of a bitmap of n rows.
func BitmapWords(n int) int { return (n + 63) >> 6 }

// Has reports whether row i is in the set.
func (b Bitmap) Has(i int) bool {
	w := uint(i) >> 6
	return w < uint(len(b)) && b[w]>>(uint(i)&63)&1 != 0
}

// Bit is Has as 1 or 0, for loops that do not branch on it.
func (b Bitmap) Bit(i int32) uint64 {
	if w := uint(i) >> 6; w < uint(len(b)) {
		return b[w] >> (uint(i) & 63) & 1
	}
	return 0
}

// Set adds row i, which must be within the bitmap.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (uint(i) & 63) }

// Clear removes row i, which must be within the bitmap.
func (b Bitmap) Clear(i int) { b[i>>6] &^= 1 << (uint(i) & 63) }

// Any reports whether the set has a row.
func (b Bitmap) Any() bool {
	for _, w := range b {
		if w != 0 {
			return true
		}
	}
	return false
}
