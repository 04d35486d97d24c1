package exchange

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

// Hasher splits batches by the hash of their keys. The zero value is ready.
type Hasher struct {
	keys, gathered []*vector.Vector
	hashes         []uint64
	rows           []int32
	ends           []int32
	parts          [][]int32
}

// Split returns the rows of b that belong to each of n parts, in ascending order. They are valid until the next call.
func (h *Hasher) Split(b *vector.Batch, columns []uint32, n int) [][]int32 {
	if h.parts == nil {
		h.keys, h.ends, h.parts = make([]*vector.Vector, len(columns)), make([]int32, n), make([][]int32, n)
		for _, c := range columns {
			h.gathered = append(h.gathered, vector.New(b.Cols[c].Type))
		}
	}
	for k, c := range columns {
		if h.keys[k] = b.Cols[c]; b.Sel != nil {
			h.gathered[k].Gather(b.Cols[c], b.Sel)
			h.keys[k] = h.gathered[k]
		}
	}
	selected := b.Selected()
	h.hashes, h.rows = memory.Resize(h.hashes[:0], len(selected)), memory.Resize(h.rows[:0], len(selected))
	hashes, rows, ends := h.hashes, h.rows, h.ends
	vector.Hash(h.keys, hashes)

	clear(ends)
	for i, hash := range hashes {
		part := vector.Partition(hash, n)
		hashes[i] = uint64(part)
		ends[part]++
	}
	start := int32(0)
	for part, count := range ends {
		h.parts[part], ends[part] = rows[start:start+count], start
		start += count
	}
	for i, part := range hashes {
		rows[ends[part]] = selected[i]
		ends[part]++
	}
	return h.parts
}

// Release frees the buffers.
func (h *Hasher) Release() {
	for _, v := range h.gathered {
		v.Release()
	}
	memory.Free(h.hashes)
	memory.Free(h.rows)
	*h = Hasher{}
}
