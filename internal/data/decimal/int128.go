// Package decimal does exact arithmetic on unscaled DECIMAL values of up to 38 digits.
package decimal

import (
	"cmp"
	"math/bits"
)

// MaxPrecision is the number of digits in the widest DECIMAL.
const MaxPrecision = 38

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

// From64 widens v.
func From64(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Fits64 reports whether Int64 loses nothing.
func (a Int128) Fits64() bool { return a.Hi == int64(a.Lo)>>63 }

// Int64 returns the low 64 bits.
func (a Int128) Int64() int64 { return int64(a.Lo) }

// Add returns a + b, wrapping around.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Sub returns a - b, wrapping around.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, _ := bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Abs returns the magnitude of a.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

var powersOfTen = func() (p [MaxPrecision + 1]Int128) {
	p[0] = From64(1)
	for i := 1; i < len(p); i++ {
		carry, lo := bits.Mul64(p[i-1].Lo, 10)
		p[i] = Int128{Lo: lo, Hi: p[i-1].Hi*10 + int64(carry)}
	}
	return p
}()

// Pow10 returns 10 to the power n, for n up to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// FitsPrecision reports whether a has at most so many digits.
func (a Int128) FitsPrecision(digits int) bool {
	limit := powersOfTen[digits]
	return a.Cmp(limit) < 0 && a.Cmp(limit.Neg()) > 0
}
