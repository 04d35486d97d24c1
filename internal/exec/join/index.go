package join

import (
	"context"
	"math"
	"math/bits"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// link is a build row's number plus one, or 0 for no row.
type link = uint32

// indexStep is the number of rows indexed between offers of the CPU.
const indexStep = 1 << 14

// index finds the build rows that may match a probe row. They form a chain through table.next.
type index interface {
	// heads keeps those of the probe rows that have a chain, and writes the first link of each.
	heads(p *lookup, rows []int32, links []link) int
	// exact reports whether every row of a chain has the probe row's key.
	exact() bool
	footprint() int64
	release()
}

// lookup is the key columns of a probe batch, with the scratch space of the task that probes.
type lookup struct {
	keys   vector.Batch
	dense  *vector.Batch
	hashes vector.Scratch[uint64]
}

// wholeIndex chains all build rows together, for a join without keys.
type wholeIndex struct{ first link }

func newWholeIndex(next []link) wholeIndex {
	if len(next) == 0 {
		return wholeIndex{}
	}
	for row := range next {
		next[row] = link(row + 2)
	}
	next[len(next)-1] = 0
	return wholeIndex{first: 1}
}

func (x wholeIndex) heads(p *lookup, rows []int32, links []link) int {
	if x.first == 0 {
		return 0
	}
	for i := range rows {
		links[i] = x.first
	}
	return copy(rows, p.keys.Selected())
}

func (wholeIndex) exact() bool      { return true }
func (wholeIndex) footprint() int64 { return 0 }
func (wholeIndex) release()         {}

// rankIndex serves one integer key whose values are not too sparse, with no hashing and no comparison. It has a bit for
// each value of the range. A word holds 32 of them below a count of the bits set in earlier words, so one load gives both
// whether a value is present and its rank among those that are, which is its place in first.
type rankIndex struct {
	least int64
	words []uint64
	first []link
}

// rankRange returns the range of the keys, if it suits a rankIndex.
func rankRange(key *vector.Vector) (least int64, words int, ok bool) {
	const bitsPerRow, freeBits = 256, 1 << 16
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for row, x := range key.Ints {
		if !key.IsNull(row) {
			least, greatest = min(least, x), max(greatest, x)
		}
	}
	span := uint64(greatest - least)
	return least, int(span>>5) + 1, least <= greatest && span < uint64(key.Len())*bitsPerRow+freeBits
}

func newRankIndex(ctx context.Context, cpu operator.CPU, key *vector.Vector, least int64, words int, next []link) (*rankIndex, error) {
	x := &rankIndex{least: least, words: memory.Zeroed[uint64](words)}
	err := inSteps(ctx, cpu, len(next), func(from, to int) {
		for row := from; row < to; row++ {
			if at := uint64(key.Ints[row] - least); !key.IsNull(row) {
				x.words[at>>5] |= 1 << (at & 31)
			}
		}
	})
	if err != nil {
		return x, err
	}
	distinct := 0
	for w, word := range x.words {
		x.words[w] |= uint64(distinct) << 32
		distinct += bits.OnesCount64(word)
	}
	x.first = memory.Zeroed[link](distinct)
	return x, inSteps(ctx, cpu, len(next), func(from, to int) {
		for row := from; row < to; row++ {
			if at := uint64(key.Ints[row] - least); !key.IsNull(row) {
				first := &x.first[rank(x.words[at>>5], at)]
				next[row], *first = *first, link(row+1)
			}
		}
	})
}

func rank(word, at uint64) uint32 {
	return uint32(word>>32) + uint32(bits.OnesCount32(uint32(word)&(1<<(at&31)-1)))
}

func (x *rankIndex) heads(p *lookup, rows []int32, links []link) int {
	key, words, least := p.keys.Cols[0], x.words, x.least
	selected := p.keys.Selected()
	if key.Wide || len(key.Nulls) > 0 {
		kept := rows[:0]
		for _, row := range selected {
			if !key.IsNull(int(row)) && (!key.Wide || key.Wides[row].Fits64()) {
				kept = append(kept, row)
			}
		}
		selected = kept
	}
	values, stride := key.Ints, uint(0)
	if key.Wide {
		values, stride = memory.Cast[int64](key.Wides), 1
	}
	found := 0
	for _, row := range selected {
		if at := uint64(values[row<<(stride&1)] - least); at>>5 < uint64(len(words)) {
			rows[found] = row
			found += int(words[at>>5] >> (at & 31) & 1)
		}
	}
	for i, row := range rows[:found] {
		at := uint64(values[row<<(stride&1)] - least)
		links[i] = x.first[rank(words[at>>5], at)]
	}
	return found
}

func (*rankIndex) exact() bool        { return true }
func (x *rankIndex) footprint() int64 { return memory.SizeOf(x.words) + memory.SizeOf(x.first) }

func (x *rankIndex) release() {
	memory.Free(x.words)
	memory.Free(x.first)
}

// hashIndex serves any keys. A bucket holds the first link of its chain below a 32-bit Bloom filter of the chain's
// hashes, so that most probe rows without a match are dropped after one load.
type hashIndex struct {
	buckets []uint64
	shift   uint
}

func bloomBits(hash uint64) uint64 { return (1<<(hash>>20&31) | 1<<(hash>>25&31)) << 32 }

// newHashIndex leaves out the rows in skipped.
func newHashIndex(ctx context.Context, cpu operator.CPU, keys *vector.Batch, skipped vector.Bitmap, next []link) (*hashIndex, error) {
	power := bits.Len(uint(keys.Len + keys.Len/2 + 1))
	x := &hashIndex{buckets: memory.Zeroed[uint64](1 << power), shift: uint(64 - power)}
	var arena vector.Arena
	defer arena.Release()
	part := &vector.Batch{}
	for _, key := range keys.Cols {
		part.Cols = append(part.Cols, arena.New(key.Type))
	}
	rowSpace, hashSpace := vector.NewScratch[int32](&arena), vector.NewScratch[uint64](&arena)
	return x, inSteps(ctx, cpu, keys.Len, func(from, to int) {
		rows, hashes := rowSpace.Take(to - from)[:0], hashSpace.Take(to-from)
		for row := from; row < to; row++ {
			if !skipped.Has(row) {
				rows = append(rows, int32(row))
			}
		}
		part.Gather(keys, rows)
		vector.Hash(part.Cols, hashes[:len(rows)])
		for i, row := range rows {
			bucket := &x.buckets[hashes[i]>>(x.shift&63)]
			next[row] = link(*bucket)
			*bucket = *bucket>>32<<32 | bloomBits(hashes[i]) | uint64(row+1)
		}
	})
}

func (x *hashIndex) heads(p *lookup, rows []int32, links []link) int {
	hashes := p.hashes.Take(p.keys.Rows())
	vector.Hash(p.dense.Dense(&p.keys).Cols, hashes)
	buckets, shift, found := x.buckets, x.shift&63, 0
	for i, row := range p.keys.Selected() {
		bucket := buckets[hashes[i]>>shift]
		rows[found], links[found] = row, link(bucket)
		if bloomBits(hashes[i])&^bucket == 0 {
			found++
		}
	}
	return found
}

func (*hashIndex) exact() bool        { return false }
func (x *hashIndex) footprint() int64 { return memory.SizeOf(x.buckets) }
func (x *hashIndex) release()         { memory.Free(x.buckets) }

func inSteps(ctx context.Context, cpu operator.CPU, rows int, step func(from, to int)) error {
	for from := 0; from < rows; from += indexStep {
		if err := cpu.Yield(ctx); err != nil {
			return err
		}
		step(from, min(from+indexStep, rows))
	}
	return nil
}
