package fragmenter

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/plan"
)

func (f *fragmenter) scan(n *plan.Scan) *stream {
	tasks := f.tasksFor(float64(n.Stats.Rows))
	if f.Parallelism == 0 && n.Stats.Work >= parallelBytes {
		tasks = f.Cores
	}
	s := newStream(n.Table.GetName(), tasks, n.Columns)
	scan := &pb.Scan{Table: n.Table, Columns: n.Ordinals}
	if len(n.Conditions) > 0 {
		scan.Filter = s.expr(plan.And(n.Conditions))
	}
	s.vertex.Source = &pb.Vertex_Scan{Scan: scan}
	return s
}

func (f *fragmenter) values(n *plan.Values) *stream {
	s := newStream("values", max(f.Parallelism, 1), n.Columns)
	rows := xslices.Map(n.Rows, func(row []*plan.Expr) *pb.Values_Row { return &pb.Values_Row{Values: xslices.Map(row, s.expr)} })
	s.vertex.Source = &pb.Vertex_Values{Values: &pb.Values{Types: f.types(n.Columns), Rows: rows}}
	return s
}

func (f *fragmenter) types(columns []plan.ColumnID) []*pb.Type {
	return xslices.Map(columns, func(id plan.ColumnID) *pb.Type { return jobgraph.TypeProto(f.plan.Type(id)) })
}

func (f *fragmenter) union(n *plan.Union) *stream {
	branches, tasks := make([]*stream, len(n.Branches)), max(f.Parallelism, 1)
	for i, branch := range n.Branches {
		branches[i] = f.node(branch.Input, plan.SetOf(branch.Columns...))
		f.arrange(branches[i], branch.Columns)
		f.finish(branches[i])
		tasks = max(tasks, branches[i].tasks())
	}
	s, input := newStream("union", tasks, n.Columns), &pb.Input{}
	for _, branch := range branches {
		input.Edges = append(input.Edges, f.connect(branch, s, spread(branch, tasks)))
	}
	s.vertex.Source = &pb.Vertex_Input{Input: input}
	return s
}

func (f *fragmenter) reuse(n *plan.Reuse) *stream {
	producer := f.produce(n.Shared)
	s := newStream(n.Shared.Name, producer.tasks(), producer.columns)
	s.vertex.Source = &pb.Vertex_Input{Input: &pb.Input{Edges: []uint32{f.connect(producer, s, spread(producer, s.tasks()))}}}
	f.arrange(s, n.From)
	s.columns = n.Columns
	return s
}

// produce returns the finished stream of a shared subplan, with the columns that any consumer reads.
func (f *fragmenter) produce(shared *plan.Shared) *stream {
	if s := f.shared[shared]; s != nil {
		return s
	}
	var needed plan.ColumnSet
	plan.EachIn(f.plan, func(reuse *plan.Reuse) {
		if reuse.Shared == shared {
			reuse.AddReferences(&needed)
		}
	})
	s := f.node(shared.Root, needed)
	f.narrow(s, needed)
	f.finish(s)
	if f.shared == nil {
		f.shared = map[*plan.Shared]*stream{}
	}
	f.shared[shared] = s
	return s
}
