package files

import (
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/fs"
)

// ListFor lists each location that several of a statement's scans read, so that they share one listing that serves them all.
// A sink that is not nil counts as a scan of its whole table. A failure is left for the scans to report.
func ListFor(ctx context.Context, fsys *fs.System, scans []*pb.Scan, sink *pb.Sink, env expr.Env) {
	if !slices.ContainsFunc(scans, func(scan *pb.Scan) bool { return len(partitionNames(scan.GetTable())) > 0 }) {
		return
	}
	byPath := map[string][]*pb.Scan{sink.GetTable().GetPath(): {{Table: sink.GetTable()}}}
	for _, scan := range scans {
		byPath[scan.GetTable().GetPath()] = append(byPath[scan.GetTable().GetPath()], scan)
	}
	for path, readers := range byPath {
		if path != "" && len(readers) > 1 {
			listForAll(ctx, fsys, path, readers, env)
		}
	}
}

func listForAll(ctx context.Context, fsys *fs.System, path string, scans []*pb.Scan, env expr.Env) {
	var pruners []fs.Pruner
	shared := fs.Pruner{RulesOut: func(directory string) bool {
		return !slices.ContainsFunc(pruners, func(p fs.Pruner) bool { return !p.RulesOut(directory) })
	}}
	for _, scan := range scans {
		filter := newPartitionFilter(scan, env)
		defer filter.release()
		pruner := filter.pruner()
		if pruner.RulesOut == nil {
			shared = fs.Pruner{}
			break
		}
		pruners, shared.Depth = append(pruners, pruner), max(shared.Depth, pruner.Depth)
	}
	_, _ = fsys.ListPruned(ctx, path, shared)
}
