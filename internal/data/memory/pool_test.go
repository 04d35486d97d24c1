package memory

import (
	"slices"
	"testing"
)

func TestAllocWastesLittleOfALargeBuffer(t *testing.T) {
	for _, n := range []int{1<<18 + 1, 1_000_000, 5<<20 + 1} {
		s := Alloc[byte](n)
		if len(s) != n || cap(s) > n+n/4 {
			t.Errorf("Alloc(%d) has length %d and capacity %d", n, len(s), cap(s))
		}
	}
}

func TestFreedLargeBufferIsReusedWithinTheIdleLimit(t *testing.T) {
	defer LimitIdle(1 << 30)
	LimitIdle(0)
	LimitIdle(3 << 20)
	a, b := Alloc[uint64](1<<18), Alloc[uint64](1<<18)
	Free(a)
	Free(b)
	if got := IdleBytes(); got != 2<<20 {
		t.Fatalf("%d bytes are idle, want one buffer of the two", got)
	}
	if again := Zeroed[uint64](1 << 18); &again[0] != &a[0] || IdleBytes() != 0 {
		t.Error("the idle buffer was not reused")
	}
}

func TestExtendKeepsOldElementsAndClearsNewOnes(t *testing.T) {
	s := Alloc[int32](3)
	copy(s, []int32{1, 2, 3})
	s = Extend(s[:2], 100)
	if want := append([]int32{1, 2}, make([]int32, 98)...); !slices.Equal(s, want) {
		t.Errorf("got %v", s)
	}
}

func TestPoisonOverwritesNewAndFreedBuffers(t *testing.T) {
	defer Poison()()
	s := Alloc[byte](100)
	fresh := s[99]
	clear(s)
	if Free(s); fresh != 0xA5 || s[99] != 0xA5 {
		t.Errorf("a new buffer holds %#x, and a freed one %#x", fresh, s[99])
	}
}
