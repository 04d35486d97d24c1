package aggregate

import (
	"slices"
	"unsafe"

	"github.com/flottdb/flott/internal/data/vector"
)

// blobs is the state of an accumulator that keeps a growing run of bytes and one number for each group.
// They are also its two state columns, the first NULL while the group is empty.
type blobs struct {
	of    []blob
	bytes int64
}

type blob struct {
	data   []byte
	number float64
}

func (b *blobs) Resize(n int) {
	if n == 0 {
		*b = blobs{}
		return
	}
	b.of = slices.Grow(b.of, n-len(b.of))[:n]
}

func (b *blobs) Footprint() int64 { return b.bytes + int64(cap(b.of))*int64(unsafe.Sizeof(blob{})) }

func (b *blobs) set(g int32, data []byte) {
	b.bytes += int64(cap(data) - cap(b.of[g].data))
	b.of[g].data = data
}

// add appends data to a group's bytes. The number is kept if the group was empty.
func (b *blobs) add(g int32, data []byte, number float64) {
	if b.of[g].data == nil {
		b.of[g] = blob{data: []byte{}, number: number}
	}
	if old := b.of[g].data; len(old)+len(data) > cap(old) {
		// Doubling leaves the collector less than append's smaller steps.
		b.set(g, append(make([]byte, 0, (max(2*len(old), len(old)+len(data))+7)&^7), old...))
	}
	b.of[g].data = append(b.of[g].data, data...)
}

func (b *blobs) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		b.add(g, states[0].Bytes(i), states[1].Floats[i])
	}
	return nil
}

func (b *blobs) States(groups []int32, out []*vector.Vector) {
	out[0].Reset(len(groups))
	out[1].Reset(len(groups))
	for i, g := range groups {
		out[0].SetBytes(i, b.of[g].data)
		if out[1].Floats[i] = b.of[g].number; b.of[g].data == nil {
			out[0].SetNull(i)
		}
	}
}
