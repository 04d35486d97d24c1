package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
)

// aggregate runs in one phase if each group is already within one task, and otherwise in two around an exchange.
func (f *fragmenter) aggregate(n *plan.Aggregate) *stream {
	if len(n.Order) > 0 {
		return f.orderedAggregate(n)
	}
	if partials := f.earlyPartials(n); partials != nil {
		return f.mergeStates(n, partials)
	}
	s := f.node(n.Input, references(n))
	if s.tasks() > 1 && s.partitioning.within(n.Keys) == nil {
		f.addAggregate(s, n, pb.Aggregate_PARTIAL)
		return f.mergeStates(n, []*stream{s})
	}
	f.addAggregate(s, n, pb.Aggregate_COMPLETE)
	return s
}

func (f *fragmenter) sortsGroups(n *plan.Aggregate) bool {
	return len(n.Keys) > 0 && config.AggregateStrategy.Get(f.plan.Config) == config.StrategySort
}

func references(n plan.Node) (read plan.ColumnSet) {
	n.AddReferences(&read)
	return read
}

// orderedAggregate brings each group to one task, whose aggregation keeps the order of its sorted input.
func (f *fragmenter) orderedAggregate(n *plan.Aggregate) *stream {
	needed := references(n)
	s := f.node(n.Input, needed)
	f.narrow(s, needed)
	if len(n.Keys) > 0 {
		s = f.colocate(s, f.estimator.Rows(n.Input), n.Keys, n.Keys)
	}
	addSort(s, n.Order)
	if len(n.Keys) == 0 {
		s = f.merge(s, n.Order)
	}
	f.addAggregate(s, n, pb.Aggregate_COMPLETE)
	return s
}

// colocate returns a stream in which rows that are equal in the keys are in one task.
// If it has to shuffle them, it does so by hashed, which are among the keys.
func (f *fragmenter) colocate(s *stream, rows float64, keys, hashed []plan.ColumnID) *stream {
	if s.tasks() > 1 && s.partitioning.within(keys) != nil {
		return s
	}
	return f.shuffle(s, max(s.tasks(), f.tasksFor(rows)), hashed)
}

// addAggregate adds a phase that reads rows.
func (f *fragmenter) addAggregate(s *stream, n *plan.Aggregate, phase pb.Aggregate_Phase) {
	op := &pb.Aggregate{Phase: phase, Keys: s.positions(n.Keys), Calls: make([]*pb.AggregateCall, len(n.Calls)), BySorting: f.sortsGroups(n)}
	columns := append(make([]plan.ColumnID, 0, len(n.Keys)+len(n.Calls)), n.Keys...)
	for i, call := range n.Calls {
		op.Calls[i] = &pb.AggregateCall{
			Function: call.Signature.Name, ArgTypes: f.types(call.Args), Columns: s.positions(call.Args), Filter: s.optional(call.Filter),
		}
		if phase == pb.Aggregate_COMPLETE {
			columns = append(columns, call.Column)
			continue
		}
		for _, state := range call.Signature.State {
			columns = append(columns, f.plan.NewColumn("", state))
		}
	}
	s.add(&pb.Operator{Op: &pb.Operator_Aggregate{Aggregate: op}})
	s.columns = columns
}

// partials returns streams of the keys and states of n.
func (f *fragmenter) partials(n *plan.Aggregate) []*stream {
	if partials := f.earlyPartials(n); partials != nil {
		return partials
	}
	s := f.node(n.Input, references(n))
	f.addAggregate(s, n, pb.Aggregate_PARTIAL)
	return []*stream{s}
}

// earlyPartials is partials where the partial phase can run beneath the input of n, which then
// moves or multiplies groups in place of rows. Elsewhere it returns nil.
func (f *fragmenter) earlyPartials(n *plan.Aggregate) (partials []*stream) {
	switch input := n.Input.(type) {
	case *plan.Union:
		for _, branch := range input.Branches {
			partials = append(partials, f.partials(overBranch(n, input, branch))...)
		}
	case *plan.Expand:
		finest := beneathExpand(n, input)
		if finest == nil {
			return nil
		}
		partials = f.partials(finest)
		for _, s := range partials {
			states := s.columns[len(finest.Keys):]
			s.columns = slices.Concat(finest.Keys, states)
			f.expand(s, input, slices.Concat(n.Keys, states))
		}
	}
	return partials
}

// overBranch returns n as an aggregation of one branch of its input.
func overBranch(n *plan.Aggregate, union *plan.Union, branch plan.Branch) *plan.Aggregate {
	own := make(map[plan.ColumnID]plan.ColumnID, len(union.Columns))
	for i, id := range union.Columns {
		own[id] = branch.Columns[i]
	}
	rename := func(id plan.ColumnID) plan.ColumnID { return own[id] }
	part := &plan.Aggregate{Input: branch.Input, Keys: xslices.Map(n.Keys, rename), Calls: slices.Clone(n.Calls)}
	for i, call := range n.Calls {
		part.Calls[i].Args, part.Calls[i].Filter = xslices.Map(call.Args, rename), rename(call.Filter)
	}
	return part
}

// beneathExpand returns the calls of n grouped by all that decides its keys, or nil unless the expansion only picks keys.
func beneathExpand(n *plan.Aggregate, expand *plan.Expand) *plan.Aggregate {
	finest, added := &plan.Aggregate{Input: expand.Input, Calls: n.Calls}, plan.SetOf(expand.Columns...)
	computes := func(row []*plan.Expr) bool {
		return slices.ContainsFunc(row, func(e *plan.Expr) bool { return e.Function != "" })
	}
	if len(n.Calls) == 0 || references(finest).Intersects(added) || slices.ContainsFunc(expand.Rows, computes) {
		return nil
	}
	keys := references(expand)
	for _, id := range n.Keys {
		if !added.Has(id) {
			keys.Add(id)
		}
	}
	// Without keys there would be a group even for no rows.
	if finest.Keys = slices.Collect(keys.All()); len(finest.Keys) == 0 {
		return nil
	}
	return finest
}

// mergeStates returns the final phase over streams of the keys and states of n.
func (f *fragmenter) mergeStates(n *plan.Aggregate, partials []*stream) *stream {
	final := &pb.Aggregate{Phase: pb.Aggregate_FINAL, BySorting: f.sortsGroups(n)}
	results := append(make([]plan.ColumnID, 0, len(n.Keys)+len(n.Calls)), n.Keys...)
	for i := range n.Keys {
		final.Keys = append(final.Keys, uint32(i))
	}
	next := uint32(len(n.Keys))
	for _, call := range n.Calls {
		merge := &pb.AggregateCall{Function: call.Signature.Name, ArgTypes: f.types(call.Args)}
		for range call.Signature.State {
			merge.Columns = append(merge.Columns, next)
			next++
		}
		final.Calls, results = append(final.Calls, merge), append(results, call.Column)
	}
	s := f.collectStates(n, partials, final.GetKeys())
	s.add(&pb.Operator{Op: &pb.Operator_Aggregate{Aggregate: final}})
	s.columns = results
	return s
}

// collectStates brings the states of each group to one task. The keys are at the given positions.
func (f *fragmenter) collectStates(n *plan.Aggregate, partials []*stream, keys []uint32) *stream {
	tasks, senders := 1, 0
	for _, s := range partials {
		senders += s.tasks()
	}
	if len(keys) > 0 {
		// Every task may send every group.
		tasks = f.tasksFor(f.estimator.Rows(n) * float64(senders))
	}
	if tasks == 1 && senders == 1 {
		partials[0].partitioning = nil
		return partials[0]
	}
	s, input := newStream("gather", tasks, nil), &pb.Input{}
	if tasks > 1 {
		s.vertex.Name, s.partitioning = "hash", hashedBy(n.Keys)
	}
	for _, partial := range partials {
		edge := &pb.Edge{Distribution: pb.Edge_GATHER}
		if tasks > 1 {
			edge.Distribution, edge.HashColumns = pb.Edge_HASH, keys
		}
		f.finish(partial)
		input.Edges = append(input.Edges, f.connect(partial, s, edge))
	}
	s.vertex.Source = &pb.Vertex_Input{Input: input}
	return s
}
