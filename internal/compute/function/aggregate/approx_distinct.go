package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	registerBits = 14
	registers    = 1 << registerBits
	// maxExactHashes is as many hashes as fit in the space of the registers.
	maxExactHashes = registers / 8
	// maxListedHashes leaves room for duplicates.
	maxListedHashes = maxExactHashes * 3 / 2
)

// ApproxCountDistinct names the function that estimates the number of distinct values.
const ApproxCountDistinct = "APPROX_COUNT_DISTINCT"

func init() {
	register(Entry{
		Name: ApproxCountDistinct, Syntax: "APPROX_COUNT_DISTINCT(value)", Example: "APPROX_COUNT_DISTINCT(x)", Result: "3",
		Summary: "The number of distinct values: exact up to 2,048, and beyond that with a standard error of 0.8%.",
	}, func(args []types.Type) *Signature {
		if len(args) != 1 || args[0].Kind.IsNested() {
			return nil
		}
		return &Signature{Result: bigint, State: blobState, New: func() Accumulator { return &hyperLogLog{} }}
	})
}

// hyperLogLog lists a group's hashes while few are distinct, and drops the duplicates whenever the list is full. After that
// it keeps HyperLogLog registers, and its number is 1. The result depends only on the set of values, not on their order or division.
type hyperLogLog struct {
	blobs
	// slots is the hash table that finds duplicates. A slot holds a place in the list, plus one.
	slots []uint16
}

func (h *hyperLogLog) Update(groups []int32, args []*vector.Vector) error {
	hashes := memory.Alloc[uint64](len(groups))
	defer memory.Free(hashes)
	vector.Hash(args, hashes)
	for i, g := range groups {
		h.addHash(g, hashes[i])
	}
	return nil
}

func (h *hyperLogLog) addHash(g int32, hash uint64) {
	state := &h.of[g]
	if state.number == 0 && cap(state.data)-len(state.data) < 8 {
		h.makeRoom(g, 1)
	}
	if state.number == 0 {
		state.data = binary.LittleEndian.AppendUint64(state.data, hash)
	} else {
		raise(state.data, hash)
	}
}

func raise(ranks []byte, hash uint64) {
	register := &ranks[hash>>(64-registerBits)]
	*register = max(*register, uint8(bits.LeadingZeros64(hash<<registerBits|1<<(registerBits-1))+1))
}

// makeRoom leaves a group with registers, or with a list that is at most two thirds full and, if it can be, has room for n more.
func (h *hyperLogLog) makeRoom(g int32, n int) {
	h.settle(g)
	state := h.of[g]
	if listed := len(state.data) / 8; state.number == 0 && 8*(listed+max(n, listed)) > cap(state.data) {
		if size := 8 * min(max(listed+n, 3*listed), maxListedHashes); size > cap(state.data) {
			h.set(g, append(make([]byte, 0, size), state.data...))
		}
	}
}

// settle drops the duplicates from a group's list, and changes to registers if too many hashes remain.
func (h *hyperLogLog) settle(g int32) {
	state := &h.of[g]
	if state.number != 0 || len(state.data) <= 8 {
		return
	}
	hashes := memory.Cast[uint64](state.data)
	power := bits.Len(uint(len(hashes))) + 2
	h.slots = slices.Grow(h.slots[:0], 1<<power)[:1<<power]
	clear(h.slots)
	slots, distinct := h.slots, 0
	for _, hash := range hashes {
		// The product spreads hashes that arrive in order.
		at := hash * 0x9e3779b97f4a7c15 >> (64 - power)
		for slots[at] != 0 && hashes[slots[at]-1] != hash {
			at = (at + 1) & (1<<power - 1)
		}
		if slots[at] == 0 {
			hashes[distinct] = hash
			distinct++
			slots[at] = uint16(distinct)
		}
	}
	if state.data = state.data[:8*distinct]; distinct > maxExactHashes {
		h.toRegisters(g)
	}
}

func (h *hyperLogLog) toRegisters(g int32) {
	if h.of[g].number != 0 {
		return
	}
	ranks := make([]byte, registers)
	for _, hash := range memory.Cast[uint64](h.of[g].data) {
		raise(ranks, hash)
	}
	h.set(g, ranks)
	h.of[g].number = 1
}

func (h *hyperLogLog) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		other := states[0].Bytes(i)
		if states[1].Floats[i] == 0 {
			if own := h.of[g].data; cap(own)-len(own) < len(other) {
				h.makeRoom(g, len(other)/8)
			}
			for ; len(other) >= 8; other = other[8:] {
				h.addHash(g, binary.LittleEndian.Uint64(other))
			}
			continue
		}
		if len(other) != registers {
			return vector.ErrDamaged
		}
		h.toRegisters(g)
		// Ranks are below 128, so eight are compared at once: a byte's top bit survives the subtraction where own is no less.
		const tops = 0x8080808080808080
		ranks := memory.Cast[uint64](h.of[g].data)
		for r, own := range ranks {
			word := binary.NativeEndian.Uint64(other[8*r:])
			keep := ((own | tops) - word) & tops >> 7 * 0xFF
			ranks[r] = own&keep | word&^keep
		}
	}
	return nil
}

func (h *hyperLogLog) States(groups []int32, out []*vector.Vector) {
	for _, g := range groups {
		h.settle(g)
	}
	h.blobs.States(groups, out)
}

func (h *hyperLogLog) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
		if i > 0 && g == groups[i-1] {
			out.Ints[i] = out.Ints[i-1]
			continue
		}
		h.settle(g)
		if state := h.of[g]; state.number == 0 {
			out.Ints[i] = int64(len(state.data) / 8)
		} else {
			out.Ints[i] = int64(math.Round(estimate(state.data)))
		}
	}
	return nil
}

// estimate is Ertl's improved estimator, which needs no table of biases. Its correction for full registers is left out,
// since with 64-bit hashes there are none.
func estimate(ranks []byte) float64 {
	// Neighbours often have the same rank, and counting them apart spares each the wait for the one before.
	var counts [4][256]int32
	for ; len(ranks) >= 4; ranks = ranks[4:] {
		counts[0][ranks[0]]++
		counts[1][ranks[1]]++
		counts[2][ranks[2]]++
		counts[3][ranks[3]]++
	}
	count := func(rank int) float64 {
		return float64(counts[0][rank] + counts[1][rank] + counts[2][rank] + counts[3][rank])
	}
	var sum float64
	for rank := 64; rank > 0; rank-- {
		sum = (sum + count(rank)) / 2
	}
	x := count(0) / registers
	sigma := x
	for weight, before := 1.0, -1.0; sigma != before; weight *= 2 {
		x *= x
		before, sigma = sigma, sigma+x*weight
	}
	return registers * registers / (2 * math.Ln2) / (sum + registers*sigma)
}
