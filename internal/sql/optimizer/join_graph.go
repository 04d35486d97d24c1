package optimizer

import (
	"cmp"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// maxClass is the most columns among which every implied equality is an edge.
const maxClass = 12

// joinGraph is a tree of joins taken apart. Relations may be joined in any order, except that an
// attachment is joined on its own, as the right side, to a set that has all that it needs.
type joinGraph struct {
	plan      *plan.Plan
	estimator *cardinality.Estimator
	joins     int
	relations []relation
	owners    map[plan.ColumnID]int
	// conditions are those of the inner joins and filters, in the order in which the tree applied them.
	conditions []joinCondition
	edges      []joinEdge
	// covered[class] is equal to visit once that class has been seen in the current call of crossing.
	covered []int
	visit   int
}

type relation struct {
	node plan.Node
	// attachment is set if the relation is the right side of a join that is not inner.
	attachment *attachment
}

type attachment struct {
	join   *plan.Join
	needs  relationSet
	growth float64
	keyed  bool
}

type joinCondition struct {
	expr *plan.Expr
	// over is a node that has the condition's columns.
	over plan.Node
	// The condition is applied once left and right have been joined. It is a key between them unless right is empty.
	left, right relationSet
	key         plan.Equality
	// done is set once the condition is in the new tree, or a class stands for it.
	done bool
}

// joinEdge is all the keys between two sets of relations, or one other condition, for which right is empty.
type joinEdge struct {
	left, right, both relationSet
	keys              []edgeKey
	selectivity       float64
	// searchable says that a condition compares two relations in a way that a join can search an index for.
	searchable bool
}

type edgeKey struct {
	plan.Equality
	// class numbers, from 1, a set of columns that are all equal. Any one of its edges can join two sets of relations.
	class       int
	selectivity float64
}

// opens reports whether n is part of a join graph, rather than a relation of it.
func opens(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return !slices.ContainsFunc(n.Conditions, (*plan.Expr).Volatile) && opens(n.Input)
	case *plan.Join:
		return n.Kind != pb.Join_FULL && !slices.ContainsFunc(n.Conditions, (*plan.Expr).Volatile)
	default:
		return false
	}
}

// collect adds a tree to the graph and returns its relations.
func (g *joinGraph) collect(place *plan.Node) relationSet {
	if !opens(*place) || g.joins == maxRelations-1 {
		return g.addRelation(place)
	}
	if filter, ok := (*place).(*plan.Filter); ok {
		all := g.collect(&filter.Input)
		g.addConditions(filter.Input, filter.Conditions, nil, all)
		return all
	}
	g.joins++
	join := (*place).(*plan.Join)
	if join.KeepsRight() || !join.YieldsLeft() {
		*join = *join.Mirrored()
	}
	left := g.collect(&join.Left)
	if join.Kind != pb.Join_INNER {
		return left.with(g.attach(join, left))
	}
	all := left.with(g.collect(&join.Right))
	var keys []plan.Equality
	if slices.ContainsFunc(join.Conditions, (*plan.Expr).NeedsGuards) {
		keys, _ = join.Keys()
	}
	g.addConditions(join, join.Conditions, keys, all)
	return all
}

func (g *joinGraph) addRelation(place *plan.Node) relationSet {
	*place = reorder(g.plan, *place, g.estimator)
	for id := range plan.Output(*place).All() {
		g.owners[id] = len(g.relations)
	}
	g.relations = append(g.relations, relation{node: *place})
	return only(len(g.relations) - 1)
}

func (g *joinGraph) attach(join *plan.Join, left relationSet) relationSet {
	self := g.addRelation(&join.Right)
	keys, _ := join.Keys()
	a := &attachment{join: join, growth: g.estimator.Growth(join), keyed: len(keys) > 0}
	for _, c := range join.Conditions {
		a.needs = a.needs.with(g.relationsOf(c).without(self))
	}
	// What may fail sees no row that it did not see before.
	if join.Kind == pb.Join_SINGLE || slices.ContainsFunc(join.Conditions, (*plan.Expr).NeedsGuards) {
		a.needs = left
	}
	if join.Kind == pb.Join_MARK {
		g.owners[join.Mark] = self.first()
	}
	g.relations[self.first()].attachment = a
	return self
}

func (g *joinGraph) relationsOf(e *plan.Expr) (s relationSet) {
	for id := range e.Columns().All() {
		s = s.with(only(g.owners[id]))
	}
	return s
}

// addConditions adds those of a node over all the given relations. Of the conditions that need guards,
// only the given keys may be applied to fewer.
func (g *joinGraph) addConditions(over plan.Node, conditions []*plan.Expr, keys []plan.Equality, all relationSet) {
	for _, e := range conditions {
		c := joinCondition{expr: e, over: over, left: g.relationsOf(e)}
		if c.left.empty() || e.NeedsGuards() && !slices.ContainsFunc(keys, func(key plan.Equality) bool { return key.Condition == e }) {
			c.left = all
		} else if len(e.Args) == 2 {
			if key, ok := e.EqualityBetween(e.Args[0].Columns(), e.Args[1].Columns()); ok {
				c.key, c.left, c.right = key, g.guarded(e.Args[0], all), g.guarded(e.Args[1], all)
			}
			if c.left.intersects(c.right) {
				c.left, c.right = c.left.with(c.right), relationSet{}
			}
		}
		g.conditions = append(g.conditions, c)
	}
}

// guarded returns the relations that must be joined before one side of a key is computed.
func (g *joinGraph) guarded(side *plan.Expr, among relationSet) relationSet {
	own := g.relationsOf(side)
	if !side.NeedsGuards() {
		return own
	}
	needs := own
	for i, r := range g.relations {
		if a := r.attachment; a != nil && !a.join.YieldsRight() && only(i).within(among) && a.needs.intersects(own) {
			needs = needs.with(a.needs).with(only(i))
		}
	}
	columns := side.Columns()
	for _, c := range g.conditions {
		if c.right.empty() && c.expr.Columns().Intersects(columns) {
			needs = needs.with(c.left)
		}
	}
	return needs
}

// connect makes the edges.
func (g *joinGraph) connect() {
	between := map[[2]relationSet]int{}
	add := func(left, right relationSet, key edgeKey) {
		if left.first() > right.first() {
			left, right, key.Left, key.Right = right, left, key.Right, key.Left
		}
		i, ok := between[[2]relationSet{left, right}]
		if !ok {
			i, g.edges = len(g.edges), append(g.edges, joinEdge{left: left, right: right, both: left.with(right)})
			between[[2]relationSet{left, right}] = i
		}
		g.edges[i].keys = append(g.edges[i].keys, key)
	}
	classes := g.takeClasses()
	g.covered = make([]int, len(classes)+1)
	for class, columns := range classes {
		for i, a := range columns {
			for _, b := range columns[i+1:] {
				key := plan.Equality{Condition: plan.Predicate("=", syntax.Pos{}, a, b), Left: a, Right: b}
				add(g.relationsOf(a), g.relationsOf(b), edgeKey{Equality: key, class: class + 1})
			}
		}
	}
	others := map[relationSet]int{}
	for _, c := range g.conditions {
		switch {
		case c.done:
		case c.right.empty():
			i, ok := others[c.left]
			if !ok {
				i, g.edges = len(g.edges), append(g.edges, joinEdge{left: c.left, both: c.left, selectivity: 1})
				others[c.left] = i
			}
			g.edges[i].selectivity *= g.estimator.Selectivity(c.over, []*plan.Expr{c.expr})
			g.edges[i].searchable = g.edges[i].searchable || g.searchable(c.expr)
		default:
			add(c.left, c.right, edgeKey{Equality: c.key})
		}
	}
	for i := range g.edges {
		g.weigh(&g.edges[i])
	}
	// Where edges overlap, a key of several columns says most. Next comes the edge that promises least,
	// since each side has already been cut down to the values of its narrowest column.
	slices.SortStableFunc(g.edges, func(a, b joinEdge) int {
		return cmp.Or(len(b.keys)-len(a.keys), cmp.Compare(b.selectivity, a.selectivity))
	})
}

func (g *joinGraph) searchable(e *plan.Expr) bool {
	switch e.Function {
	case "AND", "OR":
		return slices.ContainsFunc(e.Args, g.searchable)
	case "=", "IS NOT DISTINCT FROM", "<", "<=", ">", ">=", "BETWEEN", "IN":
		a, b := g.relationsOf(e.Args[0]), g.relationsOf(e.Args[1])
		return !a.empty() && !b.empty() && !a.intersects(b)
	default:
		return false
	}
}

func (g *joinGraph) weigh(edge *joinEdge) {
	if len(edge.keys) == 0 {
		return
	}
	left, right := g.relations[edge.left.first()].node, g.relations[edge.right.first()].node
	keys := make([]plan.Equality, len(edge.keys))
	for i, key := range edge.keys {
		keys[i] = key.Equality
		edge.keys[i].selectivity = g.estimator.KeySelectivity(left, right, keys[i:i+1])
	}
	edge.selectivity = g.estimator.KeySelectivity(left, right, keys)
}

// takeClasses returns the sets of columns that equalities tie together, and marks those equalities done.
// A class has at most one column of each relation, so that joining by any of its edges enforces all.
func (g *joinGraph) takeClasses() [][]*plan.Expr {
	type class struct {
		columns   []*plan.Expr
		relations relationSet
	}
	var all []*class
	classes := map[plan.ColumnID]*class{}
	classOf := func(column *plan.Expr) *class {
		if classes[column.Column] == nil {
			all = append(all, &class{[]*plan.Expr{column}, g.relationsOf(column)})
			classes[column.Column] = all[len(all)-1]
		}
		return classes[column.Column]
	}
	plain := func(e *plan.Expr) bool { return e.IsColumn() && g.relations[g.owners[e.Column]].attachment == nil }
	for i, c := range g.conditions {
		if c.right.empty() || c.key.NullsEqual || !plain(c.key.Left) || !plain(c.key.Right) {
			continue
		}
		a, b := classOf(c.key.Left), classOf(c.key.Right)
		if a != b {
			if a.relations.intersects(b.relations) || len(a.columns)+len(b.columns) > maxClass {
				continue
			}
			for _, column := range b.columns {
				classes[column.Column] = a
			}
			a.columns, a.relations, b.columns = append(a.columns, b.columns...), a.relations.with(b.relations), nil
		}
		g.conditions[i].done = true
	}
	var lists [][]*plan.Expr
	for _, c := range all {
		if len(c.columns) > 1 {
			lists = append(lists, c.columns)
		}
	}
	return lists
}

// link is what the edges say of a join of two sets of relations.
type link struct {
	selectivity                  float64
	connected, keyed, searchable bool
}

// crossing applies the edges that joining a and b completes. It calls equate, if not nil, with one equality of each class.
func (g *joinGraph) crossing(a, b relationSet, equate func(*plan.Expr)) link {
	l, all := link{selectivity: 1}, a.with(b)
	g.visit++
	for i := range g.edges {
		edge := &g.edges[i]
		if !edge.both.within(all) || edge.both.within(a) || edge.both.within(b) {
			continue
		}
		l.connected, l.searchable = true, l.searchable || edge.searchable
		l.keyed = l.keyed || len(edge.keys) > 0 && (edge.left.within(a) && edge.right.within(b) || edge.left.within(b) && edge.right.within(a))
		fresh := 1.0
		for k := range edge.keys {
			key := &edge.keys[k]
			if key.class != 0 {
				if g.covered[key.class] == g.visit {
					continue
				}
				if g.covered[key.class] = g.visit; equate != nil {
					equate(key.Condition)
				}
			}
			fresh *= key.selectivity
		}
		if len(edge.keys) == 0 {
			fresh = 0
		}
		l.selectivity *= max(fresh, edge.selectivity)
	}
	return l
}

// build makes the nodes of a tree, with each condition at the lowest join that can apply it.
func (g *joinGraph) build(t *joinTree) plan.Node {
	if t.left == nil {
		return g.relations[t.relations.first()].node
	}
	join := &plan.Join{Kind: pb.Join_INNER, Left: g.build(t.left), Right: g.build(t.right)}
	var ready []*plan.Expr
	g.crossing(t.left.relations, t.right.relations, func(e *plan.Expr) { ready = append(ready, e) })
	for i := range g.conditions {
		if c := &g.conditions[i]; !c.done && c.left.with(c.right).within(t.relations) {
			ready, c.done = append(ready, c.expr), true
		}
	}
	if a := t.right.attachment; a != nil {
		join.Kind, join.Conditions, join.Mark = a.join.Kind, a.join.Conditions, a.join.Mark
		return plan.Filtered(join, ready)
	}
	join.Conditions = ready
	return join
}
