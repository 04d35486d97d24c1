package decimal

import "math/bits"

// uint256 is a magnitude that holds the product of two values, least significant word first.
type uint256 [4]uint64

// maxWordDigits is the greatest power of ten that a word holds.
const maxWordDigits = 19

func magnitude(a Int128) uint256 {
	a = a.Abs()
	return uint256{a.Lo, uint64(a.Hi)}
}

// product returns |a| * |b|.
func product(a, b Int128) uint256 {
	a, b = a.Abs(), b.Abs()
	low, _ := magnitude(a).mulWord(b.Lo)
	if b.Hi == 0 {
		return low
	}
	high, _ := magnitude(a).mulWord(uint64(b.Hi))
	return low.add(uint256{0, high[0], high[1], high[2]})
}

func (x uint256) add(y uint256) uint256 {
	var carry uint64
	for i := range x {
		x[i], carry = bits.Add64(x[i], y[i], carry)
	}
	return x
}

func (x uint256) sub(y uint256) uint256 {
	var borrow uint64
	for i := range x {
		x[i], borrow = bits.Sub64(x[i], y[i], borrow)
	}
	return x
}

func (x uint256) less(y uint256) bool {
	var borrow uint64
	for i := range x {
		_, borrow = bits.Sub64(x[i], y[i], borrow)
	}
	return borrow != 0
}

func (x uint256) mulWord(m uint64) (result uint256, ok bool) {
	var carry uint64
	for i := range x {
		hi, lo := bits.Mul64(x[i], m)
		lo, c := bits.Add64(lo, carry, 0)
		x[i], carry = lo, hi+c
	}
	return x, carry == 0
}

func (x uint256) divWord(d uint64) (quotient uint256, remainder uint64) {
	for i := len(x) - 1; i >= 0; i-- {
		if remainder != 0 || x[i] != 0 {
			x[i], remainder = bits.Div64(remainder, x[i], d)
		}
	}
	return x, remainder
}

// scaleUp returns x * 10^digits.
func (x uint256) scaleUp(digits int) (result uint256, ok bool) {
	for ok = true; ok && digits > 0; digits -= maxWordDigits {
		x, ok = x.mulWord(powersOfTen[min(digits, maxWordDigits)].Lo)
	}
	return x, ok
}

// scaleDown returns x / 10^digits, rounded half up. Only the last division's remainder can decide that.
func (x uint256) scaleDown(digits int) uint256 {
	for digits > 0 {
		step := min(digits, maxWordDigits)
		divisor := powersOfTen[step].Lo
		var remainder uint64
		x, remainder = x.divWord(divisor)
		if digits -= step; digits == 0 && remainder >= divisor/2 {
			x = x.add(uint256{1})
		}
	}
	return x
}

// divMod divides by d, which is not zero and has at most two words.
func (x uint256) divMod(d uint256) (quotient, remainder uint256) {
	if d[1] == 0 {
		quotient, remainder[0] = x.divWord(d[0])
		return quotient, remainder
	}
	// Schoolbook division, a word at a time. With the divisor shifted to fill its top word,
	// a guess from the top words is at most 2 too high.
	shift := uint(bits.LeadingZeros64(d[1]))
	top := d[1]<<shift | d[0]>>(64-shift)
	for i := len(x) - 1; i >= 0; i-- {
		remainder = uint256{x[i], remainder[0], remainder[1]}
		if remainder.less(d) {
			continue
		}
		guess := ^uint64(0)
		if hi := remainder[2]<<shift | remainder[1]>>(64-shift); hi < top {
			guess, _ = bits.Div64(hi, remainder[1]<<shift|remainder[0]>>(64-shift), top)
		}
		taken, _ := d.mulWord(guess)
		for remainder.less(taken) {
			guess, taken = guess-1, taken.sub(d)
		}
		quotient[i], remainder = guess, remainder.sub(taken)
	}
	return quotient, remainder
}

// signed gives x a sign, and reports whether it has at most MaxPrecision digits.
func (x uint256) signed(negative bool) (Int128, bool) {
	a := Int128{Lo: x[0], Hi: int64(x[1])}
	if x[2]|x[3] != 0 || a.Hi < 0 || a.Cmp(powersOfTen[MaxPrecision]) >= 0 {
		return Int128{}, false
	}
	if negative {
		return a.Neg(), true
	}
	return a, true
}
