// Package joinfilter carries the keys of a join's build side to the scans below its probe side, on any TaskManager,
// so that they neither decode nor send rows that the join would drop.
//
// The routes follow from the job graph alone, so every TaskManager finds the same ones, and a saved graph gets them too.
// A scan waits for its filters. That cannot deadlock: a filter goes only into the probe side of its join, never
// through a vertex that has another consumer, and a join reads no probe row before its build side is complete.
package joinfilter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// place is a column of what a step of a vertex yields. Step 0 is the source.
type place struct{ vertex, step, column int }

// route leads from one key of a join to the scans whose rows must have one of its values.
type route struct {
	// build is the key among the build columns of the join at a step of a vertex.
	build     place
	keyType   types.Type
	broadcast bool
	// reduced says that the build side has fewer rows than its tables, so that even many keys are likely to filter.
	reduced bool
	targets []place
}

type tracer struct {
	graph     *pb.JobGraph
	schemas   [][][]types.Type
	consumers []int
	seen      map[place]bool
	targets   []place
}

func findRoutes(g *pb.JobGraph, schemas [][][]types.Type) (routes []route) {
	t := &tracer{graph: g, schemas: schemas, consumers: make([]int, len(g.Vertices))}
	for _, edge := range g.Edges {
		t.consumers[edge.From]++
	}
	var reduced []bool
	for v, vertex := range g.Vertices {
		for i, op := range vertex.Operators {
			join := op.GetJoin()
			if join == nil || join.BySorting || !dropsUnmatchedProbeRows(join.Kind) {
				continue
			}
			if reduced == nil {
				reduced, t.seen = reducedVertices(g), map[place]bool{}
			}
			edge := g.Edges[join.BuildEdge]
			for _, key := range join.Keys {
				keyType := schemas[v][i][key.Probe]
				if key.NullsEqual || keyType.Kind.IsNested() {
					continue
				}
				clear(t.seen)
				t.targets = nil
				if t.trace(place{v, i, int(key.Probe)}); len(t.targets) > 0 {
					routes = append(routes, route{
						build: place{v, i + 1, int(key.Build)}, keyType: keyType, broadcast: edge.Distribution == pb.Edge_BROADCAST,
						reduced: reduced[edge.From], targets: t.targets,
					})
				}
			}
		}
	}
	return routes
}

func dropsUnmatchedProbeRows(kind pb.Join_Kind) bool {
	return kind == pb.Join_INNER || kind == pb.Join_SEMI || kind == pb.Join_RIGHT || kind == pb.Join_RIGHT_SEMI || kind == pb.Join_RIGHT_ANTI
}

// reducedVertices marks those that a condition or a limit lies in or below.
func reducedVertices(g *pb.JobGraph) []bool {
	reduced := make([]bool, len(g.Vertices))
	for v, vertex := range g.Vertices {
		reduced[v] = vertex.GetScan().GetFilter() != nil || slices.ContainsFunc(vertex.Operators, func(op *pb.Operator) bool {
			return op.GetFilter() != nil || op.GetLimit() != nil
		}) || slices.ContainsFunc(g.Edges, func(edge *pb.Edge) bool { return int(edge.To) == v && reduced[edge.From] })
	}
	return reduced
}

// trace follows a column towards the scans, for as long as leaving out the rows with some value in it
// changes nothing but the rows that have that value at the start.
func (t *tracer) trace(p place) {
	if t.seen[p] {
		return
	}
	t.seen[p] = true
	vertex := t.graph.Vertices[p.vertex]
	if p.step == 0 {
		if vertex.GetScan() != nil {
			t.targets = append(t.targets, p)
		}
		for _, edge := range vertex.GetInput().GetEdges() {
			t.traceEdge(edge, p.column)
		}
		return
	}
	input := func(column uint32) { t.trace(place{p.vertex, p.step - 1, int(column)}) }
	column := uint32(p.column)
	switch op := vertex.Operators[p.step-1].Op.(type) {
	case *pb.Operator_Filter:
		input(column)
	case *pb.Operator_Sort:
		if op.Sort.Limit == nil {
			input(column)
		}
	case *pb.Operator_Project:
		if from, ok := sameValues(op.Project.Exprs[column]); ok {
			input(from)
		}
	case *pb.Operator_Aggregate:
		if p.column < len(op.Aggregate.Keys) {
			input(op.Aggregate.Keys[column])
		}
	case *pb.Operator_Window:
		if slices.Contains(op.Window.PartitionBy, column) {
			input(column)
		}
	case *pb.Operator_Generate:
		if p.column < len(op.Generate.Keep) {
			input(op.Generate.Keep[column])
		}
	case *pb.Operator_Join:
		t.traceJoin(op.Join, op.Join.Output[column], uint32(len(t.schemas[p.vertex][p.step-1])), input)
	}
}

func (t *tracer) traceEdge(edge uint32, column int) {
	if from := int(t.graph.Edges[edge].From); t.consumers[from] == 1 {
		t.trace(place{from, len(t.schemas[from]) - 1, column})
	}
}

// traceJoin follows a column into the side that it comes from and, if it is a key, into the other side too.
func (t *tracer) traceJoin(join *pb.Join, column, probeWidth uint32, probe func(column uint32)) {
	fromProbe := column < probeWidth
	switch join.Kind {
	case pb.Join_INNER:
	case pb.Join_LEFT, pb.Join_SEMI, pb.Join_ANTI, pb.Join_MARK, pb.Join_SINGLE:
		if !fromProbe {
			return
		}
	case pb.Join_RIGHT, pb.Join_RIGHT_SEMI, pb.Join_RIGHT_ANTI:
		if fromProbe {
			return
		}
	default:
		return
	}
	if fromProbe {
		probe(column)
	} else {
		t.traceEdge(join.BuildEdge, int(column-probeWidth))
	}
	for _, key := range join.Keys {
		if fromProbe && key.Probe == column {
			t.traceEdge(join.BuildEdge, int(key.Build))
		} else if !fromProbe && key.Build == column-probeWidth {
			probe(key.Probe)
		}
	}
}

// sameValues returns the column whose values an expression has.
func sameValues(e *pb.Expr) (column uint32, ok bool) {
	if call := e.GetCall(); call.GetFunction() == "CAST" {
		if from, to := jobgraph.Type(call.Args[0].Type).Kind, jobgraph.Type(e.Type).Kind; from.IsInteger() && to.IsInteger() && from <= to {
			e = call.Args[0]
		}
	}
	_, ok = e.Node.(*pb.Expr_Column)
	return e.GetColumn(), ok
}
