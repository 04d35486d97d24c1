package sorter

import (
	"math"
	"math/bits"

	"github.com/flottdb/flott/internal/compute/sorter/model"
)

// part names a number that is read from a value, and that orders values whose earlier parts are equal.
type part uint8

const (
	partNull   part = iota // 1 for NULL
	partHigh               // the upper half of a 128-bit decimal
	partNumber             // an integer, the lower half of a decimal, or a float as OrderedFloat gives it
	partText               // eight bytes of a string, padded with zeros
	partLength             // a string's length, which tells padding from zero bytes
)

// field is some bits of a normalized key: the top ones of (part - base) ^ flip, taken as a number of width bits.
type field struct {
	column int
	part   part
	// offset is where partText starts in the string.
	offset      int
	base, flip  uint64
	width, bits int
	// nullable says that the column's partNull comes earlier, and that this field is zero under a NULL.
	nullable bool
}

// position is a place in the whole key: a key's number and, in a string, a byte.
type position struct{ key, offset int }

// keyLayout packs the keys of some rows into bits that order as the rows do. What the rows have in common is left out.
//
// For ORDER BY n DESC, url, where n lies in 100..107 or is NULL and every url starts with "https://":
//
//	1 bit  n is not NULL    3 bits  ^(n - 100)    88 bits  url[8:19]
//
// That key is not determined: rows that tie in it get a layout of their own, which starts at url[19:].
type keyLayout struct {
	fields []field
	bits   int
	// determined says that the fields hold all of the key. Otherwise rest is the first place that they do not cover.
	determined bool
	rest       position
}

const (
	// A string with more bytes than this left ends the key with a prefix: narrow entries sort faster, and ties are few.
	longText = 16
	// minPrefixBits is the least that is taken of such a string. The key is then filled to its entry's size.
	minPrefixBits = 72
)

func (l *keyLayout) model() model.SorterTemplateModel { return model.ForKey(l.bits, l.determined) }

// layoutLimits says how much a layout may hold.
type layoutLimits struct {
	bits int
	// cutLongText ends the key early in a long string.
	cutLongText bool
}

var entryLimits = layoutLimits{bits: 8 * model.MaxKeyBytes, cutLongText: true}

// plan lays out the key from a position on, for rows within the bounds. There are bounds for every key.
func (l *keyLayout) plan(keys []Key, all []bounds, from position, limits layoutLimits) {
	*l = keyLayout{fields: l.fields[:0]}
	for i := from.key; i < len(keys); i++ {
		l.rest = position{key: i}
		if i == from.key {
			l.rest = from
		}
		if !l.addKey(keys[i], &all[i], limits) {
			return
		}
	}
	l.determined = true
}

// addKey reports whether the whole of a key fitted.
func (l *keyLayout) addKey(key Key, b *bounds, limits layoutLimits) bool {
	if !b.hasValues {
		return true
	}
	if b.hasNulls && !l.add(field{column: key.Column, part: partNull, flip: onesIf(!key.NullsLast), width: 1}, 1, limits.bits) {
		return false
	}
	f := field{column: key.Column, flip: onesIf(key.Descending), nullable: b.hasNulls}
	switch {
	case b.text:
		return l.addText(f, b, limits) && l.addRange(f, partLength, b.number, limits.bits)
	case b.wide:
		unsigned := interval{least: 0, greatest: -1}
		return l.addRange(f, partHigh, b.high, limits.bits) && l.addRange(f, partNumber, unsigned, limits.bits)
	default:
		return l.addRange(f, partNumber, b.number, limits.bits)
	}
}

func (l *keyLayout) addText(f field, b *bounds, limits layoutLimits) bool {
	l.rest.offset += len(b.prefix)
	longest, limit := int(b.number.greatest), limits.bits
	if limits.cutLongText && longest-l.rest.offset > longText {
		limit = min(limit, 8*model.ForKey(l.bits+minPrefixBits, false).KeyBytes)
	}
	f.part, f.width = partText, 64
	for l.rest.offset < longest {
		n := min(8, longest-l.rest.offset, (limit-l.bits)>>3)
		if n == 0 {
			return false
		}
		f.offset = l.rest.offset
		l.add(f, 8*n, limit)
		l.rest.offset += n
	}
	return true
}

func (l *keyLayout) addRange(f field, p part, r interval, limit int) bool {
	f.part, f.base, f.width = p, uint64(r.least), bits.Len64(uint64(r.greatest-r.least))
	return l.add(f, f.width, limit)
}

// add takes the top n bits of a field, or as many as fit, and reports whether all did.
func (l *keyLayout) add(f field, n, limit int) bool {
	if f.bits = min(n, limit-l.bits); f.bits > 0 {
		l.fields = append(l.fields, f)
		l.bits += f.bits
	}
	return f.bits == n
}

func onesIf(condition bool) uint64 {
	if condition {
		return math.MaxUint64
	}
	return 0
}
