package dispatcher

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

const (
	// Admission shares out this fraction of a TaskManager's managed memory. The rest is for cheap jobs that overtake, and for what operators keep.
	grantedFraction = 2
	// What stays pinned while a job's client does not read: a task's batches, a scan's pages and decoders,
	// and the batch by which a channel may overdraw its credit.
	taskMemory, scanMemory, channelMemory = 512 << 10, 2 << 20, 128 << 10
	maxEdgeCredit                         = 32 << 20
	// A Parquet reader holds a page of each column, both packed and not, and some writers make a row group one page.
	pageMemory, textPageMemory = 1 << 20, 5 << 20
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

// pagesOf estimates the pages that a reader of large files holds, which its job's minimum must cover too.
// One reader is enough, since a scan's tasks take turns when memory is short.
func pagesOf(scan *pb.Scan, splits []*pb.Split) (bytes int64) {
	large := func(split *pb.Split) bool { return split.FileSize > scanMemory }
	if scan.GetTable().GetFormat() != "parquet" || !slices.ContainsFunc(splits, large) {
		return 0
	}
	columns := jobgraph.Fields(scan.GetTable().GetColumns())
	for _, column := range scan.GetColumns() {
		if vector.LayoutOf(columns[column].Type.Kind) == vector.LayoutSpans {
			bytes += textPageMemory
		} else {
			bytes += pageMemory
		}
	}
	return bytes
}

// costOf returns the size of the files that a scan reads. The splits of one file lie together.
func costOf(splits []*pb.Split) (bytes int64) {
	for i, split := range splits {
		if i == 0 || split.Path != splits[i-1].Path {
			bytes += split.FileSize
		}
		bytes += costOf(split.Followers)
	}
	return bytes
}

func stageDemand(v *pb.Vertex) scheduler.Demand {
	return demandOf(&pb.JobGraph{Vertices: []*pb.Vertex{v}})
}
