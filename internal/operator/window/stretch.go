package window

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/vector"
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
	edges []edge
	// columns has a vector for each input column that a call reads, and nil for the others.
	columns []*vector.Vector
}

func (s *stretch) len() int { return len(s.edges) }

func (s *stretch) add(b *vector.Batch, rows []int32, edges []edge) {
	at := len(s.edges)
	s.edges = memory.Resize(s.edges, at+len(edges))
	copy(s.edges[at:], edges)
	for c, col := range s.columns {
		if col != nil {
			col.Append(b.Cols[c], rows)
		}
	}
}

func (s *stretch) footprint() int64 {
	size := memory.SizeOf(s.edges)
	for _, col := range s.columns {
		if col != nil {
			size += col.Footprint()
		}
	}
	return size
}

func (s *stretch) release() {
	memory.Free(s.edges)
	s.edges = nil
	for _, col := range s.columns {
		if col != nil {
			col.Release()
		}
	}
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
	of   []place
	next place
}

func (p *places) restart() { p.next = place{} }

// advance moves on to the next n rows.
func (p *places) advance(edges []edge, n int) {
	end := func(row int32, boundary edge) int32 {
		for row++; int(row) < len(edges) && edges[row] < boundary; {
			row++
		}
		return row
	}
	p.of = p.of[:0]
	at := p.next
	for range n {
		if at.row == at.partition.to {
			at.partition, at.peerGroup = span{at.row, end(at.row, newPartition)}, 0
		}
		if at.row == at.peers.to {
			at.peers = span{at.row, end(at.row, newPeers)}
			at.peerGroup++
		}
		p.of = append(p.of, at)
		at.row++
	}
	p.next = at
}
