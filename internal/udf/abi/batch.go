package abi

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

// HeaderSize is the size of what starts a reply, a batch and a column: two 32-bit numbers.
const HeaderSize = 8

// Column is one column of a batch. Words are read in place, which takes a little-endian machine and messages that
// start at a multiple of 8.
type Column struct {
	// Nulls is empty, or has a bit for each row.
	Nulls []uint64
	// Slots has a word for each row: an integer, the bits of a float64, or where the row's Text ends.
	Slots []uint64
	Text  []byte
}

// Reset makes c a column of arbitrary slots without NULLs or text, in the storage that it has.
func (c *Column) Reset(rows int) {
	if cap(c.Slots) < rows {
		c.Slots = make([]uint64, rows)
	}
	c.Nulls, c.Slots, c.Text = c.Nulls[:0], c.Slots[:rows], c.Text[:0]
}

// IsNull reports whether a row is NULL.
func (c *Column) IsNull(row int) bool { return len(c.Nulls) > 0 && c.Nulls[row>>6]>>(row&63)&1 != 0 }

// SetNull makes a row NULL. It leaves the slot alone.
func (c *Column) SetNull(row int) {
	if len(c.Nulls) == 0 {
		c.Nulls = append(c.Nulls, make([]uint64, (len(c.Slots)+63)/64)...)
	}
	c.Nulls[row>>6] |= 1 << (row & 63)
}

// Bounds returns where a row lies in Text. It trusts the slots.
func (c *Column) Bounds(row int) (start, end uint64) {
	if row > 0 {
		start = c.Slots[row-1]
	}
	return start, c.Slots[row]
}

// AppendHeader appends a status and 0 for a reply, or the numbers of rows and columns for a batch.
func AppendHeader(dst []byte, first, second uint32) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(first)|uint64(second)<<32)
}

// ReadHeader returns the numbers at the start of src, which has at least HeaderSize bytes.
func ReadHeader(src []byte) (first, second uint32) {
	return binary.LittleEndian.Uint32(src), binary.LittleEndian.Uint32(src[4:])
}

// AppendColumn appends a column to a batch.
func AppendColumn(dst []byte, c *Column) []byte {
	dst = AppendHeader(dst, uint32(min(len(c.Nulls), 1)), uint32(len(c.Text)))
	dst = append(append(append(dst, asBytes(c.Nulls)...), asBytes(c.Slots)...), c.Text...)
	return append(dst, make([]byte, -len(c.Text)&7)...)
}

var errShort = errors.New("a batch ends early")

// ReadBatch points columns into the batch that starts src. It checks the number of columns and the size of every
// part, but not the slots.
func ReadBatch(src []byte, columns []Column) (rows int, rest []byte, err error) {
	if len(src) < HeaderSize {
		return 0, nil, errShort
	}
	count, width := ReadHeader(src)
	if uint64(width) != uint64(len(columns)) {
		return 0, nil, errors.New("a batch has the wrong number of columns")
	}
	src = src[HeaderSize:]
	for i := range columns {
		if len(src) < HeaderSize {
			return 0, nil, errShort
		}
		hasNulls, textSize := ReadHeader(src)
		if hasNulls > 1 {
			return 0, nil, errors.New("the NULL flag of a column is neither 0 nor 1")
		}
		slots := HeaderSize + uint64(hasNulls)*((uint64(count)+63)/64*8)
		text := slots + uint64(count)*8
		end := text + (uint64(textSize)+7)&^7
		if end > uint64(len(src)) {
			return 0, nil, errShort
		}
		columns[i] = Column{asWords(src[HeaderSize:slots]), asWords(src[slots:text]), src[text : text+uint64(textSize)]}
		src = src[end:]
	}
	return int(count), src, nil
}

func asBytes(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*8)
}

func asWords(b []byte) []uint64 {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(&b[0])), len(b)/8)
}
