package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/plan"
)

// joinSide is an input of a join, with its keys as columns.
type joinSide struct {
	*stream
	keys []plan.ColumnID
	rows float64
}

// join continues the chain of the probe side. below is needed and the columns that the conditions read.
func (f *fragmenter) join(n *plan.Join, needed, below plan.ColumnSet) *stream {
	keys, rest := n.Keys()
	carried := needed.Clone()
	var probeKeys, buildKeys []*plan.Expr
	for _, key := range keys {
		probeKeys, buildKeys = append(probeKeys, key.Left), append(buildKeys, key.Right)
	}
	for _, c := range rest {
		c.AddColumns(&carried)
	}
	probe := f.joinSide(n.Left, probeKeys, below, carried)
	build := f.joinSide(n.Right, buildKeys, below, carried)
	carried.Add(probe.keys...)
	carried.Add(build.keys...)
	f.narrow(build.stream, carried)
	f.finish(build.stream)
	edge := f.distribute(n, &probe, build, carried)

	op := &pb.Join{Kind: n.Kind, BuildEdge: f.connect(build.stream, probe.stream, edge), BySorting: f.mergesJoin(probe.keys)}
	for i, key := range keys {
		op.Keys = append(op.Keys, &pb.JoinKey{Probe: probe.position(probe.keys[i]), Build: build.position(build.keys[i]), NullsEqual: key.NullsEqual})
	}
	s := probe.stream
	s.columns = slices.Concat(s.columns, build.columns)
	if len(rest) > 0 {
		op.Condition = s.expr(plan.And(rest))
	}
	if n.Kind == pb.Join_MARK {
		s.columns = append(s.columns, n.Mark)
	}
	yielded := plan.Output(n)
	output := slices.DeleteFunc(s.among(needed), func(id plan.ColumnID) bool { return !yielded.Has(id) })
	op.Output = s.positions(output)
	s.add(&pb.Operator{Op: &pb.Operator_Join{Join: op}})
	s.columns, s.partitioning = output, joinedPartitioning(n, probe, build)
	return s
}

func (f *fragmenter) joinSide(n plan.Node, keys []*plan.Expr, below, carried plan.ColumnSet) joinSide {
	side := joinSide{stream: f.node(n, below), rows: f.estimator.Rows(n)}
	var computed []plan.Assignment
	for _, key := range keys {
		id := key.Column
		if !key.IsColumn() {
			id = f.plan.NewColumn("", key.Type)
			computed = append(computed, plan.Assignment{Column: id, Expr: key})
		}
		side.keys = append(side.keys, id)
	}
	if len(computed) > 0 {
		carried = carried.Clone()
		carried.Add(side.keys...)
		f.compute(side.stream, carried, computed)
	}
	return side
}

// mergesJoin reports whether a join with these keys is a sort-merge join.
func (f *fragmenter) mergesJoin(keys []plan.ColumnID) bool {
	return len(keys) > 0 && config.JoinStrategy.Get(f.plan.Config) == config.StrategySort
}

// distribute moves the probe side if it has to, and returns the edge that brings the build side to it.
func (f *fragmenter) distribute(n *plan.Join, probe *joinSide, build joinSide, carried plan.ColumnSet) *pb.Edge {
	keyed := len(probe.keys) > 0
	work := probe.rows * build.rows
	if keyed {
		work = max(build.rows, f.estimator.Rows(n))
	}
	tasks := max(probe.tasks(), f.tasksFor(work))
	if tasks == 1 || !keyed && !n.Broadcastable() {
		if probe.tasks() > 1 {
			f.narrow(probe.stream, carried)
			probe.stream = f.gather(probe.stream)
		}
		return &pb.Edge{Distribution: pb.Edge_GATHER}
	}
	inPlace := probe.tasks() == tasks && probe.partitioning.within(probe.keys) != nil
	shuffled := build.rows
	if !inPlace {
		shuffled += probe.rows
	}
	// A broadcast reaches each TaskManager once, and its tasks share one table.
	if n.Broadcastable() && !f.mergesJoin(probe.keys) && (!keyed || build.rows*float64(min(f.TaskManagers, tasks)) <= shuffled) {
		if probe.tasks() < tasks {
			f.narrow(probe.stream, carried)
			probe.stream = f.exchange(probe.stream, tasks, spread(probe.stream, tasks))
		}
		return &pb.Edge{Distribution: pb.Edge_BROADCAST}
	}
	if !inPlace {
		f.narrow(probe.stream, carried)
		probe.stream = f.shuffle(probe.stream, tasks, probe.keys)
	}
	hashed := pick(build.keys, probe.partitioning.within(probe.keys))
	return &pb.Edge{Distribution: pb.Edge_HASH, HashColumns: build.positions(hashed)}
}

// joinedPartitioning returns what holds of the probe side's partitioning after the join. A build key holds
// the value of its probe key, but a padded column holds none: its NULLs appear in every task.
func joinedPartitioning(n *plan.Join, probe, build joinSide) partitioning {
	var joined partitioning
	for _, holders := range probe.partitioning {
		var next []plan.ColumnID
		if !n.PadsLeft() {
			next = slices.Clone(holders)
		}
		// An unmatched build row is in the task of the key that it was hashed by, which is the first.
		if i := slices.IndexFunc(probe.keys, func(key plan.ColumnID) bool { return slices.Contains(holders, key) }); i >= 0 && !n.PadsRight() {
			next = append(next, build.keys[i])
		}
		joined = append(joined, next)
	}
	return joined
}
