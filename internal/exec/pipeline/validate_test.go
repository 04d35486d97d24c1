package pipeline

import (
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// validGraph joins two tables of numbers, sorts the result in two tasks, and merges and sums it.
func validGraph() *pb.JobGraph {
	keys := []*pb.SortKey{{Column: 0}}
	probe := numbers(3,
		&pb.Operator{Op: &pb.Operator_Join{Join: &pb.Join{Keys: []*pb.JoinKey{{}}, Output: []uint32{1}}}},
		&pb.Operator{Op: &pb.Operator_Sort{Sort: &pb.Sort{Keys: keys}}})
	probe.Parallelism = 2
	sum := &pb.AggregateCall{Function: "SUM", ArgTypes: []*pb.Type{jobgraph.TypeProto(integer)}, Columns: []uint32{0}}
	return &pb.JobGraph{
		Version: jobgraph.Version,
		Vertices: []*pb.Vertex{numbers(2, filter(jobgraph.Call(">", boolean, jobgraph.Column(0, integer), number(0)))), probe, {
			Parallelism: 1, Source: &pb.Vertex_Input{Input: &pb.Input{Edges: []uint32{1}}},
			Operators: []*pb.Operator{{Op: &pb.Operator_Aggregate{Aggregate: &pb.Aggregate{Calls: []*pb.AggregateCall{sum}}}}},
		}},
		Edges:   []*pb.Edge{{From: 0, To: 1, Distribution: pb.Edge_BROADCAST}, {From: 1, To: 2, Distribution: pb.Edge_MERGE, MergeKeys: keys}},
		Columns: jobgraph.FieldsProto([]types.Field{{Name: "total", Type: types.Of(types.BigInt)}}),
	}
}

func TestValidateNamesTheCauseAndThePlace(t *testing.T) {
	if err := Validate(validGraph()); err != nil {
		t.Fatal(err)
	}
	joinOf := func(g *pb.JobGraph) *pb.Join { return g.Vertices[1].Operators[0].GetJoin() }
	for want, damage := range map[string]func(g *pb.JobGraph){
		"format version is 99":                        func(g *pb.JobGraph) { g.Version = 99 },
		"it has 0 vertices":                           func(g *pb.JobGraph) { g.Vertices = nil },
		`vertex 0 ("numbers"): its parallelism is 0`:  func(g *pb.JobGraph) { g.Vertices[0].Parallelism = 0 },
		"it has no source":                            func(g *pb.JobGraph) { g.Vertices[0].Source = nil },
		"edge 0: it leads from vertex 2 to vertex 1":  func(g *pb.JobGraph) { g.Edges[0].From = 2 },
		"it reads edge 7, which does not lead to it":  func(g *pb.JobGraph) { joinOf(g).BuildEdge = 7 },
		"edge 2: no vertex reads it":                  func(g *pb.JobGraph) { g.Edges = append(g.Edges, g.Edges[0]) },
		"no edge leaves it":                           func(g *pb.JobGraph) { g.Edges[1].From = 0 },
		"a HASH edge needs hash columns":              func(g *pb.JobGraph) { g.Edges[0].Distribution = pb.Edge_HASH },
		"must lead to a vertex with one task":         func(g *pb.JobGraph) { g.Vertices[2].Parallelism = 2 },
		"come from a vertex that sorts":               func(g *pb.JobGraph) { g.Vertices[1].Operators = g.Vertices[1].Operators[:1] },
		"FULL join cannot be broadcast":               func(g *pb.JobGraph) { joinOf(g).Kind = pb.Join_FULL },
		"operator 0: there is no column 2 among 2":    func(g *pb.JobGraph) { joinOf(g).Output[0] = 2 },
		"key 0 compares INT with BOOLEAN":             func(g *pb.JobGraph) { g.Vertices[0].Operators[0] = project(jobgraph.Literal(types.Value{}, boolean)) },
		"the condition is INT, not BOOLEAN":           func(g *pb.JobGraph) { g.Vertices[0].Operators[0] = filter(first) },
		"operator 0: the operator is missing":         func(g *pb.JobGraph) { g.Vertices[0].Operators[0].Op = nil },
		"row 1: there are 0 columns where 1":          func(g *pb.JobGraph) { g.Vertices[0].GetValues().Rows[1].Values = nil },
		"unknown type number 300":                     func(g *pb.JobGraph) { g.Columns[0].Type.Kind = 300 },
		"result columns: column 0 is BIGINT where IN": func(g *pb.JobGraph) { g.Columns[0].Type.Kind = pb.Type_INT },
	} {
		g := validGraph()
		damage(g)
		if err := Validate(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamagedBytesAreRefusedOrHaveSchemas(t *testing.T) {
	encoded, err := proto.Marshal(validGraph())
	if err != nil {
		t.Fatal(err)
	}
	r, refused := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		damaged := append([]byte{}, encoded...)
		for range 1 + r.IntN(3) {
			damaged[r.IntN(len(damaged))] = byte(r.IntN(24))
		}
		var g pb.JobGraph
		if proto.Unmarshal(damaged, &g) != nil {
			continue
		}
		if Validate(&g) != nil {
			refused++
		} else if _, err := Schemas(&g); err != nil {
			t.Fatalf("%v passed, but: %v", &g, err)
		}
	}
	if refused == 0 {
		t.Error("no damage reached the validator")
	}
}
