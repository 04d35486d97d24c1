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
)

func init() {
	register(Entry{
		Name: "APPROX_COUNT_DISTINCT", Syntax: "APPROX_COUNT_DISTINCT(value)", Example: "APPROX_COUNT_DISTINCT(x)", Result: "3",
		Summary: "The number of distinct values: exact up to 2,048, and beyond that with a standard error of 0.8%.",
	}, func(args []types.Type) *Signature {
		if len(args) != 1 || args[0].Kind.IsNested() {
			return nil
		}
		return &Signature{Result: bigint, State: blobState, New: func() Accumulator { return &hyperLogLog{} }}
	})
}

// hyperLogLog keeps a group's distinct hashes in order while they are few. After that it keeps HyperLogLog registers,
// and its number is 1. Either way the state depends only on the set of values, not on their order or division.
type hyperLogLog struct{ blobs }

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
	if state.number == 0 {
		hashes := memory.Cast[uint64](state.data)
		at, found := slices.BinarySearch(hashes, hash)
		if found {
			return
		}
		if len(hashes) < maxExactHashes {
			h.set(g, memory.Cast[byte](slices.Insert(hashes, at, hash)))
			return
		}
		h.toRegisters(g)
	}
	register := &state.data[hash>>(64-registerBits)]
	*register = max(*register, uint8(bits.LeadingZeros64(hash<<registerBits|1<<(registerBits-1))+1))
}

func (h *hyperLogLog) toRegisters(g int32) {
	if h.of[g].number != 0 {
		return
	}
	hashes := memory.Cast[uint64](h.of[g].data)
	h.set(g, make([]byte, registers))
	h.of[g].number = 1
	for _, hash := range hashes {
		h.addHash(g, hash)
	}
}

func (h *hyperLogLog) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		other := states[0].Bytes(i)
		if states[1].Floats[i] == 0 {
			for word := range slices.Chunk(other, 8) {
				h.addHash(g, binary.LittleEndian.Uint64(word))
			}
			continue
		}
		h.toRegisters(g)
		for r, rank := range other {
			h.of[g].data[r] = max(h.of[g].data[r], rank)
		}
	}
	return nil
}

func (h *hyperLogLog) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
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
	var sum, empty float64
	for _, rank := range ranks {
		if rank == 0 {
			empty++
		} else {
			sum += math.Ldexp(1, -int(rank))
		}
	}
	x := empty / registers
	sigma := x
	for weight, before := 1.0, -1.0; sigma != before; weight *= 2 {
		x *= x
		before, sigma = sigma, sigma+x*weight
	}
	return registers * registers / (2 * math.Ln2) / (sum + registers*sigma)
}
