package vector

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
)

// Arena hands out the scratch space of one task, and returns it all to the pool when the task ends.
// The zero value is ready. It is not safe for concurrent use.
type Arena struct {
	// Memory, if set, pays for what Charge counts.
	Memory *memory.Reservation

	vectors         []*Vector
	charged, pinned int64
	refusal         error
}

// chargeStep is the unit in which an arena reserves, so that a small query never touches the shared budget.
const chargeStep = 256 << 10

// Charge counts what one of the arena's vectors has grown by, and returns Err. Call it after writing to the vector.
func (a *Arena) Charge(v *Vector) error {
	if size := v.Footprint(); size != v.charged {
		a.Add(size - v.charged)
		v.charged = size
	}
	return a.refusal
}

// Add counts bytes that are held elsewhere for as long as the arena.
func (a *Arena) Add(bytes int64) {
	a.charged += bytes
	if due := a.charged &^ (chargeStep - 1); due > a.pinned && a.Memory != nil && a.refusal == nil {
		a.pinned, a.refusal = due, a.Memory.Pin(due)
	}
}

// Err returns an error once the arena has outgrown the memory that it can have.
func (a *Arena) Err() error { return a.refusal }

// New returns an empty vector that lives until Release.
func (a *Arena) New(t types.Type) *Vector {
	v := New(t)
	a.vectors = append(a.vectors, v)
	return v
}

// NewBatch returns an empty batch that lives until Release.
func (a *Arena) NewBatch(columns []types.Type) *Batch {
	b := NewBatch(columns)
	a.vectors = append(a.vectors, b.Cols...)
	return b
}

// Release frees everything that the arena handed out.
func (a *Arena) Release() {
	for _, v := range a.vectors {
		v.Release()
	}
	if a.pinned > 0 {
		a.Memory.Release()
	}
	*a = Arena{Memory: a.Memory}
}

// Scratch is a reusable buffer of pointer-free elements, such as row numbers or hashes.
type Scratch[T any] struct {
	arena  *Arena
	holder *Vector
}

// NewScratch returns a buffer that lives until the arena is released.
func NewScratch[T any](a *Arena) Scratch[T] {
	return Scratch[T]{arena: a, holder: a.New(types.Type{})}
}

// Take returns n arbitrary elements, never nil. It ends the life of the slice that it returned before.
func (s Scratch[T]) Take(n int) []T {
	own := &s.holder.own
	buffer := memory.Cast[T](own.data)
	if buffer == nil || cap(buffer) < n {
		memory.Free(own.data)
		buffer = memory.Alloc[T](max(n, 1))
		own.data = memory.Cast[byte](buffer)
		_ = s.arena.Charge(s.holder) // Err keeps a refusal
	}
	return buffer[:n]
}
