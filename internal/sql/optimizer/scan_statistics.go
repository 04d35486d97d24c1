package optimizer

import (
	"context"
	"slices"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// measureScans gives the scans of partitioned tables their statistics, for the partitions that their conditions leave.
// Those are only estimates: the job prunes again, at its own time.
func measureScans(ctx context.Context, p *plan.Plan) error {
	var nodes []*plan.Scan
	var scans []*pb.Scan
	plan.EachIn(p, func(n *plan.Scan) {
		if n.Unmeasured == nil {
			return
		}
		scan := &pb.Scan{Table: n.Table, Columns: n.Ordinals}
		if len(n.Conditions) > 0 {
			scan.Filter = plan.And(n.Conditions).Proto(func(id plan.ColumnID) uint32 { return uint32(slices.Index(n.Columns, id)) })
		}
		nodes, scans = append(nodes, n), append(scans, scan)
	})
	if nodes == nil {
		return nil
	}
	env := expr.Env{Config: p.Config, Start: time.Now()}
	files.ListFor(ctx, nodes[0].Unmeasured.Files, scans, p.Sink, env)
	for i, n := range nodes {
		stats, err := n.Unmeasured.Table.PrunedStatistics(ctx, scans[i], env)
		if err != nil {
			return syntax.Errorf(n.Unmeasured.Pos, "%v", err)
		}
		n.Stats = stats
	}
	return nil
}
