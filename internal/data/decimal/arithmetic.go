package decimal

import (
	"math/big"
	"math/bits"
)

// Every function here rounds half away from zero, and reports false for a result of more than MaxPrecision digits.

// Mul64 returns a * b, which always has at most MaxPrecision digits.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - (a>>63)&b - (b>>63)&a}
}

// Mul returns a * b / 10^drop.
func Mul(a, b Int128, drop int) (Int128, bool) {
	return product(a, b).scaleDown(drop).signed(a.Hi^b.Hi < 0)
}

// Div returns a * 10^shift / b. The shift is not negative and b is not zero.
func Div(a, b Int128, shift int) (Int128, bool) {
	// A dividend past 256 bits would give a quotient past 128.
	dividend, ok := magnitude(a).scaleUp(shift)
	if !ok {
		return Int128{}, false
	}
	divisor := magnitude(b)
	quotient, remainder := dividend.divMod(divisor)
	if !remainder.add(remainder).less(divisor) {
		quotient = quotient.add(uint256{1})
	}
	return quotient.signed(a.Hi^b.Hi < 0)
}

// MulIsExact reports whether Mul drops only zeros.
func MulIsExact(a, b Int128, drop int) bool {
	exact := product(a, b)
	back, _ := exact.scaleDown(drop).scaleUp(drop)
	return back == exact
}

// DivIsExact reports whether Div leaves no remainder.
func DivIsExact(a, b Int128, shift int) bool {
	dividend, ok := magnitude(a).scaleUp(shift)
	_, remainder := dividend.divMod(magnitude(b))
	return ok && remainder == uint256{}
}

// aligned returns the magnitudes of two values at the greater of their scales.
func aligned(a Int128, scaleA int, b Int128, scaleB int) (x, y uint256) {
	x, _ = magnitude(a).scaleUp(scaleB - scaleA)
	y, _ = magnitude(b).scaleUp(scaleA - scaleB)
	return x, y
}

// Sum returns a + b at the given scale, which is at most the greater of theirs.
func Sum(a Int128, scaleA int, b Int128, scaleB, scale int) (Int128, bool) {
	x, y := aligned(a, scaleA, b, scaleB)
	negative := a.Hi < 0
	switch {
	case a.Hi^b.Hi >= 0:
		x = x.add(y)
	case x.less(y):
		x, negative = y.sub(x), !negative
	default:
		x = x.sub(y)
	}
	return x.scaleDown(max(scaleA, scaleB) - scale).signed(negative)
}

// Mod returns the remainder of a / b at the greater of their scales, with the sign of a. b is not zero.
func Mod(a Int128, scaleA int, b Int128, scaleB int) Int128 {
	x, y := aligned(a, scaleA, b, scaleB)
	// One of the two was not scaled, so a divisor that is at most the dividend has two words.
	if !x.less(y) {
		_, x = x.divMod(y)
	}
	remainder, _ := x.signed(a.Hi < 0)
	return remainder
}

// Compare orders two values of different scales exactly.
func Compare(a Int128, scaleA int, b Int128, scaleB int) int {
	if scaleA == scaleB || a.Hi^b.Hi < 0 {
		return a.Cmp(b)
	}
	x, y := aligned(a, scaleA, b, scaleB)
	switch {
	case x == y:
		return 0
	case x.less(y) != (a.Hi < 0):
		return -1
	default:
		return 1
	}
}

// Rescale moves a from one scale to another.
func Rescale(a Int128, from, to int) (Int128, bool) {
	x, ok := magnitude(a).scaleDown(from - to).scaleUp(to - from)
	if !ok {
		return Int128{}, false
	}
	return x.signed(a.Hi < 0)
}

// Truncate returns a without its last digits, of which there are at most MaxPrecision.
func Truncate(a Int128, digits int) Int128 {
	quotient, _ := magnitude(a).divMod(magnitude(powersOfTen[digits]))
	result, _ := quotient.signed(a.Hi < 0)
	return result
}

// Big returns a as a big.Int.
func (a Int128) Big() *big.Int {
	b := big.NewInt(a.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(a.Lo))
}

// FromBig converts b.
func FromBig(b *big.Int) (Int128, bool) {
	if b.BitLen() > 127 {
		return Int128{}, false
	}
	var bytes [16]byte
	var x uint256
	for _, c := range b.FillBytes(bytes[:]) {
		x[1], x[0] = x[1]<<8|x[0]>>56, x[0]<<8|uint64(c)
	}
	return x.signed(b.Sign() < 0)
}
