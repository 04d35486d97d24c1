// Code generated from internal/compute/sorter/generate/sorter.go.tmpl. DO NOT EDIT.

package kernel

import (
	"math/bits"

	"github.com/flottdb/flott/internal/data/memory"
)

// ByName returns the kernel of that name, or nil if there is none.
func ByName(name string) Kernel {
	switch name {
	case "LongFullyDeterminedKeySorter":
		return LongFullyDeterminedKeySorter{}
	case "LongNonFullyDeterminedKeySorter":
		return LongNonFullyDeterminedKeySorter{}
	case "LongIntFullyDeterminedKeySorter":
		return LongIntFullyDeterminedKeySorter{}
	case "LongIntNonFullyDeterminedKeySorter":
		return LongIntNonFullyDeterminedKeySorter{}
	case "LongLongFullyDeterminedKeySorter":
		return LongLongFullyDeterminedKeySorter{}
	case "LongLongNonFullyDeterminedKeySorter":
		return LongLongNonFullyDeterminedKeySorter{}
	case "LongLongIntFullyDeterminedKeySorter":
		return LongLongIntFullyDeterminedKeySorter{}
	case "LongLongIntNonFullyDeterminedKeySorter":
		return LongLongIntNonFullyDeterminedKeySorter{}
	case "LongLongLongFullyDeterminedKeySorter":
		return LongLongLongFullyDeterminedKeySorter{}
	case "LongLongLongNonFullyDeterminedKeySorter":
		return LongLongLongNonFullyDeterminedKeySorter{}
	case "LongLongLongIntFullyDeterminedKeySorter":
		return LongLongLongIntFullyDeterminedKeySorter{}
	case "LongLongLongIntNonFullyDeterminedKeySorter":
		return LongLongLongIntNonFullyDeterminedKeySorter{}
	case "LongLongLongLongFullyDeterminedKeySorter":
		return LongLongLongLongFullyDeterminedKeySorter{}
	case "LongLongLongLongNonFullyDeterminedKeySorter":
		return LongLongLongLongNonFullyDeterminedKeySorter{}
	case "LongLongLongLongIntFullyDeterminedKeySorter":
		return LongLongLongLongIntFullyDeterminedKeySorter{}
	case "LongLongLongLongIntNonFullyDeterminedKeySorter":
		return LongLongLongLongIntNonFullyDeterminedKeySorter{}
	}
	return nil
}

// LongFullyDeterminedKeySorter is the Kernel for whole keys of 4 bytes.
type LongFullyDeterminedKeySorter struct{}

func (LongFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[8]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i] | uint64(ref)
	}
}

func (LongFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[8]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0 := *asLong(&e[0])
		_, less := bits.Sub64(c0, *asLong(&b[0]), 0)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[8]byte](front), memory.Cast[[8]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
	}
}

func (LongFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[8]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[8]byte](dst), memory.Cast[[8]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
	}
}

func (LongFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[8]byte](src)
	to := memory.Cast[[8]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0 := *asLong(&e[0])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(c0, *asLong(&b[0]), 0)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			a = b
		}
		*asLong(&a[0]) = c0
	}
}

func (LongFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[8]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = uint32(*asLong(&e[0]))
	}
}

func (LongFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongNonFullyDeterminedKeySorter is the Kernel for prefixes of 4 bytes.
type LongNonFullyDeterminedKeySorter struct{ LongFullyDeterminedKeySorter }

func (LongNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[8]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; (*asLong(&a[0])^*asLong(&b[0]))>>32 == 0 {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongIntFullyDeterminedKeySorter is the Kernel for whole keys of 8 bytes.
type LongIntFullyDeterminedKeySorter struct{}

func (LongIntFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[12]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asInt(&e[8]) = ref
	}
}

func (LongIntFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[12]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1 := *asLong(&e[0]), *asInt(&e[8])
		_, less := bits.Sub64(uint64(c1), uint64(*asInt(&b[8])), 0)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongIntFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[12]byte](front), memory.Cast[[12]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asInt(&a[8]), *asInt(&b[8]) = *asInt(&b[8]), *asInt(&a[8])
	}
}

func (LongIntFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[12]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongIntFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[12]byte](dst), memory.Cast[[12]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asInt(&a[8]) = *asInt(&b[8])
	}
}

func (LongIntFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[12]byte](src)
	to := memory.Cast[[12]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1 := *asLong(&e[0]), *asInt(&e[8])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(uint64(c1), uint64(*asInt(&b[8])), 0)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asInt(&a[8]) = *asInt(&b[8])
			a = b
		}
		*asLong(&a[0]), *asInt(&a[8]) = c0, c1
	}
}

func (LongIntFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[12]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = *asInt(&e[8])
	}
}

func (LongIntFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongIntNonFullyDeterminedKeySorter is the Kernel for prefixes of 8 bytes.
type LongIntNonFullyDeterminedKeySorter struct {
	LongIntFullyDeterminedKeySorter
}

func (LongIntNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[12]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongLongFullyDeterminedKeySorter is the Kernel for whole keys of 12 bytes.
type LongLongFullyDeterminedKeySorter struct{}

func (LongLongFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[16]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asLong(&e[8]) = words[1][i] | uint64(ref)
	}
}

func (LongLongFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[16]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1 := *asLong(&e[0]), *asLong(&e[8])
		_, less := bits.Sub64(c1, *asLong(&b[8]), 0)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongLongFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[16]byte](front), memory.Cast[[16]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asLong(&a[8]), *asLong(&b[8]) = *asLong(&b[8]), *asLong(&a[8])
	}
}

func (LongLongFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[16]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongLongFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[16]byte](dst), memory.Cast[[16]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asLong(&a[8]) = *asLong(&b[8])
	}
}

func (LongLongFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[16]byte](src)
	to := memory.Cast[[16]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1 := *asLong(&e[0]), *asLong(&e[8])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(c1, *asLong(&b[8]), 0)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asLong(&a[8]) = *asLong(&b[8])
			a = b
		}
		*asLong(&a[0]), *asLong(&a[8]) = c0, c1
	}
}

func (LongLongFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[16]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = uint32(*asLong(&e[8]))
	}
}

func (LongLongFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongLongNonFullyDeterminedKeySorter is the Kernel for prefixes of 12 bytes.
type LongLongNonFullyDeterminedKeySorter struct {
	LongLongFullyDeterminedKeySorter
}

func (LongLongNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[16]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) && (*asLong(&a[8])^*asLong(&b[8]))>>32 == 0 {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongLongIntFullyDeterminedKeySorter is the Kernel for whole keys of 16 bytes.
type LongLongIntFullyDeterminedKeySorter struct{}

func (LongLongIntFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[20]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asLong(&e[8]) = words[1][i]
		*asInt(&e[16]) = ref
	}
}

func (LongLongIntFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[20]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1, c2 := *asLong(&e[0]), *asLong(&e[8]), *asInt(&e[16])
		_, less := bits.Sub64(uint64(c2), uint64(*asInt(&b[16])), 0)
		_, less = bits.Sub64(c1, *asLong(&b[8]), less)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongLongIntFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[20]byte](front), memory.Cast[[20]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asLong(&a[8]), *asLong(&b[8]) = *asLong(&b[8]), *asLong(&a[8])
		*asInt(&a[16]), *asInt(&b[16]) = *asInt(&b[16]), *asInt(&a[16])
	}
}

func (LongLongIntFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[20]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongLongIntFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[20]byte](dst), memory.Cast[[20]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asLong(&a[8]) = *asLong(&b[8])
		*asInt(&a[16]) = *asInt(&b[16])
	}
}

func (LongLongIntFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[20]byte](src)
	to := memory.Cast[[20]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1, c2 := *asLong(&e[0]), *asLong(&e[8]), *asInt(&e[16])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(uint64(c2), uint64(*asInt(&b[16])), 0)
			_, less = bits.Sub64(c1, *asLong(&b[8]), less)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asLong(&a[8]) = *asLong(&b[8])
			*asInt(&a[16]) = *asInt(&b[16])
			a = b
		}
		*asLong(&a[0]), *asLong(&a[8]), *asInt(&a[16]) = c0, c1, c2
	}
}

func (LongLongIntFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[20]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = *asInt(&e[16])
	}
}

func (LongLongIntFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongLongIntNonFullyDeterminedKeySorter is the Kernel for prefixes of 16 bytes.
type LongLongIntNonFullyDeterminedKeySorter struct {
	LongLongIntFullyDeterminedKeySorter
}

func (LongLongIntNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[20]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) && *asLong(&a[8]) == *asLong(&b[8]) {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongLongLongFullyDeterminedKeySorter is the Kernel for whole keys of 20 bytes.
type LongLongLongFullyDeterminedKeySorter struct{}

func (LongLongLongFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[24]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asLong(&e[8]) = words[1][i]
		*asLong(&e[16]) = words[2][i] | uint64(ref)
	}
}

func (LongLongLongFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[24]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1, c2 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16])
		_, less := bits.Sub64(c2, *asLong(&b[16]), 0)
		_, less = bits.Sub64(c1, *asLong(&b[8]), less)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongLongLongFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[24]byte](front), memory.Cast[[24]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asLong(&a[8]), *asLong(&b[8]) = *asLong(&b[8]), *asLong(&a[8])
		*asLong(&a[16]), *asLong(&b[16]) = *asLong(&b[16]), *asLong(&a[16])
	}
}

func (LongLongLongFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[24]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongLongLongFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[24]byte](dst), memory.Cast[[24]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asLong(&a[8]) = *asLong(&b[8])
		*asLong(&a[16]) = *asLong(&b[16])
	}
}

func (LongLongLongFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[24]byte](src)
	to := memory.Cast[[24]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1, c2 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(c2, *asLong(&b[16]), 0)
			_, less = bits.Sub64(c1, *asLong(&b[8]), less)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asLong(&a[8]) = *asLong(&b[8])
			*asLong(&a[16]) = *asLong(&b[16])
			a = b
		}
		*asLong(&a[0]), *asLong(&a[8]), *asLong(&a[16]) = c0, c1, c2
	}
}

func (LongLongLongFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[24]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = uint32(*asLong(&e[16]))
	}
}

func (LongLongLongFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongLongLongNonFullyDeterminedKeySorter is the Kernel for prefixes of 20 bytes.
type LongLongLongNonFullyDeterminedKeySorter struct {
	LongLongLongFullyDeterminedKeySorter
}

func (LongLongLongNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[24]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) && *asLong(&a[8]) == *asLong(&b[8]) && (*asLong(&a[16])^*asLong(&b[16]))>>32 == 0 {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongLongLongIntFullyDeterminedKeySorter is the Kernel for whole keys of 24 bytes.
type LongLongLongIntFullyDeterminedKeySorter struct{}

func (LongLongLongIntFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[28]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asLong(&e[8]) = words[1][i]
		*asLong(&e[16]) = words[2][i]
		*asInt(&e[24]) = ref
	}
}

func (LongLongLongIntFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[28]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1, c2, c3 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16]), *asInt(&e[24])
		_, less := bits.Sub64(uint64(c3), uint64(*asInt(&b[24])), 0)
		_, less = bits.Sub64(c2, *asLong(&b[16]), less)
		_, less = bits.Sub64(c1, *asLong(&b[8]), less)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongLongLongIntFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[28]byte](front), memory.Cast[[28]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asLong(&a[8]), *asLong(&b[8]) = *asLong(&b[8]), *asLong(&a[8])
		*asLong(&a[16]), *asLong(&b[16]) = *asLong(&b[16]), *asLong(&a[16])
		*asInt(&a[24]), *asInt(&b[24]) = *asInt(&b[24]), *asInt(&a[24])
	}
}

func (LongLongLongIntFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[28]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongLongLongIntFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[28]byte](dst), memory.Cast[[28]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asLong(&a[8]) = *asLong(&b[8])
		*asLong(&a[16]) = *asLong(&b[16])
		*asInt(&a[24]) = *asInt(&b[24])
	}
}

func (LongLongLongIntFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[28]byte](src)
	to := memory.Cast[[28]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1, c2, c3 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16]), *asInt(&e[24])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(uint64(c3), uint64(*asInt(&b[24])), 0)
			_, less = bits.Sub64(c2, *asLong(&b[16]), less)
			_, less = bits.Sub64(c1, *asLong(&b[8]), less)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asLong(&a[8]) = *asLong(&b[8])
			*asLong(&a[16]) = *asLong(&b[16])
			*asInt(&a[24]) = *asInt(&b[24])
			a = b
		}
		*asLong(&a[0]), *asLong(&a[8]), *asLong(&a[16]), *asInt(&a[24]) = c0, c1, c2, c3
	}
}

func (LongLongLongIntFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[28]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = *asInt(&e[24])
	}
}

func (LongLongLongIntFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongLongLongIntNonFullyDeterminedKeySorter is the Kernel for prefixes of 24 bytes.
type LongLongLongIntNonFullyDeterminedKeySorter struct {
	LongLongLongIntFullyDeterminedKeySorter
}

func (LongLongLongIntNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[28]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) && *asLong(&a[8]) == *asLong(&b[8]) && *asLong(&a[16]) == *asLong(&b[16]) {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongLongLongLongFullyDeterminedKeySorter is the Kernel for whole keys of 28 bytes.
type LongLongLongLongFullyDeterminedKeySorter struct{}

func (LongLongLongLongFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[32]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asLong(&e[8]) = words[1][i]
		*asLong(&e[16]) = words[2][i]
		*asLong(&e[24]) = words[3][i] | uint64(ref)
	}
}

func (LongLongLongLongFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[32]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1, c2, c3 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16]), *asLong(&e[24])
		_, less := bits.Sub64(c3, *asLong(&b[24]), 0)
		_, less = bits.Sub64(c2, *asLong(&b[16]), less)
		_, less = bits.Sub64(c1, *asLong(&b[8]), less)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongLongLongLongFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[32]byte](front), memory.Cast[[32]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asLong(&a[8]), *asLong(&b[8]) = *asLong(&b[8]), *asLong(&a[8])
		*asLong(&a[16]), *asLong(&b[16]) = *asLong(&b[16]), *asLong(&a[16])
		*asLong(&a[24]), *asLong(&b[24]) = *asLong(&b[24]), *asLong(&a[24])
	}
}

func (LongLongLongLongFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[32]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongLongLongLongFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[32]byte](dst), memory.Cast[[32]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asLong(&a[8]) = *asLong(&b[8])
		*asLong(&a[16]) = *asLong(&b[16])
		*asLong(&a[24]) = *asLong(&b[24])
	}
}

func (LongLongLongLongFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[32]byte](src)
	to := memory.Cast[[32]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1, c2, c3 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16]), *asLong(&e[24])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(c3, *asLong(&b[24]), 0)
			_, less = bits.Sub64(c2, *asLong(&b[16]), less)
			_, less = bits.Sub64(c1, *asLong(&b[8]), less)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asLong(&a[8]) = *asLong(&b[8])
			*asLong(&a[16]) = *asLong(&b[16])
			*asLong(&a[24]) = *asLong(&b[24])
			a = b
		}
		*asLong(&a[0]), *asLong(&a[8]), *asLong(&a[16]), *asLong(&a[24]) = c0, c1, c2, c3
	}
}

func (LongLongLongLongFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[32]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = uint32(*asLong(&e[24]))
	}
}

func (LongLongLongLongFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongLongLongLongNonFullyDeterminedKeySorter is the Kernel for prefixes of 28 bytes.
type LongLongLongLongNonFullyDeterminedKeySorter struct {
	LongLongLongLongFullyDeterminedKeySorter
}

func (LongLongLongLongNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[32]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) && *asLong(&a[8]) == *asLong(&b[8]) && *asLong(&a[16]) == *asLong(&b[16]) && (*asLong(&a[24])^*asLong(&b[24]))>>32 == 0 {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}

// LongLongLongLongIntFullyDeterminedKeySorter is the Kernel for whole keys of 32 bytes.
type LongLongLongLongIntFullyDeterminedKeySorter struct{}

func (LongLongLongLongIntFullyDeterminedKeySorter) Write(dst []byte, words *Words, refs []uint32) {
	entries := memory.Cast[[36]byte](dst)[:len(refs)]
	for i, ref := range refs {
		e := &entries[i]
		*asLong(&e[0]) = words[0][i]
		*asLong(&e[8]) = words[1][i]
		*asLong(&e[16]) = words[2][i]
		*asLong(&e[24]) = words[3][i]
		*asInt(&e[32]) = ref
	}
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Run(src []byte, descending uint64) bool {
	entries := memory.Cast[[36]byte](src)
	for i := 1; i < len(entries); i++ {
		e, b := &entries[i], &entries[i-1]
		c0, c1, c2, c3, c4 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16]), *asLong(&e[24]), *asInt(&e[32])
		_, less := bits.Sub64(uint64(c4), uint64(*asInt(&b[32])), 0)
		_, less = bits.Sub64(c3, *asLong(&b[24]), less)
		_, less = bits.Sub64(c2, *asLong(&b[16]), less)
		_, less = bits.Sub64(c1, *asLong(&b[8]), less)
		_, less = bits.Sub64(c0, *asLong(&b[0]), less)
		if less != descending {
			return false
		}
	}
	return true
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Mirror(front, back []byte) {
	left, right := memory.Cast[[36]byte](front), memory.Cast[[36]byte](back)
	for i := range left {
		a, b := &left[i], &right[len(right)-1-i]
		*asLong(&a[0]), *asLong(&b[0]) = *asLong(&b[0]), *asLong(&a[0])
		*asLong(&a[8]), *asLong(&b[8]) = *asLong(&b[8]), *asLong(&a[8])
		*asLong(&a[16]), *asLong(&b[16]) = *asLong(&b[16]), *asLong(&a[16])
		*asLong(&a[24]), *asLong(&b[24]) = *asLong(&b[24]), *asLong(&a[24])
		*asInt(&a[32]), *asInt(&b[32]) = *asInt(&b[32]), *asInt(&a[32])
	}
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64) {
	entries := memory.Cast[[36]byte](src)
	for i := range entries {
		word := d.word(&entries[i][0])
		differing |= word ^ like
		counts[d.of(word)]++
	}
	return differing
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Scatter(dst, src []byte, d Digit, next []uint32) {
	to, from := memory.Cast[[36]byte](dst), memory.Cast[[36]byte](src)
	for i := range from {
		b := &from[i]
		slot := &next[d.of(d.word(&b[0]))]
		a := &to[*slot]
		*slot++
		*asLong(&a[0]) = *asLong(&b[0])
		*asLong(&a[8]) = *asLong(&b[8])
		*asLong(&a[16]) = *asLong(&b[16])
		*asLong(&a[24]) = *asLong(&b[24])
		*asInt(&a[32]) = *asInt(&b[32])
	}
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Insert(dst, src []byte) {
	from := memory.Cast[[36]byte](src)
	to := memory.Cast[[36]byte](dst)[:len(from)]
	for i := range from {
		e, a := &from[i], &to[i]
		c0, c1, c2, c3, c4 := *asLong(&e[0]), *asLong(&e[8]), *asLong(&e[16]), *asLong(&e[24]), *asInt(&e[32])
		for j := i - 1; j >= 0; j-- {
			b := &to[j]
			_, less := bits.Sub64(uint64(c4), uint64(*asInt(&b[32])), 0)
			_, less = bits.Sub64(c3, *asLong(&b[24]), less)
			_, less = bits.Sub64(c2, *asLong(&b[16]), less)
			_, less = bits.Sub64(c1, *asLong(&b[8]), less)
			_, less = bits.Sub64(c0, *asLong(&b[0]), less)
			if less == 0 {
				break
			}
			*asLong(&a[0]) = *asLong(&b[0])
			*asLong(&a[8]) = *asLong(&b[8])
			*asLong(&a[16]) = *asLong(&b[16])
			*asLong(&a[24]) = *asLong(&b[24])
			*asInt(&a[32]) = *asInt(&b[32])
			a = b
		}
		*asLong(&a[0]), *asLong(&a[8]), *asLong(&a[16]), *asLong(&a[24]), *asInt(&a[32]) = c0, c1, c2, c3, c4
	}
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Refs(dst []uint32, src []byte) {
	entries := memory.Cast[[36]byte](src)[:len(dst)]
	for i := range dst {
		e := &entries[i]
		dst[i] = *asInt(&e[32])
	}
}

func (LongLongLongLongIntFullyDeterminedKeySorter) Tie([]byte) (start, end int) { return 0, 0 }

// LongLongLongLongIntNonFullyDeterminedKeySorter is the Kernel for prefixes of 32 bytes.
type LongLongLongLongIntNonFullyDeterminedKeySorter struct {
	LongLongLongLongIntFullyDeterminedKeySorter
}

func (LongLongLongLongIntNonFullyDeterminedKeySorter) Tie(src []byte) (start, end int) {
	entries := memory.Cast[[36]byte](src)
	for end = 1; end < len(entries); end++ {
		if a, b := &entries[start], &entries[end]; *asLong(&a[0]) == *asLong(&b[0]) && *asLong(&a[8]) == *asLong(&b[8]) && *asLong(&a[16]) == *asLong(&b[16]) && *asLong(&a[24]) == *asLong(&b[24]) {
			continue
		}
		if end-start > 1 {
			break
		}
		start = end
	}
	if end-start > 1 {
		return start, end
	}
	return 0, 0
}
