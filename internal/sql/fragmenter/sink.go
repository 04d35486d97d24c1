package fragmenter

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/plan"
)

// sink writes s, which carries the table's columns. Each partition goes to one task in one run, and so to one file.
func (f *fragmenter) sink(s *stream) *pb.JobGraph {
	if n := len(f.plan.SinkKeys); n > 0 {
		keys, order := make([]plan.ColumnID, n), make([]plan.SortKey, n)
		for i, c := range f.plan.SinkKeys {
			keys[i], order[i].Column = f.plan.Output[c], f.plan.Output[c]
		}
		s = f.shuffle(s, s.tasks(), keys)
		addSort(s, order)
	}
	s.add(&pb.Operator{Op: &pb.Operator_Sink{Sink: f.plan.Sink}})
	f.finish(s)
	f.graph.Columns = []*pb.Field{{Name: "rows", Type: jobgraph.TypeProto(types.Of(types.BigInt))}}
	f.blockForks()
	return f.graph
}
