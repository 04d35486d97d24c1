package dispatcher

import (
	"context"
	"fmt"
	"unicode/utf8"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/fs"
)

// A scan that runs on one TaskManager has nothing to balance, and gets up to this many splits with the deploy.
const soleHostSplits = 1024

// splitAssigner hands out each split of one run once. It is not safe for concurrent use.
type splitAssigner struct{ scans []scan }

// scan holds the splits of a vertex that are yet to be handed out.
type scan struct {
	vertex uint32
	splits []*pb.Split
}

// deal adds a scan, and gives each of its tasks a first split with the deploy.
func (a *splitAssigner) deal(listed *pb.ScanSplits, tasks int, deploys []pb.Deploy) {
	grants := make([]pb.SplitGrant, min(len(deploys), tasks))
	first := tasks
	if len(grants) == 1 {
		first = max(tasks, soleHostSplits)
	}
	first = min(first, len(listed.Splits))
	for i, split := range listed.Splits[:first] {
		grant := &grants[i%len(grants)]
		grant.Splits = append(grant.Splits, split)
	}
	for i := range grants {
		grants[i].Vertex, grants[i].Last = listed.Vertex, first == len(listed.Splits)
		deploys[i].Splits = append(deploys[i].Splits, &grants[i])
	}
	a.scans = append(a.scans, scan{listed.Vertex, listed.Splits[first:]})
}

// next answers a TaskManager, which asks for another split whenever a task takes one. It returns nil if the run has no such scan.
func (a *splitAssigner) next(request *pb.SplitRequest) *pb.SplitGrant {
	for i := range a.scans {
		if s := &a.scans[i]; s.vertex == request.Vertex {
			n := min(1, len(s.splits))
			grant := &pb.SplitGrant{Run: request.Run, Vertex: s.vertex, Splits: s.splits[:n:n], Last: len(s.splits) == n}
			s.splits = s.splits[n:]
			return grant
		}
	}
	return nil
}

func listSplits(ctx context.Context, fsys *fs.System, source system.Source, v *pb.Vertex, env expr.Env) ([]*pb.Split, error) {
	t, err := table.ResolveWith(ctx, fsys, source, v.GetScan().GetTable())
	if err != nil {
		return nil, err
	}
	splits, err := t.Splits(ctx, v.GetScan(), int(v.Parallelism), env)
	for _, split := range splits {
		// Protobuf would refuse it, and that would break the TaskManager's link.
		if !utf8.ValidString(split.Path) {
			return nil, fmt.Errorf("cannot read %q: its name is not UTF-8", split.Path)
		}
	}
	return splits, err
}
