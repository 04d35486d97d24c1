// Package memory pools buffers and shares a TaskManager's budget between its jobs.
package memory

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

const (
	minClassBits = 6
	// Buffers up to this size are kept in sync.Pools, which need no lock and which the collector trims.
	smallBits = 18
	// Larger ones come in four sizes for each doubling, so that at most a fifth is waste.
	stepBits = 2
)

var small [smallBits + 1]sync.Pool

var large = struct {
	sync.Mutex
	free        map[int][]unsafe.Pointer
	idle, limit int64
	// Since the last dropUnused, so many buffers at the bottom of each list have stayed there, and so many bytes were taken.
	unused map[int]int
	reused int64
}{free: map[int][]unsafe.Pointer{}, unused: map[int]int{}, limit: 1 << 30}

func classSize(bytes int) int {
	power := max(bits.Len(uint(bytes-1)), minClassBits)
	if power <= smallBits {
		return 1 << power
	}
	step := 1 << (power - 1 - stepBits)
	return (bytes + step - 1) &^ (step - 1)
}

// Alloc returns n elements with arbitrary contents, and perhaps spare capacity.
// T must hold no pointers, and its size should be a power of two: for others, Cast a buffer of words.
func Alloc[T any](n int) []T {
	if n == 0 {
		return nil
	}
	width := int(unsafe.Sizeof(*new(T)))
	size := classSize(n * width)
	p := take(size)
	poison(p, size)
	return unsafe.Slice((*T)(p), size/width)[:n]
}

// Zeroed is Alloc with the n elements cleared.
func Zeroed[T any](n int) []T {
	s := Alloc[T](n)
	clear(s)
	return s
}

// Free gives back a buffer from Alloc, which nobody may use afterwards. A buffer that is never freed is merely collected.
func Free[T any](s []T) {
	size := cap(s) * int(unsafe.Sizeof(*new(T)))
	if size == 0 || classSize(size) != size {
		return
	}
	p := unsafe.Pointer(unsafe.SliceData(s))
	poison(p, size)
	if size <= 1<<smallBits {
		small[bits.TrailingZeros(uint(size))].Put(p)
		return
	}
	large.Lock()
	defer large.Unlock()
	if large.idle+int64(size) <= large.limit {
		large.idle += int64(size)
		large.free[size] = append(large.free[size], p)
	}
}

// Resize returns s with length n, keeping its elements. If it must move, it at least doubles, and s is freed.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := Alloc[T](max(n, 2*len(s)))[:n]
	copy(grown, s)
	Free(s)
	return grown
}

// Extend is Resize with the new elements cleared.
func Extend[T any](s []T, n int) []T {
	old := min(len(s), n)
	s = Resize(s, n)
	clear(s[old:])
	return s
}

// Cast views the memory of s, spare capacity included, as elements of another pointer-free type.
func Cast[To, From any](s []From) []To {
	from, to := int(unsafe.Sizeof(*new(From))), int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*from/to)[:len(s)*from/to]
}

// SizeOf returns the bytes that s occupies.
func SizeOf[T any](s []T) int64 { return int64(cap(s)) * int64(unsafe.Sizeof(*new(T))) }

func take(size int) unsafe.Pointer {
	if size <= 1<<smallBits {
		if p, ok := small[bits.TrailingZeros(uint(size))].Get().(unsafe.Pointer); ok {
			return p
		}
	} else if p := takeLarge(size); p != nil {
		return p
	}
	return unsafe.Pointer(unsafe.SliceData(make([]uint64, size/8)))
}

func takeLarge(size int) unsafe.Pointer {
	large.Lock()
	defer large.Unlock()
	p := popLarge(size)
	if p != nil {
		large.reused += int64(size)
	}
	return p
}

func popLarge(size int) unsafe.Pointer {
	list := large.free[size]
	if len(list) == 0 {
		return nil
	}
	p := list[len(list)-1]
	list[len(list)-1] = nil
	large.free[size] = list[:len(list)-1]
	large.unused[size] = min(large.unused[size], len(list)-1)
	large.idle -= int64(size)
	return p
}

// dropUnused lets go of the large buffers that nobody has taken since the last call. It returns their bytes, and those that were taken.
func dropUnused() (dropped, reused int64) {
	large.Lock()
	defer large.Unlock()
	for size, list := range large.free {
		dropped += int64(size) * int64(large.unused[size])
		list = slices.Delete(list, 0, large.unused[size])
		large.free[size], large.unused[size] = list, len(list)
	}
	large.idle -= dropped
	reused, large.reused = large.reused, 0
	return dropped, reused
}

// LimitIdle bounds the bytes of large buffers that wait in the process's pool, and drops those over the bound.
func LimitIdle(bytes int64) {
	large.Lock()
	defer large.Unlock()
	large.limit = bytes
	for size := range large.free {
		for large.idle > bytes {
			if popLarge(size) == nil {
				break
			}
		}
	}
}

// IdleBytes returns the bytes of large buffers that wait in the pool.
func IdleBytes() int64 {
	large.Lock()
	defer large.Unlock()
	return large.idle
}
