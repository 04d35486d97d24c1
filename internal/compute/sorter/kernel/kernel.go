// Package kernel holds the inner loops of the sort, generated for each layout of an entry.
package kernel

import (
	"unsafe"

	"github.com/flottdb/flott/internal/compute/sorter/model"
)

//go:generate go run ../generate kernels.gen.go

// Words holds the keys of some rows: Words[w][i] is word w of row i, and word 0 is the most significant.
type Words [model.MaxKeyBytes / 8][]uint64

// Kernel works on arrays of entries of one layout, passed as their bytes. No two entries are equal, since their references differ.
type Kernel interface {
	// Write makes an entry of each key and reference.
	Write(dst []byte, words *Words, refs []uint32)
	// Run reports whether the entries ascend or, if descending is 1, descend.
	Run(src []byte, descending uint64) bool
	// Mirror swaps the first of front with the last of back, and so on. They have the same length.
	Mirror(front, back []byte)
	// Count adds each entry to the count of its digit. It returns the bits in which the digit's word ever differs from like.
	Count(src []byte, d Digit, like uint64, counts []uint32) (differing uint64)
	// Scatter moves each entry to the position that next has for its digit, and advances that.
	Scatter(dst, src []byte, d Digit, next []uint32)
	// Insert sorts src into dst, which may be src, by insertion.
	Insert(dst, src []byte)
	// Refs copies the entries' references.
	Refs(dst []uint32, src []byte)
	// Tie returns the first stretch of sorted entries whose order the keys leave open, or 0, 0.
	Tie(src []byte) (start, end int)
}

// Digit is some adjacent bits of one word of the key.
type Digit struct {
	// Offset is the word's place in the entry, in bytes.
	Offset int
	Shift  uint
	Mask   uint64
}

func (d Digit) word(entry *byte) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(entry), d.Offset))
}

func (d Digit) of(word uint64) uint64 { return word >> (d.Shift & 63) & d.Mask }

// Entries are packed, so a Long is aligned to four bytes only, which amd64 and arm64 allow.
func asLong(p *byte) *uint64 { return (*uint64)(unsafe.Pointer(p)) }

func asInt(p *byte) *uint32 { return (*uint32)(unsafe.Pointer(p)) }
