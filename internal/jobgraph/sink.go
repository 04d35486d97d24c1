package jobgraph

import pb "github.com/flottdb/flott/api/flott/v1"

// Sink returns the sink that ends a graph, or nil if the job writes nothing.
func Sink(g *pb.JobGraph) *pb.Sink {
	if len(g.GetVertices()) == 0 {
		return nil
	}
	operators := g.GetVertices()[len(g.GetVertices())-1].GetOperators()
	if len(operators) == 0 {
		return nil
	}
	return operators[len(operators)-1].GetSink()
}
