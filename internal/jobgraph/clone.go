package jobgraph

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
)

// Clone copies a graph by way of its encoding, because proto.Clone turns a literal -0.0 into 0.0.
func Clone(g *pb.JobGraph) (*pb.JobGraph, error) {
	encoded, err := proto.Marshal(g)
	if err != nil {
		return nil, err
	}
	clone := &pb.JobGraph{}
	return clone, proto.Unmarshal(encoded, clone)
}
