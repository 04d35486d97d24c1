package vector

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"
)

const (
	hashSeed       = 0x2d358dccaa6c78a5
	hashMultiplier = 0x9e3779b97f4a7c15
	nullHash       = 0x8bb84b93962eacc9
)

func mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^hashSeed, hashMultiplier)
	return (hi ^ lo) * hashMultiplier
}

// Hash writes to hashes one hash for each row of the columns, which have no selection and are not nested.
// Equal rows hash alike in every process, whatever the width of a DECIMAL or the sign of a zero.
// The high bits are the best mixed.
func Hash(cols []*Vector, hashes []uint64) {
	clear(hashes)
	for _, v := range cols {
		switch layout, nulls := v.Layout(), v.Nulls; {
		case layout == LayoutInts && len(nulls) > 0:
			for i, x := range v.Ints[:len(hashes)] {
				null := -nulls.Bit(int32(i))
				hashes[i] = mix(hashes[i] + (uint64(x)&^null | nullHash&null))
			}
		case layout == LayoutInts:
			for i, x := range v.Ints[:len(hashes)] {
				hashes[i] = mix(hashes[i] + uint64(x))
			}
		case layout == LayoutSpans:
			hashText(v, hashes)
		default:
			hashNumbers(v, hashes)
		}
	}
}

// hashText hashes a long string once while the rows repeat its place, as those from one row of a join's build side do.
func hashText(v *Vector, hashes []uint64) {
	data, nulls, last := v.Data, v.Nulls, Span{}
	word := textWord(data, last)
	for i, s := range v.Spans[:len(hashes)] {
		if nulls.Has(i) {
			hashes[i] = mix(hashes[i] + nullHash)
			continue
		}
		if s.Len < 8 || s != last {
			last, word = s, textWord(data, s)
		}
		hashes[i] = mix(hashes[i] + word)
	}
}

func hashNumbers(v *Vector, hashes []uint64) {
	layout := v.Layout()
	for i := range hashes {
		var word uint64
		switch {
		case v.Nulls.Has(i):
			word = nullHash
		case layout == LayoutFloats:
			word = FloatBits(v.Floats[i])
		default:
			x := v.Wides[i]
			word = x.Lo + uint64(x.Hi-int64(x.Lo)>>63)*hashMultiplier
		}
		hashes[i] = mix(hashes[i] + word)
	}
}

// textWord packs a string of under 8 bytes with its length, and hashes a longer one.
func textWord(data []byte, s Span) uint64 {
	off, n := uint(s.Off), uint(s.Len)
	if n >= 8 {
		return xxh3.Hash(data[off : off+n])
	}
	var word uint64
	if off+8 <= uint(len(data)) {
		word = binary.LittleEndian.Uint64(data[off:]) & (1<<(8*n) - 1)
	} else {
		for i, b := range data[off : off+n] {
			word |= uint64(b) << (8 * i)
		}
	}
	return word | uint64(n)<<56
}

// FloatBits returns bits that are the same for equal floats: both zeros, and all NaNs.
func FloatBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return math.Float64bits(math.NaN())
	default:
		return math.Float64bits(x)
	}
}

// Partition maps a hash to one of n parts. It mixes again, so that the rows of a part still fill a hash table evenly.
func Partition(hash uint64, n int) int {
	part, _ := bits.Mul64(mix(hash), uint64(n))
	return int(part)
}
