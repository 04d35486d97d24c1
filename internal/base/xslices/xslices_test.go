package xslices

import (
	"slices"
	"strconv"
	"testing"
)

func TestMap(t *testing.T) {
	if got := Map([]int{3, 1}, strconv.Itoa); !slices.Equal(got, []string{"3", "1"}) {
		t.Errorf("got %q", got)
	}
	if Map(nil, strconv.Itoa) == nil {
		t.Error("the result for no items is nil")
	}
}

func TestAppendMissing(t *testing.T) {
	if got := AppendMissing([]int{2, 1}, 1, 3, 3, 0); !slices.Equal(got, []int{2, 1, 3, 0}) {
		t.Errorf("got %v", got)
	}
}
