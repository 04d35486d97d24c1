package vector

import (
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/types"
)

// Arena hands out the scratch space of one task, and returns it all to the pool when the task ends.
// The zero value is ready. It is not safe for concurrent use.
type Arena struct {
	vectors []*Vector
}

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
	a.vectors = nil
}

// Scratch is a reusable buffer of pointer-free elements, such as row numbers or hashes.
type Scratch[T any] struct{ holder *Vector }

// NewScratch returns a buffer that lives until the arena is released.
func NewScratch[T any](a *Arena) Scratch[T] { return Scratch[T]{holder: a.New(types.Type{})} }

// Take returns n arbitrary elements, never nil. It ends the life of the slice that it returned before.
func (s Scratch[T]) Take(n int) []T {
	own := &s.holder.own
	buffer := memory.Cast[T](own.data)
	if buffer == nil || cap(buffer) < n {
		memory.Free(own.data)
		buffer = memory.Alloc[T](max(n, 1))
		own.data = memory.Cast[byte](buffer)
	}
	return buffer[:n]
}
