package optimizer

import "math/bits"

// maxRelations is the most that a join graph holds. What is left of a larger tree is ordered on its own.
const maxRelations = 256

// relationSet is a set of indexes into a join graph's relations.
type relationSet struct{ a, b, c, d uint64 }

func only(i int) relationSet {
	var words [maxRelations / 64]uint64
	words[i/64] = 1 << (i % 64)
	return relationSet{words[0], words[1], words[2], words[3]}
}

func (s relationSet) with(t relationSet) relationSet {
	return relationSet{s.a | t.a, s.b | t.b, s.c | t.c, s.d | t.d}
}

func (s relationSet) without(t relationSet) relationSet {
	return relationSet{s.a &^ t.a, s.b &^ t.b, s.c &^ t.c, s.d &^ t.d}
}

func (s relationSet) empty() bool { return s.a|s.b|s.c|s.d == 0 }

func (s relationSet) within(t relationSet) bool { return s.without(t).empty() }

func (s relationSet) intersects(t relationSet) bool { return s.a&t.a|s.b&t.b|s.c&t.c|s.d&t.d != 0 }

// first returns the lowest index in a set that is not empty.
func (s relationSet) first() int {
	for i, word := range [...]uint64{s.a, s.b, s.c} {
		if word != 0 {
			return 64*i + bits.TrailingZeros64(word)
		}
	}
	return maxRelations - 64 + bits.TrailingZeros64(s.d)
}
