package jobgraph

import (
	"errors"
	"fmt"
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/redact"
	"github.com/flottdb/flott/internal/data/types"
)

// The limits of one job graph.
const (
	MaxVertices    = 10_000
	MaxParallelism = 1024
	// MaxTasks bounds the parallelism summed over the vertices, and MaxChannels the pairs of tasks that edges join.
	MaxTasks    = 100_000
	MaxChannels = 4_000_000
	// MaxOperators bounds the chain of one vertex.
	MaxOperators = 10_000
	// MaxColumns bounds the output of one operator.
	MaxColumns = 65_536
	// MaxTypeDepth bounds the nesting of ARRAY, MAP and ROW.
	MaxTypeDepth = 64
)

// CheckShape checks a graph's version, size and wiring: that it has no cycle, that every edge is read exactly once by the
// vertex it leads to, and that no arrangement of its bounded channels can deadlock. It does not look at types.
func CheckShape(g *pb.JobGraph) error {
	if g.GetVersion() < 1 || g.GetVersion() > Version {
		return fmt.Errorf("its format version is %d, and this release reads versions 1 to %d", g.GetVersion(), Version)
	}
	vertices := g.GetVertices()
	if len(vertices) == 0 || len(vertices) > MaxVertices {
		return fmt.Errorf("it has %d vertices, and needs from 1 to %d", len(vertices), MaxVertices)
	}
	tasks, read := 0, make([]bool, len(g.GetEdges()))
	for v, vertex := range vertices {
		if err := checkVertex(g, v, read); err != nil {
			return fmt.Errorf("vertex %d (%q): %w", v, redact.URLs(vertex.GetName()), err)
		}
		tasks += int(vertex.GetParallelism())
	}
	channels, consumed := 0, make([]bool, len(vertices))
	for e, edge := range g.GetEdges() {
		if !read[e] {
			return fmt.Errorf("edge %d: no vertex reads it", e)
		}
		if err := checkEdge(g, edge); err != nil {
			return fmt.Errorf("edge %d: %w", e, err)
		}
		consumed[edge.GetFrom()] = true
		channels += int(vertices[edge.GetFrom()].GetParallelism()) * int(vertices[edge.GetTo()].GetParallelism())
	}
	if v := slices.Index(consumed, false); v < len(vertices)-1 {
		return fmt.Errorf("vertex %d (%q): no edge leaves it, and it is not the last", v, redact.URLs(vertices[v].GetName()))
	}
	if tasks > MaxTasks || channels > MaxChannels {
		return fmt.Errorf("it has %d tasks and %d channels, and the limits are %d and %d; lower the parallelism", tasks, channels, MaxTasks, MaxChannels)
	}
	return nil
}

func checkVertex(g *pb.JobGraph, v int, read []bool) error {
	vertex := g.GetVertices()[v]
	switch {
	case vertex.GetParallelism() < 1 || vertex.GetParallelism() > MaxParallelism:
		return fmt.Errorf("its parallelism is %d, and must be from 1 to %d", vertex.GetParallelism(), MaxParallelism)
	case len(vertex.GetOperators()) > MaxOperators:
		return fmt.Errorf("it has %d operators, and the limit is %d", len(vertex.GetOperators()), MaxOperators)
	case vertex.GetScan() == nil && vertex.GetValues() == nil && len(vertex.GetInput().GetEdges()) == 0:
		return errors.New("it has no source")
	}
	take := func(e uint32, forbidden pb.Edge_Distribution, reader string) error {
		switch {
		case int(e) >= len(read) || int(g.GetEdges()[e].GetTo()) != v:
			return fmt.Errorf("it reads edge %d, which does not lead to it", e)
		case read[e]:
			return fmt.Errorf("it reads edge %d twice", e)
		case g.GetEdges()[e].GetDistribution() == forbidden:
			return fmt.Errorf("%s cannot read edge %d, which is a %s", reader, e, forbidden)
		}
		read[e] = true
		return nil
	}
	for _, e := range vertex.GetInput().GetEdges() {
		if err := take(e, pb.Edge_BROADCAST, "its source"); err != nil {
			return err
		}
	}
	for _, op := range vertex.GetOperators() {
		if join := op.GetJoin(); join != nil {
			if err := take(join.GetBuildEdge(), pb.Edge_MERGE, "a join"); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkEdge checks an edge whose consumer exists.
func checkEdge(g *pb.JobGraph, edge *pb.Edge) error {
	if edge.GetFrom() >= edge.GetTo() {
		return fmt.Errorf("it leads from vertex %d to vertex %d; every edge must lead to a later vertex, so that there is no cycle", edge.GetFrom(), edge.GetTo())
	}
	from, to := g.GetVertices()[edge.GetFrom()], g.GetVertices()[edge.GetTo()]
	distribution := edge.GetDistribution()
	_, known := pb.Edge_Distribution_name[int32(distribution)]
	switch {
	case !known || distribution == pb.Edge_DISTRIBUTION_UNSPECIFIED:
		return fmt.Errorf("unknown distribution %d", distribution)
	case (distribution == pb.Edge_HASH) != (len(edge.GetHashColumns()) > 0):
		return errors.New("a HASH edge needs hash columns, and no other has any")
	case (distribution == pb.Edge_MERGE) != (len(edge.GetMergeKeys()) > 0):
		return errors.New("a MERGE edge needs merge keys, and no other has any")
	case (distribution == pb.Edge_GATHER || distribution == pb.Edge_MERGE) && to.GetParallelism() != 1:
		return fmt.Errorf("a %s edge must lead to a vertex with one task", distribution)
	case distribution == pb.Edge_MERGE && !edge.GetBlocking() && from.GetParallelism() > 1 && !slices.ContainsFunc(from.GetOperators(), isSort):
		// The merge waits for one producer while another, which it does not read, holds up their common input.
		return errors.New("a MERGE edge must be blocking, or come from a vertex that sorts")
	}
	return nil
}

func isSort(op *pb.Operator) bool { return op.GetSort() != nil }

// CheckType checks a type of an untrusted graph, after which Type converts it faithfully.
func CheckType(t *pb.Type) error {
	if err := checkTypeRanges(t, 0); err != nil {
		return err
	}
	return Type(t).Validate()
}

func checkTypeRanges(t *pb.Type, depth int) error {
	switch {
	case t == nil:
		return errors.New("a type is missing")
	case t.GetKind() < 0 || t.GetKind() > pb.Type_Kind(types.Row):
		return fmt.Errorf("unknown type number %d", t.GetKind())
	case t.GetScale() < 0 || t.GetScale() > math.MaxInt16:
		return fmt.Errorf("a type has the scale %d", t.GetScale())
	case depth > MaxTypeDepth:
		return fmt.Errorf("a type is nested more than %d deep", MaxTypeDepth)
	}
	for _, field := range t.GetFields() {
		if err := checkTypeRanges(field.GetType(), depth+1); err != nil {
			return err
		}
	}
	return nil
}
