package sorter

import (
	"bytes"
	"encoding/binary"
	"sort"

	"github.com/flottdb/flott/internal/compute/sorter/model"
	"github.com/flottdb/flott/internal/data/memory"
)

// NormalizedKeySorter is the generic sorter: one quicksort for every layout, over entries of big-endian bytes whose size is
// known only at run time. It compares whole rows where a key that is not determined ties.
type NormalizedKeySorter struct{}

// Name implements InMemorySorter.
func (NormalizedKeySorter) Name() string { return "NormalizedKeySorter" }

func (NormalizedKeySorter) sort(w *worker, l *keyLayout, refs []uint32) {
	keyBytes := (l.bits + 7) >> 3
	e := &byteEntries{worker: w, n: len(refs), keyBytes: keyBytes, size: keyBytes + model.RefBytes}
	if !l.determined {
		e.rest = w.keys[l.rest.key:]
	}
	e.data = memory.Alloc[byte](e.n * e.size)
	defer memory.Free(e.data)
	var key [model.MaxKeyBytes]byte
	for lo, hi := range w.blocks(e.n) {
		words := w.encoder.keys(l, w.table, refs[lo:hi])
		for i, ref := range refs[lo:hi] {
			for at := 0; at < keyBytes; at += 8 {
				binary.BigEndian.PutUint64(key[at:], words[at>>3][i])
			}
			entry := e.at(lo + i)
			copy(entry, key[:keyBytes])
			binary.BigEndian.PutUint32(entry[keyBytes:], ref)
		}
	}
	sort.Sort(e)
	for lo, hi := range w.stretches(e.n) {
		for i := lo; i < hi; i++ {
			refs[i] = e.ref(e.at(i))
		}
	}
}

type byteEntries struct {
	worker            *worker
	data              []byte
	n, keyBytes, size int
	// rest holds the keys that the entries do not cover in full.
	rest []Key
	swap [model.MaxKeyBytes + model.RefBytes]byte
}

func (e *byteEntries) at(i int) []byte { return e.data[i*e.size : (i+1)*e.size] }

func (e *byteEntries) ref(entry []byte) uint32 { return binary.BigEndian.Uint32(entry[e.keyBytes:]) }

func (e *byteEntries) Len() int { return e.n }

func (e *byteEntries) Less(i, j int) bool {
	if !e.worker.step(1) {
		return false // with all entries equal, the sort ends in one pass
	}
	a, b := e.at(i), e.at(j)
	c := bytes.Compare(a[:e.keyBytes], b[:e.keyBytes])
	if c == 0 {
		if c = e.worker.table.compare(e.rest, e.ref(a), e.ref(b)); c == 0 {
			return e.ref(a) < e.ref(b)
		}
	}
	return c < 0
}

func (e *byteEntries) Swap(i, j int) {
	a, b := e.at(i), e.at(j)
	copy(e.swap[:], a)
	copy(a, b)
	copy(b, e.swap[:])
}
