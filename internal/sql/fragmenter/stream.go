package fragmenter

import (
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
)

// stream is the rows at the end of a vertex that is still being built.
// A sorted stream has a single task, so nothing need be tracked to keep its order.
type stream struct {
	vertex *pb.Vertex
	// incoming are the edges into the vertex, which learn its index when it is finished.
	incoming []*pb.Edge
	index    uint32
	// columns is replaced, never changed in place.
	columns      []plan.ColumnID
	partitioning partitioning
}

// partitioning says that rows were dealt to tasks by the hash of some values, and is nil if they were not.
// Each element lists the columns that hold one of those values.
type partitioning [][]plan.ColumnID

func hashedBy(columns []plan.ColumnID) partitioning {
	return xslices.Map(columns, func(id plan.ColumnID) []plan.ColumnID { return []plan.ColumnID{id} })
}

// within returns, for each hashed value, the index of a key that holds it. It returns nil
// unless all have one, which is when rows that are equal in the keys are in the same task.
func (p partitioning) within(keys []plan.ColumnID) (indexes []uint32) {
	for _, holders := range p {
		i := slices.IndexFunc(keys, func(key plan.ColumnID) bool { return slices.Contains(holders, key) })
		if i < 0 {
			return nil
		}
		indexes = append(indexes, uint32(i))
	}
	return indexes
}

func newStream(name string, tasks int, columns []plan.ColumnID) *stream {
	return &stream{vertex: &pb.Vertex{Name: name, Parallelism: uint32(tasks)}, columns: columns}
}

func (s *stream) tasks() int { return int(s.vertex.GetParallelism()) }

func (s *stream) add(op *pb.Operator) { s.vertex.Operators = append(s.vertex.Operators, op) }

// last returns the operator at the end of the chain, or nil.
func (s *stream) last() *pb.Operator {
	if ops := s.vertex.GetOperators(); len(ops) > 0 {
		return ops[len(ops)-1]
	}
	return nil
}

func (s *stream) position(id plan.ColumnID) uint32 {
	i := slices.Index(s.columns, id)
	if i < 0 {
		panic(fmt.Sprintf("fragmenter: column %d is not among %v", id, s.columns))
	}
	return uint32(i)
}

func (s *stream) positions(ids []plan.ColumnID) []uint32 { return xslices.Map(ids, s.position) }

// optional returns the position of a column, or nil for no column.
func (s *stream) optional(id plan.ColumnID) *uint32 {
	if id == 0 {
		return nil
	}
	return new(s.position(id))
}

// among returns the stream's columns that are in the set.
func (s *stream) among(set plan.ColumnSet) []plan.ColumnID {
	return slices.DeleteFunc(slices.Clone(s.columns), func(id plan.ColumnID) bool { return !set.Has(id) })
}

func (s *stream) expr(e *plan.Expr) *pb.Expr { return e.Proto(s.position) }
