package dispatcher

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/jobmanager/scheduler"
)

const (
	// Admission shares out this fraction of a TaskManager's managed memory. The rest is for what operators keep.
	grantedFraction = 2
	// What stays pinned while a job's client does not read: a task's batches, a scan's pages and decoders,
	// and the batch by which a channel may overdraw its credit.
	taskMemory, scanMemory, channelMemory = 512 << 10, 2 << 20, 128 << 10
	maxEdgeCredit                         = 32 << 20
)

// demandOf estimates the memory that a job cannot spill. What it is granted beyond that is its edges' credit.
func demandOf(g *pb.JobGraph) scheduler.Demand {
	demand := scheduler.Demand{Extra: maxEdgeCredit * int64(len(g.Edges))}
	for _, v := range g.Vertices {
		demand.Width = max(demand.Width, int(v.Parallelism))
		demand.Minimum += int64(v.Parallelism) * taskMemory
		if v.GetScan() != nil {
			demand.Minimum += int64(v.Parallelism) * scanMemory
		}
	}
	for _, e := range g.Edges {
		channels := int64(g.Vertices[e.From].Parallelism)
		if e.Distribution != pb.Edge_FORWARD {
			channels *= int64(g.Vertices[e.To].Parallelism)
		}
		demand.Minimum += channels * channelMemory
	}
	return demand
}
