package joinfilter

import (
	"math/bits"
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// A bitmap is exact and is read in the order of sorted keys, so it may be far larger than a Bloom filter.
	bitmapBitsPerKey, freeBitmapBits = 512, 1 << 18
	bloomBitsPerKey                  = 16
	bloomMultiplier                  = 0x9e3779b97f4a7c15
)

type form uint8

const (
	formRange  form = iota // the bounds alone
	formBitmap             // a bit for each value within them, and a clear one after
	formBloom              // three bits in one word for each value
)

// Filter passes every value that is a key of a join's build side, and perhaps some others. It is safe for concurrent use.
type Filter struct {
	form            form
	ordered         bool
	least, greatest int64
	words           []uint64
	shift           uint
}

// newFilter takes no more than maxWords.
func newFilter(k keys, ordered bool, maxWords int) *Filter {
	f := &Filter{ordered: ordered, least: k.least, greatest: k.greatest}
	switch span := uint64(k.greatest - k.least); {
	case k.tooMany || len(k.values) == 0:
	case ordered && span < min(uint64(len(k.values))*bitmapBitsPerKey+freeBitmapBits, uint64(maxWords)*64):
		f.form, f.words = formBitmap, memory.Zeroed[uint64](int((span+1)>>6)+1)
		for _, x := range k.values {
			at := uint64(x - k.least)
			f.words[at>>6] |= 1 << (at & 63)
		}
	default:
		power := bits.Len(uint(len(k.values) * bloomBitsPerKey / 64))
		f.form, f.words, f.shift = formBloom, memory.Zeroed[uint64](2<<power), uint(63-power)
		for _, x := range k.values {
			word, mask := f.locate(x)
			f.words[word] |= mask
		}
	}
	return f
}

func (f *Filter) locate(x int64) (word, mask uint64) {
	hi, lo := bits.Mul64(uint64(x), bloomMultiplier)
	hash := (hi ^ lo) * bloomMultiplier
	return hash >> (f.shift & 63), 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}

// Empty reports whether no value passes.
func (f *Filter) Empty() bool { return f.least > f.greatest }

// Ordered reports whether the keys are int64, and so whether Overlaps can tell anything.
func (f *Filter) Ordered() bool { return f.ordered }

// Overlaps reports whether a value between two others, or one of them, may pass.
func (f *Filter) Overlaps(least, greatest int64) bool {
	least, greatest = max(least, f.least), min(greatest, f.greatest)
	if least > greatest || f.form != formBitmap {
		return least <= greatest
	}
	from, to := uint64(least-f.least), uint64(greatest-f.least)
	first, last := ^uint64(0)<<(from&63), ^uint64(0)>>(63-to&63)
	words := f.words[from>>6 : to>>6+1]
	if len(words) == 1 {
		return words[0]&first&last != 0
	}
	return words[0]&first|words[len(words)-1]&last != 0 || slices.ContainsFunc(words[1:len(words)-1], func(word uint64) bool { return word != 0 })
}

// Scratch is the space in which one task applies filters.
type Scratch struct {
	arena  *vector.Arena
	rows   vector.Scratch[int32]
	hashes vector.Scratch[uint64]
	dense  *vector.Vector
}

// NewScratch returns space for one column, which lasts as long as the arena.
func NewScratch(arena *vector.Arena) *Scratch {
	return &Scratch{arena: arena, rows: vector.NewScratch[int32](arena), hashes: vector.NewScratch[uint64](arena)}
}

// Select returns those of the rows whose values pass. They are valid until the scratch is used again.
func (f *Filter) Select(v *vector.Vector, rows []int32, s *Scratch) []int32 {
	kept, n := s.rows.Take(len(rows)), 0
	if len(v.Nulls) > 0 {
		for _, row := range rows {
			if kept[n] = row; !v.IsNull(int(row)) {
				n++
			}
		}
		rows, n = kept[:n], 0
	}
	values, words, least, span := v.Ints, f.words, f.least, uint64(f.greatest-f.least)
	switch {
	case f.Empty():
	case !f.ordered:
		return f.selectByHash(v, rows, kept, s)
	case f.form == formBitmap:
		return selectInBitmap(kept, values, rows, words, least, span+1)
	case f.form == formBloom:
		for _, row := range rows {
			word, mask := f.locate(values[row])
			if kept[n] = row; mask&^words[word] == 0 {
				n++
			}
		}
	default:
		for _, row := range rows {
			if kept[n] = row; uint64(values[row]-least) <= span {
				n++
			}
		}
	}
	return kept[:n]
}

// selectInBitmap has no branch on a value: whether that is within the bounds is as hard to foresee as its bit.
func selectInBitmap(kept []int32, values []int64, rows []int32, words []uint64, least int64, outside uint64) []int32 {
	n := 0
	if len(rows) == len(values) {
		for row, x := range values {
			at := min(uint64(x-least), outside)
			kept[n] = int32(row)
			n += int(words[at>>6] >> (at & 63) & 1)
		}
		return kept[:n]
	}
	for _, row := range rows {
		at := min(uint64(values[row]-least), outside)
		kept[n] = row
		n += int(words[at>>6] >> (at & 63) & 1)
	}
	return kept[:n]
}

func (f *Filter) selectByHash(v *vector.Vector, rows, kept []int32, s *Scratch) []int32 {
	if f.form != formBloom {
		return rows
	}
	if len(rows) < v.Len() {
		if s.dense == nil {
			s.dense = s.arena.New(v.Type)
		}
		s.dense.Gather(v, rows)
		v = s.dense
	}
	hashes, n := s.hashes.Take(len(rows)), 0
	vector.Hash([]*vector.Vector{v}, hashes)
	for i, row := range rows {
		word, mask := f.locate(int64(hashes[i]))
		if kept[n] = row; mask&^f.words[word] == 0 {
			n++
		}
	}
	return kept[:n]
}
