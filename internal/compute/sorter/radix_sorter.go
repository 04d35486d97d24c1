package sorter

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/flottdb/flott/internal/compute/sorter/kernel"
	"github.com/flottdb/flott/internal/data/memory"
)

const (
	// Buckets up to this size are left to an insertion sort.
	smallBucket = 24
	// Up to this many entries lie in the processor's cache, where a digit can have about a value for each.
	cachedEntries   = 1 << 16
	cachedDigitBits = 14
	// More are counted by a wide digit, which is then narrowed until few enough of its values occur:
	// every bucket in use takes a cache line and a TLB entry.
	wideDigitBits = 16
	maxFanOut     = 256
)

// radixSorter drives one generated kernel: run detection, then a stable MSD radix sort, then insertion by word compare.
// A pass consumes some bits of the key, so no input takes more than linear time.
type radixSorter struct {
	kernel kernel.Kernel
	name   string
	// size is the bytes of an entry.
	size int
}

func (r *radixSorter) Name() string { return r.name }

func (r *radixSorter) sort(w *worker, l *keyLayout, refs []uint32) {
	r.sortPrefixes(w, l, refs)
	w.settleTies()
}

// sortPrefixes orders refs as far as the layout goes, and notes the ties.
func (r *radixSorter) sortPrefixes(w *worker, l *keyLayout, refs []uint32) {
	n := len(refs)
	if n < 2 || l.bits == 0 && l.determined {
		return
	}
	data := memory.Alloc[byte](n * r.size)
	defer memory.Free(data)
	w.share(n, func(w *worker, part, parts int) {
		start := n * part / parts
		for lo, hi := range w.blocks(n*(part+1)/parts - start) {
			block := refs[start+lo : start+hi]
			words := w.encoder.keys(l, w.table, block)
			r.kernel.Write(data[(start+lo)*r.size:], &words, block)
		}
	})
	pass := radixPass{r, w, l}
	if n <= smallBucket {
		r.kernel.Insert(data, data)
	} else if !pass.orderRun(data, n) {
		spare := memory.Alloc[byte](n * r.size)
		defer memory.Free(spare)
		if n <= cachedEntries {
			pass.sort(data, spare, n, 0, 0, true)
		} else if ends, bit := pass.partition(data, spare, n, 0, 0); ends != nil {
			pass.sortBuckets(spare, data, ends, bit, refs)
			return
		}
	}
	pass.finish(data, refs)
}

// radixPass is one worker's sort of entries of one layout.
type radixPass struct {
	*radixSorter
	w      *worker
	layout *keyLayout
}

func (p radixPass) slice(entries []byte, lo, hi int) []byte { return entries[lo*p.size : hi*p.size] }

// orderRun sorts entries that already ascend or descend, and reports whether they did.
func (p radixPass) orderRun(data []byte, n int) bool {
	descending := uint64(1)
	if p.kernel.Run(p.slice(data, 0, 2), 0) {
		descending = 0
	}
	for lo, hi := range p.w.stretches(n) {
		if !p.kernel.Run(p.slice(data, max(lo-1, 0), hi), descending) {
			return false
		}
	}
	if descending == 1 {
		for lo, hi := range p.w.stretches(n >> 1) {
			p.kernel.Mirror(p.slice(data, lo, hi), p.slice(data, n-hi, n-lo))
		}
	}
	return true
}

// sortBuckets sorts and finishes the buckets of a large input one by one, each while it is in the cache.
func (p radixPass) sortBuckets(data, spare []byte, ends []uint32, bit int, refs []uint32) {
	ends = slices.Compact(ends)
	n := len(refs)
	p.w.share(n, func(w *worker, part, parts int) {
		pass, lo := radixPass{p.radixSorter, w, p.layout}, 0
		var scratch []byte // the same for all of the part's buckets, so that it too stays in the cache
		for _, end := range ends {
			hi := int(end)
			if hi > lo && lo*parts/n == part {
				if scratch == nil {
					scratch = spare[lo*p.size:]
				}
				pass.sort(p.slice(data, lo, hi), p.slice(scratch, 0, hi-lo), hi-lo, bit, 1, true)
				pass.finish(p.slice(data, lo, hi), refs[lo:hi])
			}
			lo = hi
		}
	})
}

// sort orders the n entries in data, whose keys are equal before a bit. It leaves them in data if home, and otherwise in spare.
func (p radixPass) sort(data, spare []byte, n, bit, depth int, home bool) {
	out := spare
	if home {
		out = data
	}
	if n <= smallBucket {
		p.kernel.Insert(out, data)
		return
	}
	ends, bit := p.partition(data, spare, n, bit, depth)
	if ends == nil {
		if !home {
			for lo, hi := range p.w.stretches(n) {
				copy(p.slice(spare, lo, hi), p.slice(data, lo, hi))
			}
		}
		return
	}
	// One insertion sort serves a whole row of small buckets, since no entry leaves its own.
	done, lo := 0, 0
	for _, end := range ends {
		hi := int(end)
		if hi-lo > smallBucket {
			p.kernel.Insert(p.slice(out, done, lo), p.slice(spare, done, lo))
			p.sort(p.slice(spare, lo, hi), p.slice(data, lo, hi), hi-lo, bit, depth+1, !home)
			done = hi
		}
		lo = hi
	}
	p.kernel.Insert(p.slice(out, done, n), p.slice(spare, done, n))
}

// partition moves entries from data to spare in the order of the first digit, from a bit on, in which they differ.
// It returns where each bucket ends, and the bit after the digit. If the keys are equal, or on an error, it returns nil.
func (p radixPass) partition(data, spare []byte, n, bit, depth int) (ends []uint32, nextBit int) {
	width := min(bits.Len(uint(n)), cachedDigitBits)
	if n > cachedEntries {
		width = wideDigitBits
	}
	for bit < p.layout.bits && p.w.err == nil {
		wordEnd := bit | 63 + 1
		nextBit = min(bit+width, wordEnd, p.layout.bits)
		d := kernel.Digit{Offset: bit >> 6 << 3, Shift: uint(wordEnd - nextBit), Mask: 1<<(nextBit-bit) - 1}
		counts := p.w.histogram(depth, 1<<(nextBit-bit))
		first, differing := binary.NativeEndian.Uint64(data[d.Offset:]), uint64(0)
		for lo, hi := range p.w.stretches(n) {
			differing |= p.kernel.Count(p.slice(data, lo, hi), d, first, counts)
		}
		if differing>>d.Shift == 0 {
			bit = wordEnd - bits.Len64(differing)
			continue
		}
		for n > cachedEntries && occupied(counts) > maxFanOut {
			counts, d.Shift, d.Mask, nextBit = halve(counts), d.Shift+1, d.Mask>>1, nextBit-1
		}
		startsOf(counts)
		for lo, hi := range p.w.stretches(n) {
			p.kernel.Scatter(spare, p.slice(data, lo, hi), d, counts)
		}
		if p.w.err == nil {
			return counts, nextBit
		}
	}
	return nil, 0
}

// startsOf turns the sizes of buckets into the places where they start.
func startsOf(counts []uint32) {
	start := uint32(0)
	for digit, count := range counts {
		counts[digit] = start
		start += count
	}
}

func occupied(counts []uint32) (n int) {
	for _, count := range counts {
		n += int(min(count, 1))
	}
	return n
}

// halve turns a histogram into that of a digit without its last bit.
func halve(counts []uint32) []uint32 {
	half := counts[:len(counts)>>1]
	for i := range half {
		half[i] = counts[2*i] + counts[2*i+1]
	}
	return half
}

// finish copies the references of sorted entries, and notes the ties among them.
func (p radixPass) finish(data []byte, refs []uint32) {
	for lo, hi := range p.w.stretches(len(refs)) {
		p.kernel.Refs(refs[lo:hi], p.slice(data, lo, hi))
	}
	for lo, n := 0, len(refs); lo < n-1 && p.w.err == nil; {
		hi := min(lo+stretchRows, n)
		start, end := p.kernel.Tie(p.slice(data, lo, hi))
		if end == 0 {
			p.w.step(hi - lo)
			lo = hi - 1
			continue
		}
		start, end = lo+start, lo+end
		// A tie that reaches the end of a stretch may go on in the next.
		for end == hi && hi < n && p.w.step(stretchRows) {
			hi = min(end+stretchRows, n)
			if first, last := p.kernel.Tie(p.slice(data, end-1, hi)); first == 0 && last > 0 {
				end += last - 1
			}
		}
		p.w.noteTie(refs[start:end], p.layout.rest)
		p.w.step(end - start)
		lo = end
	}
}
