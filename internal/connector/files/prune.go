package files

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// prune returns the files of the partitions that a scan's filter does not rule out, and the other partitions.
func prune(scan *pb.Scan, partitions []partition, env expr.Env) (files []fs.File, others []partition) {
	env.Arena = &vector.Arena{}
	defer env.Arena.Release()
	positions := PartitionColumns(scan.GetTable())
	// levels gives each of the scan's columns its level among the directories, or -1.
	levels, input := make([]int, len(scan.GetColumns())), make([]types.Type, len(scan.GetColumns()))
	for i, column := range scan.GetColumns() {
		levels[i], input[i] = slices.Index(positions, int(column)), jobgraph.Type(scan.GetTable().GetColumns()[column].GetType())
	}
	var filters []*expr.Filter
	for _, term := range necessaryTerms(scan.GetFilter(), levels) {
		// A call of a user function does not compile here, and is left to the scan.
		if filter, err := expr.CompileFilter(term, input, env); err == nil {
			filters = append(filters, filter)
		}
	}
	row := env.Arena.NewBatch(input)
	row.Len = 1
	for _, p := range partitions {
		for i, level := range levels {
			if level >= 0 {
				row.Cols[i].Fill(p.values[level], 1)
			}
		}
		ruledOut := slices.ContainsFunc(filters, func(filter *expr.Filter) bool {
			// A term that fails decides nothing, since another may keep every row from it.
			rows, err := filter.Select(row)
			return err == nil && len(rows) == 0
		})
		if ruledOut {
			others = append(others, p)
		} else {
			files = append(files, p.files...)
		}
	}
	return files, others
}

// necessaryTerms returns conditions on partition columns alone, all of which hold for a row that passes e.
func necessaryTerms(e *pb.Expr, levels []int) (terms []*pb.Expr) {
	switch call := e.GetCall(); {
	case e == nil:
	case call.GetFunction() == "AND":
		for _, arg := range call.GetArgs() {
			terms = append(terms, necessaryTerms(arg, levels)...)
		}
	case fixedByPartition(e, levels):
		terms = []*pb.Expr{e}
	case call.GetFunction() == "OR":
		branches := make([]*pb.Expr, len(call.GetArgs()))
		for i, arg := range call.GetArgs() {
			switch necessary := necessaryTerms(arg, levels); len(necessary) {
			case 0:
				return nil
			case 1:
				branches[i] = necessary[0]
			default:
				branches[i] = jobgraph.Call("AND", jobgraph.Type(e.GetType()), necessary...)
			}
		}
		terms = []*pb.Expr{jobgraph.Call("OR", jobgraph.Type(e.GetType()), branches...)}
	}
	return terms
}

// fixedByPartition reports whether e has one value for all rows of a partition.
func fixedByPartition(e *pb.Expr, levels []int) bool {
	switch node := e.GetNode().(type) {
	case *pb.Expr_Column:
		return int(node.Column) < len(levels) && levels[node.Column] >= 0
	case *pb.Expr_Call:
		return !function.Describe(node.Call.GetFunction()).Volatile &&
			!slices.ContainsFunc(node.Call.GetArgs(), func(arg *pb.Expr) bool { return !fixedByPartition(arg, levels) })
	default:
		return true
	}
}
