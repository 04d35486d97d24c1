package sorter

import (
	"math"
	"math/bits"
)

// mergeKey stands for a stream's first row: its normalized key, a bit that is set once the stream has ended, and the
// stream's number. A stream that has ended has a key of all ones, so it loses to any other.
type mergeKey struct{ high, low uint64 }

func (m *Merger) endedBit() uint64 { return 1 << (m.streamBits & 63) }

func (m *Merger) streamOf(k mergeKey) int { return int(k.low & (m.endedBit() - 1)) }

func (m *Merger) head(stream int) mergeKey {
	c := &m.cursors[stream]
	if c.ended {
		return mergeKey{high: math.MaxUint64, low: -m.endedBit() | uint64(stream)}
	}
	return mergeKey{high: c.high[c.row], low: c.low[c.row] | uint64(stream)}
}

// below returns 1 if a is the smaller number, and otherwise 0. Which it is cannot be predicted, so nothing branches on it.
func (a mergeKey) below(b mergeKey) uint64 {
	_, borrow := bits.Sub64(a.low, b.low, 0)
	_, borrow = bits.Sub64(a.high, b.high, borrow)
	return borrow
}

// undecided reports whether it takes the whole rows to order a and b.
func (m *Merger) undecided(a, b mergeKey) bool {
	return !m.layout.determined && (a.high^b.high)|(a.low^b.low)>>(m.streamBits&63)|a.low&m.endedBit() == 0
}

// rowBefore is below for keys that are undecided.
func (m *Merger) rowBefore(a, b mergeKey) uint64 {
	s, t := m.streamOf(a), m.streamOf(b)
	c := m.table.compare(m.options.Keys[m.layout.rest.key:], m.ref(s, m.cursors[s].row), m.ref(t, m.cursors[t].row))
	return onesIf(c < 0 || c == 0 && s < t) & 1
}

// play fills the tournament below a node, and returns its winner. Stream s is the leaf len(tree)+s.
func (m *Merger) play(node int) mergeKey {
	if node >= len(m.tree) {
		return m.head(node - len(m.tree))
	}
	a, b := m.play(2*node), m.play(2*node+1)
	aWins := a.below(b)
	if m.undecided(a, b) {
		aWins = m.rowBefore(a, b)
	}
	if aWins == 0 {
		a, b = b, a
	}
	m.tree[node] = b
	return a
}

// replay takes the new first row of the stream that last won up to the root.
func (m *Merger) replay(stream int, winner mergeKey) {
	tree := m.tree
	for node := (len(tree) + stream) >> 1; node > 0; node >>= 1 {
		rival := tree[node]
		rivalWins := rival.below(winner)
		if m.undecided(rival, winner) {
			rivalWins = m.rowBefore(rival, winner)
		}
		high, low := (rival.high^winner.high)&-rivalWins, (rival.low^winner.low)&-rivalWins
		tree[node] = mergeKey{rival.high ^ high, rival.low ^ low}
		winner = mergeKey{winner.high ^ high, winner.low ^ low}
	}
	tree[0] = winner
}

// pickOfMany lists the next rows in order, until refs is full or a stream's batch is spent.
func (m *Merger) pickOfMany(refs []uint32) []uint32 {
	for n := range refs {
		stream := m.streamOf(m.tree[0])
		c := &m.cursors[stream]
		if c.ended {
			return refs[:n]
		}
		refs[n] = m.ref(stream, c.row)
		if c.row++; c.row == len(c.high) {
			m.spent = stream
			return refs[:n+1]
		}
		m.replay(stream, mergeKey{high: c.high[c.row], low: c.low[c.row] | uint64(stream)})
	}
	return refs
}

// pickOfTwo is pickOfMany for two streams, which need no tournament.
func (m *Merger) pickOfTwo(refs []uint32) []uint32 {
	a, b := &m.cursors[0], &m.cursors[1]
	n := 0
	switch {
	case a.ended || b.ended:
		stream := int(onesIf(a.ended) & 1)
		c := &m.cursors[stream]
		n = min(len(refs), len(c.high)-c.row)
		sequence(refs[:n], int(m.ref(stream, c.row)))
		c.row += n
	default:
		for {
			n += interleave(refs[n:], a, b, onesIf(m.layout.determined))
			if n == len(refs) || a.row == len(a.high) || b.row == len(b.high) {
				break
			}
			stream := int(m.rowBefore(m.head(1), m.head(0)))
			refs[n] = m.ref(stream, m.cursors[stream].row)
			m.cursors[stream].row++
			n++
		}
	}
	for stream := range m.cursors {
		if c := &m.cursors[stream]; !c.ended && c.row == len(c.high) {
			m.spent = stream
		}
	}
	return refs[:n]
}

// interleave lists rows of two streams in order, and returns how many. It stops at the end of a batch and, if determined is 0,
// at equal keys. It calls nothing, so that its state stays in registers.
func interleave(refs []uint32, a, b *cursor, determined uint64) int {
	const secondStream = 1 << 31
	aHigh, aLow, bHigh, bLow := a.high, a.low[:len(a.high)], b.high, b.low[:len(b.high)]
	i, j, n := uint(a.row), uint(b.row), 0
	for ; n < len(refs) && i < uint(len(aHigh)) && j < uint(len(bHigh)); n++ {
		low, borrow := bits.Sub64(bLow[j], aLow[i], 0)
		high, bWins := bits.Sub64(bHigh[j], aHigh[i], borrow)
		if high|low|determined == 0 {
			break
		}
		refs[n] = uint32(i ^ (i^(j|secondStream))&-uint(bWins))
		i += uint(bWins ^ 1)
		j += uint(bWins)
	}
	a.row, b.row = int(i), int(j)
	return n
}
