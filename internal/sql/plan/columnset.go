package plan

import (
	"iter"
	"math/bits"
	"slices"
)

// ColumnSet is a set of columns. The zero value is empty. Clone a set before adding to a copy of it.
type ColumnSet struct {
	// low holds the first 64 IDs, so that most queries allocate nothing for their sets.
	low  uint64
	high []uint64
}

// SetOf returns the set of the given columns.
func SetOf(ids ...ColumnID) (s ColumnSet) {
	s.Add(ids...)
	return s
}

// Add puts columns in the set.
func (s *ColumnSet) Add(ids ...ColumnID) {
	for _, id := range ids {
		if id < 64 {
			s.low |= 1 << id
			continue
		}
		if missing := int(id/64) - len(s.high); missing > 0 {
			s.high = append(s.high, make([]uint64, missing)...)
		}
		s.high[id/64-1] |= 1 << (id % 64)
	}
}

// Clone returns a copy that shares nothing with s.
func (s ColumnSet) Clone() ColumnSet { return ColumnSet{s.low, slices.Clone(s.high)} }

func (s ColumnSet) word(i int) uint64 {
	switch {
	case i == 0:
		return s.low
	case i <= len(s.high):
		return s.high[i-1]
	default:
		return 0
	}
}

// Has reports whether a column is in the set.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(int(id/64))>>(id%64)&1 != 0 }

// Empty reports whether the set has no column.
func (s ColumnSet) Empty() bool { return !s.Intersects(s) }

// SubsetOf reports whether every column of s is in t.
func (s ColumnSet) SubsetOf(t ColumnSet) bool {
	for i := range len(s.high) + 1 {
		if s.word(i)&^t.word(i) != 0 {
			return false
		}
	}
	return true
}

// Intersects reports whether the sets have a column in common.
func (s ColumnSet) Intersects(t ColumnSet) bool {
	for i := range len(s.high) + 1 {
		if s.word(i)&t.word(i) != 0 {
			return true
		}
	}
	return false
}

// All yields the columns in ascending order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i := range len(s.high) + 1 {
			for w := s.word(i); w != 0; w &= w - 1 {
				if !yield(ColumnID(64*i + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}
