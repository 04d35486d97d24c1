package sorter

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"sort"
	"testing"
)

// These sorters add one idea at a time to a textbook normalized-key sorter, to show what each buys. All sort entries of an
// 8-byte key and a 4-byte reference with the same quicksort. BenchmarkKernel's "8 bytes/generated" is the last step, radix.

const ideaEntry = 12

// segmented keeps its entries in memory segments, so finding one takes a division.
type segmented struct {
	segments            [][]byte
	n, perSegment, size int
	spare               [ideaEntry]byte
}

func (s *segmented) at(i int) []byte {
	return s.segments[i/s.perSegment][i%s.perSegment*s.size:][:s.size]
}

func (s *segmented) Len() int           { return s.n }
func (s *segmented) Less(i, j int) bool { return bytes.Compare(s.at(i), s.at(j)) < 0 }
func (s *segmented) Swap(i, j int)      { swapBytes(s.at(i), s.at(j), s.spare[:]) }

func swapBytes(a, b, spare []byte) {
	copy(spare, a)
	copy(a, b)
	copy(b, spare)
}

type noDivision struct {
	data    []byte
	n, size int
	spare   [ideaEntry]byte
}

func (s *noDivision) at(i int) []byte    { return s.data[i*s.size:][:s.size] }
func (s *noDivision) Len() int           { return s.n }
func (s *noDivision) Less(i, j int) bool { return bytes.Compare(s.at(i), s.at(j)) < 0 }
func (s *noDivision) Swap(i, j int)      { swapBytes(s.at(i), s.at(j), s.spare[:]) }

type fixedSwap struct{ noDivision }

func (s *fixedSwap) entry(i int) *[ideaEntry]byte { return (*[ideaEntry]byte)(s.data[i*ideaEntry:]) }

func (s *fixedSwap) Swap(i, j int) {
	a, b := s.entry(i), s.entry(j)
	x, y := *a, *b
	*a, *b = y, x
}

type wordCompare struct{ fixedSwap }

func (s *wordCompare) Less(i, j int) bool {
	return binary.BigEndian.Uint64(s.entry(i)[:]) < binary.BigEndian.Uint64(s.entry(j)[:])
}

type reversedAtWrite struct{ fixedSwap }

func (s *reversedAtWrite) Less(i, j int) bool {
	return binary.NativeEndian.Uint64(s.entry(i)[:]) < binary.NativeEndian.Uint64(s.entry(j)[:])
}

func BenchmarkIdeas(b *testing.B) {
	const perSegment = 32 << 10 / ideaEntry
	n := *benchmarkRows
	data := make([]byte, n*ideaEntry)
	flat, segments := noDivision{data: data, n: n, size: ideaEntry}, &segmented{n: n, perSegment: perSegment, size: ideaEntry}
	for at := 0; at < len(data); at += perSegment * ideaEntry {
		segments.segments = append(segments.segments, data[at:])
	}
	for _, step := range []struct {
		name    string
		order   binary.ByteOrder
		entries sort.Interface
	}{
		{"baseline", binary.BigEndian, segments},
		{"no division", binary.BigEndian, &flat},
		{"fixed-width swap", binary.BigEndian, &fixedSwap{flat}},
		{"word compare", binary.BigEndian, &wordCompare{fixedSwap{flat}}},
		{"reversed at write", binary.NativeEndian, &reversedAtWrite{fixedSwap{flat}}},
	} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				r := rand.NewPCG(1, 1)
				for i := range n {
					step.order.PutUint64(data[i*ideaEntry:], r.Uint64())
					step.order.PutUint32(data[i*ideaEntry+8:], uint32(i))
				}
				sort.Sort(step.entries)
			}
			reportPerRow(b, n)
		})
	}
}
