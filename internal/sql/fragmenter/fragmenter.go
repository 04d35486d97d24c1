// Package fragmenter turns a logical plan into a job graph. It gives columns their positions, chooses each
// vertex's parallelism, and adds an exchange only where the rows are not already where an operator needs them.
package fragmenter

import (
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
)

// Below both of these, starting more tasks costs more than it saves.
const (
	parallelRows  = 50_000
	parallelBytes = 4 << 20
)

// Options describe where a job will run.
type Options struct {
	// Parallelism forces that many tasks on every stage that can be parallel, unless it is 0.
	Parallelism int
	// TaskManagers and Cores, their total, are at least 1.
	TaskManagers, Cores int
}

type fragmenter struct {
	Options
	plan      *plan.Plan
	graph     *pb.JobGraph
	estimator cardinality.Estimator
	// shared holds the finished stream of each shared subplan that has been read.
	shared map[*plan.Shared]*stream
}

// Fragment returns the job graph of a plan, without a name or configuration.
func Fragment(p *plan.Plan, options Options) *pb.JobGraph {
	f := &fragmenter{Options: options, plan: p, graph: &pb.JobGraph{Version: jobgraph.Version, Bundles: p.Bundles, Functions: p.Functions}}
	s := f.node(p.Root, plan.SetOf(p.Output...))
	f.arrange(s, p.Output)
	if p.Sink != nil {
		return f.sink(s)
	}
	f.finish(s)
	f.graph.Columns = make([]*pb.Field, len(p.Output))
	for i, id := range p.Output {
		f.graph.Columns[i] = &pb.Field{Name: p.Names[i], Type: jobgraph.TypeProto(p.Type(id))}
	}
	f.blockForks()
	return f.graph
}

// node returns a stream of the rows of n. It carries at least those of n's columns that are needed.
func (f *fragmenter) node(n plan.Node, needed plan.ColumnSet) *stream {
	below := needed.Clone()
	n.AddReferences(&below)
	switch n := n.(type) {
	case *plan.Scan:
		return f.scan(n)
	case *plan.Values:
		return f.values(n)
	case *plan.Reuse:
		return f.reuse(n)
	case *plan.Union:
		return f.union(n)
	case *plan.Filter:
		s := f.node(n.Input, below)
		s.add(&pb.Operator{Op: &pb.Operator_Filter{Filter: &pb.Filter{Condition: s.expr(plan.And(n.Conditions))}}})
		return s
	case *plan.Compute:
		s := f.node(n.Input, below)
		f.compute(s, needed, n.Assignments)
		return s
	case *plan.Aggregate:
		return f.aggregate(n)
	case *plan.Expand:
		s := f.node(n.Input, below)
		f.expand(s, n, append(s.among(needed), n.Columns...))
		return s
	case *plan.Generate:
		s := f.node(n.Input, below)
		generate(s, n, needed)
		return s
	case *plan.Window:
		return f.windows(n, needed)
	case *plan.Join:
		return f.join(n, needed, below)
	case *plan.Sort:
		return f.sort(n, below)
	case *plan.Limit:
		return f.limit(n, needed)
	default:
		panic(fmt.Sprintf("fragmenter: no case for %T", n))
	}
}

// tasksFor returns the parallelism of a stage that handles so many rows.
func (f *fragmenter) tasksFor(rows float64) int {
	switch {
	case f.Parallelism > 0:
		return f.Parallelism
	case rows < parallelRows:
		return 1
	default:
		return f.Cores
	}
}

// compute adds columns to s, and drops those of its own that are not needed.
func (f *fragmenter) compute(s *stream, needed plan.ColumnSet, assignments []plan.Assignment) {
	columns := s.among(needed)
	exprs := make([]*pb.Expr, 0, len(columns)+len(assignments))
	for _, id := range columns {
		exprs = append(exprs, jobgraph.Column(int(s.position(id)), f.plan.Type(id)))
	}
	for _, a := range assignments {
		columns, exprs = append(columns, a.Column), append(exprs, s.expr(a.Expr))
	}
	s.add(&pb.Operator{Op: &pb.Operator_Project{Project: &pb.Project{Exprs: exprs}}})
	s.columns = columns
}

// arrange makes s carry exactly the given columns, in order.
func (f *fragmenter) arrange(s *stream, columns []plan.ColumnID) {
	if slices.Equal(s.columns, columns) {
		return
	}
	positions := s.positions(columns)
	last := s.last()
	switch {
	case last.GetJoin() != nil && distinct(positions):
		last.GetJoin().Output = pick(last.GetJoin().GetOutput(), positions)
	case last.GetProject() != nil && distinct(positions):
		last.GetProject().Exprs = pick(last.GetProject().GetExprs(), positions)
	default:
		exprs := make([]*pb.Expr, len(columns))
		for i, id := range columns {
			exprs[i] = jobgraph.Column(int(positions[i]), f.plan.Type(id))
		}
		s.add(&pb.Operator{Op: &pb.Operator_Project{Project: &pb.Project{Exprs: exprs}}})
	}
	s.columns = columns
}

// narrow drops the columns that are not needed, before rows are copied or sent.
func (f *fragmenter) narrow(s *stream, needed plan.ColumnSet) { f.arrange(s, s.among(needed)) }

func distinct(positions []uint32) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(positions)))) == len(positions)
}

func pick[T any](items []T, positions []uint32) []T {
	return xslices.Map(positions, func(position uint32) T { return items[position] })
}
