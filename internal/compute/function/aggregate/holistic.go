package aggregate

import "github.com/flottdb/flott/internal/data/vector"

// Holistic is an accumulator that keeps its input: a group's first state column is a run of bytes that only grows at its end.
// So the caller may take bytes off the front, in multiples of eight, and keep them elsewhere. It puts them back before
// it asks for the result, or merges them as states of their own, in order and with the group's other state columns.
type Holistic interface {
	Accumulator
	// Longest returns the most bytes that one of the groups has.
	Longest(groups []int32) int
	// Kept returns a group's bytes.
	Kept(g int32) []byte
	// Keep replaces the bytes of a group that is not empty. The slice is not nil, and becomes the accumulator's.
	Keep(g int32, data []byte)
}

// Streaming is a Holistic whose result is small, and which needs no more of its input at once than a piece.
type Streaming interface {
	Holistic
	// StreamResult writes, as the only row of out, the result that a group would have with the size bytes of scan.
	StreamResult(g int32, size int64, scan Scan, out *vector.Vector) error
}

// Scan calls visit with one piece after another. It may be called many times.
type Scan func(visit func(piece []byte)) error

type holistic struct{ blobs }

func (h *holistic) Longest(groups []int32) (longest int) {
	for _, g := range groups {
		longest = max(longest, len(h.of[g].data))
	}
	return longest
}

func (h *holistic) Kept(g int32) []byte { return h.of[g].data }

func (h *holistic) Keep(g int32, data []byte) { h.set(g, data) }
