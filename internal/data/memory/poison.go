//go:build invariants

package memory

import "unsafe"

// poison makes a read of a freed or unwritten buffer show in a test's results.
func poison(p unsafe.Pointer, size int) {
	words := unsafe.Slice((*uint64)(p), size/8)
	for i := range words {
		words[i] = 0xA5A5A5A5A5A5A5A5
	}
}
