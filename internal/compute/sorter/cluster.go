package sorter

import "github.com/flottdb/flott/internal/data/memory"

// cachedBytes is the size of a buffer from which a gather stops finding its rows in the processor's cache.
const cachedBytes = 2 << 20

// clusters reports whether pages are clustered as they fill. That is a radix pass, which the generic sorter does without.
func (s *Sorter) clusters() bool {
	return s.options.CodeGeneration && s.limit > MaxTopN && s.buffer.fullBytes >= cachedBytes
}

// clusterPage roughly orders a page that has just filled, and is still in the cache: by the first 16 bits of its keys.
//
// Rows that are close in the result then lie close in each page. The sort's first scatter and the gather of the payload
// advance through all pages in step, where they would otherwise miss the cache and the TLB for every value.
// Equal keys keep their order, so the sort stays stable.
func (s *Sorter) clusterPage(number int) {
	if len(s.layout.fields) == 0 {
		return
	}
	lead := keyLayout{}
	for _, f := range s.layout.fields {
		lead.add(f, f.bits, 16)
	}
	// An item is a row's 16 bits, then its number in the page.
	scratch := memory.Alloc[uint32](2 * pageRows)
	defer memory.Free(scratch)
	items, spare := (*[pageRows]uint32)(scratch), (*[pageRows]uint32)(scratch[pageRows:])
	var low, high [256]uint32
	for lo := 0; lo < pageRows; lo += blockRows {
		words := s.worker.encoder.keys(&lead, s.buffer.table, sequence(spare[:blockRows], number<<pageBits+lo))
		for i, word := range words[0] {
			items[(lo+i)&(pageRows-1)] = uint32(word>>32) | uint32(lo+i)
			low[uint8(word>>48)]++
			high[word>>56]++
		}
	}
	if monotone(items[:]) {
		return // already clustered, and perhaps part of a run
	}
	startsOf(low[:])
	for _, item := range items {
		slot := &low[uint8(item>>16)]
		spare[*slot&(pageRows-1)] = item
		*slot++
	}
	startsOf(high[:])
	for _, item := range spare {
		slot := &high[item>>24]
		items[*slot&(pageRows-1)] = item & (pageRows - 1)
		*slot++
	}
	s.buffer.permute(number, memory.Cast[int32](items[:]))
}

// monotone reports whether the items' keys never fall, or never rise.
func monotone(items []uint32) bool {
	rises, falls := false, false
	for i := 1; i < len(items) && (!rises || !falls); i++ {
		a, b := items[i-1]>>16, items[i]>>16
		rises, falls = rises || a < b, falls || a > b
	}
	return !rises || !falls
}
