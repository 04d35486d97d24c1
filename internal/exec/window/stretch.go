package window

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// edge says how a row stands to the one before it. Peers are rows of a partition that tie in the window's order.
type edge uint8

const (
	samePeers edge = iota
	newPeers
	newPartition
)

// stretch is what the calls need to know of some whole partitions.
type stretch struct {
	// partitions and peers mark the rows that start one.
	partitions, peers marks
	// values has those input columns in which a call reads other rows than its own.
	values  *spill.Table
	columns []uint32
	// present marks, by input column, the rows that are not NULL, if a call ignores those that are.
	present []*marks
	view    vector.Batch
}

// need makes values keep an input column, and returns its position there.
func (s *stretch) need(column uint32) int {
	if !slices.Contains(s.columns, column) {
		s.columns = append(s.columns, column)
	}
	return slices.Index(s.columns, column)
}

func (s *stretch) len() int { return s.values.Len() }

// add takes the rows of b that count, with the edge of each.
func (s *stretch) add(b *vector.Batch, edges []edge) error {
	first := int32(s.len())
	for i, e := range edges {
		if e != samePeers {
			s.peers.add(first + int32(i))
		}
		if e == newPartition {
			s.partitions.add(first + int32(i))
		}
	}
	for c, present := range s.present {
		for i := 0; present != nil && i < len(b.Sel); i++ {
			if !b.Cols[c].IsNull(int(b.Sel[i])) {
				present.add(first + int32(i))
			}
		}
	}
	s.view.View(b, s.columns)
	return s.values.Add(&s.view)
}

// marksFootprint returns the bytes that cannot spill.
func (s *stretch) marksFootprint() int64 {
	size := memory.SizeOf(s.partitions.words) + memory.SizeOf(s.peers.words)
	for _, present := range s.present {
		if present != nil {
			size += memory.SizeOf(present.words)
		}
	}
	return size
}

// release empties the stretch, and returns the bytes that it had spilled.
func (s *stretch) release() int64 {
	s.partitions.release()
	s.peers.release()
	for _, present := range s.present {
		if present != nil {
			present.release()
		}
	}
	return s.values.Clear()
}

// cutter finds the edges in a stream of batches.
type cutter struct {
	// Each holds what finds newPeers, then what finds newPartition.
	keys      [2][]uint32
	runs      [2]*vector.Runs
	view      vector.Batch
	edgeSpace vector.Scratch[edge]
}

func newCutter(step *operator.Step, spec *pb.Window) *cutter {
	c := &cutter{keys: [2][]uint32{nil, spec.GetPartitionBy()}, edgeSpace: vector.NewScratch[edge](&step.Arena)}
	for _, key := range spec.GetOrderBy() {
		c.keys[0] = append(c.keys[0], key.GetColumn())
	}
	for i, keys := range c.keys {
		c.runs[i] = vector.NewRuns(operator.Pick(step.In, keys), &step.Arena)
	}
	return c
}

// edges returns the edge of each row of b that counts.
func (c *cutter) edges(b *vector.Batch) []edge {
	edges := c.edgeSpace.Take(b.Rows())
	clear(edges)
	for i, found := range [2]edge{newPeers, newPartition} {
		c.view.View(b, c.keys[i])
		for row, start := range c.runs[i].Starts(&c.view) {
			if start {
				edges[row] = found
			}
		}
	}
	return edges
}

// span is the rows of a stretch from one up to another.
type span struct{ from, to int32 }

func (s span) len() int32 { return s.to - s.from }

// place is where a row stands in its stretch.
type place struct {
	row              int32
	partition, peers span
	// peerGroup counts the partition's runs of peers, from 1.
	peerGroup int32
}

// places holds the places of a batch of consecutive rows.
type places struct {
	// rows is the batch, and of[i] the place of its row i.
	rows *vector.Batch
	of   []place
	next place
}

func (p *places) restart() { p.next = place{} }

// advance moves on to the next batch.
func (p *places) advance(s *stretch, b *vector.Batch) {
	p.rows, p.of = b, p.of[:0]
	at, end := p.next, int32(s.len())
	for range b.Len {
		if at.row == at.partition.to {
			at.partition, at.peerGroup = span{at.row, s.partitions.after(at.row, end)}, 0
		}
		if at.row == at.peers.to {
			at.peers = span{at.row, s.peers.after(at.row, end)}
			at.peerGroup++
		}
		p.of = append(p.of, at)
		at.row++
	}
	p.next = at
}
