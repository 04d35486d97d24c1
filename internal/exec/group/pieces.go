package group

import (
	"context"
	"math/bits"

	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

const (
	minPieceBytes, maxPieceBytes = 256, 128 << 10
	piecesInShare                = 256
)

// pieces keeps the long states of holistic calls, such as MEDIAN, in pieces of one size that can go to disk one by one.
// So no state is ever grown, copied or written as a whole. A state is its pieces on disk, then those in memory,
// and last the rest, shorter than a piece, that its accumulator has.
type pieces struct {
	step *operator.Step
	// size is that of each piece, a power of two, and held the bytes of those in memory.
	size   int
	held   int64
	states map[stateKey]*longState
	file   *spill.File
	block  *vector.Batch

	// loaded lists the states that were put together for the latest results.
	loaded      []*longState
	loadedBytes int64
	// reserve holds the pieces in memory, and pins what is loaded.
	reserve *memory.Reservation
}

type stateKey struct {
	call  int
	group int32
}

type longState struct {
	accumulator aggregate.Holistic
	group       int32
	onDisk      []int64
	inMemory    [][]byte
}

// newPieces sizes the pieces for an aggregation that can count on so much memory.
func newPieces(step *operator.Step, share int64) *pieces {
	return &pieces{step: step, size: 1 << (bits.Len64(uint64(min(max(share/piecesInShare, minPieceBytes), maxPieceBytes))) - 1)}
}

// of returns a call's state for a group, or nil if it has no pieces.
func (p *pieces) of(call int, group int32) *longState {
	if p.states == nil {
		return nil
	}
	return p.states[stateKey{call, group}]
}

// cut takes all whole pieces off the states that a call has for the groups.
func (p *pieces) cut(call int, accumulator aggregate.Holistic, groups []int32) {
	if p.states == nil {
		p.states, p.reserve = map[stateKey]*longState{}, p.step.Memory.Reserve("the result of one group")
		p.block = vector.NewBatch([]types.Type{types.Of(types.Bytes)})
	}
	for _, g := range groups {
		kept := accumulator.Kept(g)
		if len(kept) < p.size {
			continue
		}
		state, rest := p.of(call, g), kept
		if state == nil {
			state = &longState{accumulator: accumulator, group: g}
			p.states[stateKey{call, g}] = state
		}
		for ; len(rest) >= p.size; rest = rest[p.size:] {
			piece := memory.Alloc[byte](p.size)
			copy(piece, rest)
			state.inMemory, p.held = append(state.inMemory, piece), p.held+int64(p.size)
		}
		if cap(kept) > 4*p.size {
			kept = []byte{}
		}
		accumulator.Keep(g, append(kept[:0], rest...))
	}
}

// makeRoom moves every piece to disk if there is not the memory for them.
func (p *pieces) makeRoom(ctx context.Context) (err error) {
	if p.states == nil || p.reserve.Hold(p.held) {
		return nil
	}
	if p.file == nil {
		if p.file, err = p.step.Spill.Create(); err != nil {
			return err
		}
	}
	for _, state := range p.states {
		for _, piece := range state.inMemory {
			state.onDisk, p.block.Len = append(state.onDisk, p.file.Size()), 1
			p.block.Cols[0].Reset(1)
			p.block.Cols[0].SetBytes(0, piece)
			if err := p.file.Write(p.block); err != nil {
				return err
			}
			if err := p.step.CPU.Yield(ctx); err != nil {
				return err
			}
		}
		p.free(state)
	}
	p.reserve.Hold(0)
	return nil
}

func (p *pieces) free(state *longState) {
	for _, piece := range state.inMemory {
		memory.Free(piece)
		p.held -= int64(p.size)
	}
	state.inMemory = nil
}

// each calls visit with the pieces of a state, in order. A piece is valid during the call.
func (p *pieces) each(ctx context.Context, state *longState, visit func(piece []byte) error) (err error) {
	for i := 0; i < len(state.onDisk)+len(state.inMemory) && err == nil; i++ {
		if i >= len(state.onDisk) {
			err = visit(state.inMemory[i-len(state.onDisk)])
		} else if _, err = p.file.ReadAt(state.onDisk[i], p.block); err == nil {
			err = visit(p.block.Cols[0].Bytes(0))
		}
		if err == nil {
			err = p.step.CPU.Yield(ctx)
		}
	}
	return err
}

// result writes the result of a state as the only row of out. It is valid until unload.
func (p *pieces) result(ctx context.Context, state *longState, out *vector.Vector) error {
	rest := state.accumulator.Kept(state.group)
	size := int64(len(state.onDisk)+len(state.inMemory))*int64(p.size) + int64(len(rest))
	scan := func(visit func(piece []byte)) error {
		defer visit(rest)
		return p.each(ctx, state, func(piece []byte) error {
			visit(piece)
			return nil
		})
	}
	if streaming, ok := state.accumulator.(aggregate.Streaming); ok {
		return streaming.StreamResult(state.group, size, scan, out)
	}
	if p.loadedBytes += size; out.Type.Kind.IsNested() {
		p.loadedBytes += size // an array is unpacked into about as many bytes again
	}
	if err := p.reserve.Pin(p.loadedBytes); err != nil {
		return err
	}
	if err := p.makeRoom(ctx); err != nil {
		return err
	}
	whole := make([]byte, 0, size)
	if err := scan(func(piece []byte) { whole = append(whole, piece...) }); err != nil {
		return err
	}
	p.free(state)
	p.reserve.Hold(p.held)
	p.loaded = append(p.loaded, state)
	state.accumulator.Keep(state.group, whole)
	return state.accumulator.Results([]int32{state.group}, out)
}

// unload drops the states that were put together.
func (p *pieces) unload() {
	if p.loadedBytes == 0 {
		return
	}
	for _, state := range p.loaded {
		state.accumulator.Keep(state.group, []byte{})
	}
	p.loaded, p.loadedBytes = nil, 0
	_ = p.reserve.Pin(0) // shrinking cannot fail
}

// clear forgets all states, and frees their memory and the file.
func (p *pieces) clear() {
	if p.states == nil {
		return
	}
	for _, state := range p.states {
		p.free(state)
	}
	if p.file != nil {
		p.step.Stats.SpilledBytes += p.file.Size()
		p.file.Close()
	}
	p.block.Release()
	p.reserve.Release()
	*p = pieces{step: p.step, size: p.size}
}
