package files

import (
	"slices"
	"strings"
	"sync"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
	"github.com/flottdb/flott/internal/jobgraph"
)

// partitionFilter is what a scan's filter says of partitions. It is safe for concurrent use, and must be released.
type partitionFilter struct {
	table *pb.Table
	zone  *time.Location
	// levels gives each of the scan's columns its level among the directories, or -1.
	levels []int
	// terms[d] are the conditions that the first d+1 levels decide. The last has some.
	terms [][]*expr.Filter

	mu    sync.Mutex
	arena vector.Arena
	row   *vector.Batch
}

// newPartitionFilter returns nil if a scan can rule out no partition.
func newPartitionFilter(scan *pb.Scan, env expr.Env) *partitionFilter {
	positions := PartitionColumns(scan.GetTable())
	if len(positions) == 0 || scan.GetFilter() == nil || env.Config != nil && !config.ScanPruning.Get(env.Config) {
		return nil
	}
	f := &partitionFilter{table: scan.GetTable(), zone: zoneOf(env)}
	env.Arena = &f.arena
	var input []types.Type
	for _, column := range scan.GetColumns() {
		f.levels, input = append(f.levels, slices.Index(positions, int(column))), append(input, jobgraph.Type(f.table.GetColumns()[column].GetType()))
	}
	deepest := 0
	for depth := range positions {
		known := xslices.Map(f.levels, func(level int) int {
			if level > depth {
				return -1
			}
			return level
		})
		var filters []*expr.Filter
		for _, term := range necessaryTerms(scan.GetFilter(), known) {
			// A call of a user function does not compile here, and is left to the scan.
			if filter, err := expr.CompileFilter(term, input, env); err == nil {
				filters = append(filters, filter)
				jobgraph.VisitColumns(term, func(column int) { deepest = max(deepest, f.levels[column]) })
			}
		}
		f.terms = append(f.terms, filters)
	}
	if f.terms = f.terms[:deepest+1]; len(f.terms[deepest]) == 0 {
		f.release()
		return nil
	}
	f.row = f.arena.NewBatch(input)
	f.row.Len = 1
	return f
}

func zoneOf(env expr.Env) *time.Location {
	if env.Config == nil {
		return time.UTC
	}
	return config.LocalTimeZone.Get(env.Config)
}

func (f *partitionFilter) release() {
	if f != nil {
		f.arena.Release()
	}
}

// rulesOut takes the values of the outermost levels, at least one.
func (f *partitionFilter) rulesOut(values []types.Value) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, level := range f.levels {
		if level >= 0 && level < len(values) {
			f.row.Cols[i].Fill(values[level], 1)
		}
	}
	return slices.ContainsFunc(f.terms[min(len(values), len(f.terms))-1], func(filter *expr.Filter) bool {
		// A term that fails decides nothing, since another may keep every row from it.
		rows, err := filter.Select(f.row)
		return err == nil && len(rows) == 0
	})
}

// pruner returns the filter as a listing applies it. A directory that does not fit the table is listed, and then refused.
func (f *partitionFilter) pruner() fs.Pruner {
	if f == nil || f.table.GetOptions()[optionInFiles] != "" {
		return fs.Pruner{} // every file must be checked against its directory
	}
	base, err := fs.Absolute(f.table.GetPath())
	if err != nil {
		return fs.Pruner{}
	}
	fields := partitionFields(f.table)
	// How an instant without an offset is read depends on who wrote the files, which only the listing tells.
	zones := slices.Compact([]*time.Location{f.zone, time.UTC})
	if !slices.ContainsFunc(fields, func(field types.Field) bool { return field.Type.Kind == types.TimestampLTZ }) {
		zones = zones[:1]
	}
	return fs.Pruner{Depth: len(f.terms), RulesOut: func(directory string) bool {
		p := partition{directory: directory, levels: levelsIn(strings.TrimPrefix(directory, base))}
		named := func(l hive.Level, field types.Field) bool { return strings.EqualFold(l.Column, field.Name) }
		if len(p.levels) == 0 || len(p.levels) > len(fields) || !slices.EqualFunc(p.levels, fields[:len(p.levels)], named) {
			return false
		}
		return !slices.ContainsFunc(zones, func(zone *time.Location) bool {
			values, err := p.parse(fields[:len(p.levels)], zone)
			return err != nil || !f.rulesOut(values)
		})
	}}
}

// prune narrows the listing to the partitions that a filter does not rule out, and returns the others.
func (s *listing) prune(f *partitionFilter) (ruledOut []partition) {
	if f == nil {
		return nil
	}
	all := s.partitions
	s.Files, s.partitions = nil, nil
	for _, p := range all {
		if f.rulesOut(p.values) {
			ruledOut = append(ruledOut, p)
		} else {
			s.Files, s.partitions = append(s.Files, p.files...), append(s.partitions, p)
		}
	}
	return ruledOut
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
