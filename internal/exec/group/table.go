package group

import (
	"math/bits"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	tagMask uint64 = 0xFFFFFFFF << 32
	// cachedSlots is the size up to which a table is taken to be in the CPU's cache.
	cachedSlots = 1 << 15
	// maxGroups keeps group numbers, and the slots for them, within 32 bits.
	maxGroups = 1 << 29
)

// table numbers the distinct keys that it is shown, in order of first appearance. Group g's key is row g of keys.
//
// It is open-addressed and at most half full. A slot holds the top 32 bits of a hash, its tag, above the group's number
// plus one. The top bits of the tag are the slot's home, so growing needs no key. A batch is looked up in two passes:
// the first trusts tags, and the second compares keys a column at a time and mends the few rows that a tag misled.
type table struct {
	keys  *vector.Batch
	slots []uint64
	shift uint

	hashes  vector.Scratch[uint64]
	fresh   vector.Scratch[int32]
	unequal vector.Scratch[bool]
	touched uint64
}

func newTable(keys *vector.Batch, arena *vector.Arena) *table {
	return &table{
		keys:   keys,
		hashes: vector.NewScratch[uint64](arena), fresh: vector.NewScratch[int32](arena), unequal: vector.NewScratch[bool](arena),
	}
}

// find writes the group of each row of keys, which has no selection, adding groups as needed.
func (t *table) find(keys *vector.Batch, groups []int32) {
	t.reserve(t.keys.Len + keys.Len)
	hashes := t.hashes.Take(keys.Len)
	vector.Hash(keys.Cols, hashes)
	if len(t.slots) > cachedSlots {
		t.prefetch(hashes)
	}
	fresh := t.findByTag(hashes, groups)
	t.keys.AppendRows(keys, fresh)
	if len(fresh) == keys.Len {
		return
	}

	unequal, misled := t.unequal.Take(keys.Len), false
	clear(unequal)
	for c, col := range keys.Cols {
		misled = vector.MarkUnequal(col, vector.Sequence(keys.Len), t.keys.Cols[c], groups, unequal) || misled
	}
	for row := 0; misled && row < keys.Len; row++ {
		if unequal[row] {
			groups[row] = t.findByKey(keys, row, hashes[row])
		}
	}
}

// prefetch loads every home slot in a loop without branches, so that the cache misses overlap.
func (t *table) prefetch(hashes []uint64) {
	slots, shift := t.slots, t.shift&63
	var sum uint64
	for _, h := range hashes {
		sum += slots[h>>shift]
	}
	t.touched = sum
}

// findByTag returns the rows that start a group.
func (t *table) findByTag(hashes []uint64, groups []int32) []int32 {
	slots, shift, mask := t.slots, t.shift&63, uint64(len(t.slots)-1)
	fresh, added := t.fresh.Take(len(hashes)), 0
	groups = groups[:len(hashes)]
	for row, h := range hashes {
		at := h >> shift
		slot := slots[at]
		for (slot^h)&tagMask != 0 && slot != 0 {
			at = (at + 1) & mask
			slot = slots[at]
		}
		if slot == 0 {
			fresh[added] = int32(row)
			added++
			slot = h&tagMask | uint64(t.keys.Len+added)
			slots[at] = slot
		}
		groups[row] = int32(slot) - 1
	}
	return fresh[:added]
}

func (t *table) findByKey(keys *vector.Batch, row int, hash uint64) int32 {
	for at := hash >> t.shift; ; at = (at + 1) & uint64(len(t.slots)-1) {
		if t.slots[at] == 0 {
			t.keys.AppendRows(keys, []int32{int32(row)})
			t.slots[at] = hash&tagMask | uint64(t.keys.Len)
			return int32(t.keys.Len - 1)
		}
		group := int32(t.slots[at]) - 1
		same := (t.slots[at]^hash)&tagMask == 0
		for c := 0; same && c < len(keys.Cols); c++ {
			same = vector.Equal(keys.Cols[c], row, t.keys.Cols[c], int(group))
		}
		if same {
			return group
		}
	}
}

func (t *table) reserve(groups int) {
	if 2*groups <= len(t.slots) {
		return
	}
	power := bits.Len(uint(2*groups - 1))
	old := t.slots
	t.slots, t.shift = memory.Zeroed[uint64](1<<power), uint(64-power)
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> t.shift
		for t.slots[at] != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = slot
	}
	memory.Free(old)
}

func (t *table) footprint() int64 { return t.keys.Footprint() + memory.SizeOf(t.slots) }

// release frees the slots. The keys must be emptied before the table is used again.
func (t *table) release() {
	memory.Free(t.slots)
	t.slots = nil
}
