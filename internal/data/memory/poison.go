package memory

import (
	"sync/atomic"
	"unsafe"
)

// poisoners counts the calls of Poison that have not been undone.
var poisoners atomic.Int32

// Poison makes the process's pool overwrite each buffer that it hands out or takes back, until undo is called.
// A read of a freed or unwritten buffer then shows in a test's results.
func Poison() (undo func()) {
	poisoners.Add(1)
	return func() { poisoners.Add(-1) }
}

func poison(p unsafe.Pointer, size int) {
	if poisoners.Load() == 0 {
		return
	}
	words := unsafe.Slice((*uint64)(p), size/8)
	for i := range words {
		words[i] = 0xA5A5A5A5A5A5A5A5
	}
}
