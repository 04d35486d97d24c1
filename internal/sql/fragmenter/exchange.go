package fragmenter

import (
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// finish adds the vertex of s to the graph. Producers finish before their consumers, so edges lead to later vertices.
func (f *fragmenter) finish(s *stream) {
	s.index = uint32(len(f.graph.Vertices))
	f.graph.Vertices = append(f.graph.Vertices, s.vertex)
	for _, edge := range s.incoming {
		edge.To = s.index
	}
}

// connect adds an edge from a finished stream to an open one, and returns its index.
func (f *fragmenter) connect(from, to *stream, edge *pb.Edge) uint32 {
	edge.From = from.index
	to.incoming = append(to.incoming, edge)
	f.graph.Edges = append(f.graph.Edges, edge)
	return uint32(len(f.graph.Edges) - 1)
}

// exchange finishes s, and returns a new vertex that reads it through the edge.
func (f *fragmenter) exchange(s *stream, tasks int, edge *pb.Edge) *stream {
	f.finish(s)
	next := newStream(strings.ToLower(edge.GetDistribution().String()), tasks, s.columns)
	next.vertex.Source = &pb.Vertex_Input{Input: &pb.Input{Edges: []uint32{f.connect(s, next, edge)}}}
	return next
}

// gather brings the rows of s into one task.
func (f *fragmenter) gather(s *stream) *stream {
	if s.tasks() == 1 {
		return s
	}
	return f.exchange(s, 1, &pb.Edge{Distribution: pb.Edge_GATHER})
}

// shuffle deals the rows of s to tasks by the hash of the keys.
func (f *fragmenter) shuffle(s *stream, tasks int, keys []plan.ColumnID) *stream {
	if tasks == 1 {
		return f.gather(s)
	}
	next := f.exchange(s, tasks, &pb.Edge{Distribution: pb.Edge_HASH, HashColumns: s.positions(keys)})
	next.partitioning = hashedBy(keys)
	return next
}

// spread returns the edge that feeds so many tasks from s, when any task may take any row.
func spread(s *stream, tasks int) *pb.Edge {
	switch {
	case tasks == 1:
		return &pb.Edge{Distribution: pb.Edge_GATHER}
	case tasks == s.tasks():
		return &pb.Edge{Distribution: pb.Edge_FORWARD}
	default:
		return &pb.Edge{Distribution: pb.Edge_REBALANCE}
	}
}

// blockForks marks the edges of each vertex that has several, so that no consumer can hold up another.
func (f *fragmenter) blockForks() {
	if len(f.shared) == 0 {
		return
	}
	outgoing := make([]int, len(f.graph.Vertices))
	for _, edge := range f.graph.Edges {
		outgoing[edge.GetFrom()]++
	}
	for _, edge := range f.graph.Edges {
		edge.Blocking = outgoing[edge.GetFrom()] > 1
	}
}
