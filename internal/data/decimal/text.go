package decimal

import (
	"math"
	"strconv"
	"unsafe"
)

// Parse reads a number such as -12.50, .5 or 1E+3, and returns it at the given scale.
func Parse(text []byte, scale int) (Int128, bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative || len(text) > 0 && text[0] == '+' {
		text = text[1:]
	}
	var small int64
	end, point := 0, -1
	for ; end < len(text); end++ {
		if digit := text[end] - '0'; digit <= 9 {
			small = small*10 + int64(digit)
		} else if text[end] == '.' && point < 0 {
			point = end
		} else {
			break
		}
	}
	digits, shift := end, scale
	if point >= 0 {
		digits, shift = end-1, scale-(end-point-1)
	}
	if digits == 0 {
		return Int128{}, false
	}
	if end < len(text) {
		exponent, ok := parseExponent(text[end:])
		if !ok {
			return Int128{}, false
		}
		shift += exponent
	}
	if shift < 0 || digits+shift >= maxWordDigits {
		return parseLong(text[:end], digits, shift, negative)
	}
	if negative {
		small = -small
	}
	return From64(small * powersOfTen[shift].Int64()), true
}

func parseExponent(text []byte) (int, bool) {
	if text[0]|0x20 != 'e' {
		return 0, false
	}
	exponent, err := strconv.ParseInt(string(text[1:]), 10, 32)
	return int(exponent), err == nil
}

// parseLong returns the mantissa's digits, read as an integer, times 10^shift.
func parseLong(mantissa []byte, digits, shift int, negative bool) (Int128, bool) {
	var x uint256
	keep := digits + shift
	for _, c := range mantissa {
		if c == '.' {
			continue
		}
		if keep <= 0 {
			if keep == 0 && c >= '5' {
				x = x.add(uint256{1})
			}
			break
		}
		x, _ = x.mulWord(10)
		if x = x.add(uint256{uint64(c - '0')}); x[2] != 0 {
			return Int128{}, false
		}
		keep--
	}
	// Any digit but zero overflows with one more than MaxPrecision zeros after it.
	x, ok := x.scaleUp(min(shift, MaxPrecision+1))
	if !ok {
		return Int128{}, false
	}
	return x.signed(negative)
}

// Append writes a with all the fraction digits of its scale.
func Append(dst []byte, a Int128, scale int) []byte {
	if a.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [2*maxWordDigits + 2]byte
	digits := buffer[:0]
	if x := magnitude(a); x[1] == 0 {
		digits = strconv.AppendUint(digits, x[0], 10)
	} else {
		high, low := x.divWord(powersOfTen[maxWordDigits].Lo)
		digits = strconv.AppendUint(digits, high[0], 10)
		digits = digits[:len(digits)+maxWordDigits]
		for i := range maxWordDigits {
			digits[len(digits)-1-i], low = byte('0'+low%10), low/10
		}
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	dst = append(dst, '0', '.')
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// ToFloat64 returns the float64 nearest to a at the given scale.
func ToFloat64(a Int128, scale int) float64 {
	// Both operands are exact, so the one division rounds correctly.
	if v := a.Int64(); a.Fits64() && -1<<53 <= v && v <= 1<<53 && scale <= 22 {
		return float64(v) / math.Pow10(scale)
	}
	return toFloat(a, scale, 64)
}

// ToFloat32 returns the float32 nearest to a at the given scale.
func ToFloat32(a Int128, scale int) float32 {
	if v := a.Int64(); a.Fits64() && -1<<24 <= v && v <= 1<<24 && scale <= 10 {
		return float32(v) / float32(math.Pow10(scale))
	}
	return float32(toFloat(a, scale, 32))
}

func toFloat(a Int128, scale, bits int) float64 {
	var buffer [48]byte
	text := Append(buffer[:0], a, scale)
	f, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), bits) // 38 digits are within either range
	return f
}

// FromFloat64 rounds the shortest decimal that reads back as f, so that 1.005 becomes 1.01, as it does in Java.
// It reports false for NaN and the infinities too.
func FromFloat64(f float64, scale int) (Int128, bool) { return fromFloat(f, scale, 64) }

// FromFloat32 is FromFloat64 in single precision.
func FromFloat32(f float32, scale int) (Int128, bool) { return fromFloat(float64(f), scale, 32) }

func fromFloat(f float64, scale, bits int) (Int128, bool) {
	var buffer [32]byte
	return Parse(strconv.AppendFloat(buffer[:0], f, 'e', -1, bits), scale)
}
