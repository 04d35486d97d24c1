package files

import (
	"cmp"
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// sampledFiles is the most files of a table that are looked at for its statistics.
const sampledFiles = 16

// Statistics implements connector.Table.
func (t *Table) Statistics(ctx context.Context) (*connector.Stats, error) {
	return t.PrunedStatistics(ctx, nil, expr.Env{})
}

// PrunedStatistics implements connector.Partitioned.
func (t *Table) PrunedStatistics(ctx context.Context, scan *pb.Scan, env expr.Env) (*connector.Stats, error) {
	filter := newPartitionFilter(scan, env)
	defer filter.release()
	s, err := t.list(ctx, zoneOf(env), filter.pruner())
	if err != nil {
		return nil, err
	}
	s.prune(filter)
	positions, columns := PartitionColumns(t.spec), storedFields(t.spec)
	var stored *format.Stats
	if len(s.Files) == 1 && len(positions) == 0 {
		stored, err = s.formatOf(s.Files[0]).Statistics(ctx, s.fsys, s.Files[0], columns)
	} else {
		stored, err = s.sample(ctx, columns, len(positions) > 0)
	}
	if err != nil {
		// A directory that stands for a column explains more than a row that is too short.
		err = cmp.Or(s.checkNamedDirectories(ctx, s.Files), err)
	}
	if err != nil {
		return nil, err
	}
	total := &connector.Stats{Stats: *stored, Work: stored.Bytes + int64(len(s.Files))*sizingOf(t.spec.GetPath()).open}
	for _, position := range slices.Sorted(slices.Values(positions)) {
		total.Columns = slices.Insert(total.Columns, position, levelStats(s.partitions, slices.Index(positions, position), total))
	}
	return total, nil
}

// spreadOver returns at most n of the files. The first and last are among them, since they hold the extremes of ordered data.
func spreadOver(files []fs.File, n int) []fs.File {
	chosen := make([]fs.File, min(len(files), n))
	for i := range chosen {
		chosen[i] = files[i*(len(files)-1)/max(len(chosen)-1, 1)]
	}
	return chosen
}

// sample estimates from a few of the files. A query that may not read them all must not fail on one here.
func (s *listing) sample(ctx context.Context, columns []types.Field, prunable bool) (*format.Stats, error) {
	sampled := spreadOver(s.Files, sampledFiles)
	parts := make([]*format.Stats, len(sampled))
	err := fs.Parallel(ctx, sampled, func(ctx context.Context, i int) error {
		part, err := s.formatOf(sampled[i]).Statistics(ctx, s.fsys, sampled[i], columns)
		if err == nil {
			parts[i] = part
		} else if prunable {
			return ctx.Err()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	total := &format.Stats{Columns: make([]format.ColumnStats, len(columns))}
	for _, part := range parts {
		if part != nil {
			merge(total, part)
		}
	}
	extrapolate(total, totalBytes(s.Files))
	return total, nil
}

// levelStats describes a partition column.
func levelStats(partitions []partition, level int, table *connector.Stats) (c format.ColumnStats) {
	distinct, nullBytes := map[string]struct{}{}, int64(0)
	for _, p := range partitions {
		value := p.values[level]
		if value.Null {
			nullBytes += totalBytes(p.files)
			continue
		}
		c.Include(value, value)
		distinct[p.levels[level].Value] = struct{}{}
	}
	c.Distinct, c.Nulls = int64(len(distinct)), int64(float64(table.Rows)*float64(nullBytes)/float64(max(table.Bytes, 1)))
	return c
}

func merge(total, part *format.Stats) {
	if total.Rows == 0 {
		total.Columns = slices.Clone(part.Columns)
	} else if part.Rows > 0 {
		for c, p := range part.Columns {
			t := &total.Columns[c]
			disjoint := t.HasRange && p.HasRange && (p.Min.Compare(t.Max) > 0 || p.Max.Compare(t.Min) < 0)
			if disjoint || p.Distinct > part.Rows/2 {
				t.Distinct += p.Distinct
			} else {
				t.Distinct = max(t.Distinct, p.Distinct)
			}
			t.Nulls += p.Nulls
			if t.HasRange = t.HasRange && p.HasRange; t.HasRange {
				t.Include(p.Min, p.Max)
			}
		}
	}
	total.Rows += part.Rows
	total.Bytes += part.Bytes
}

// extrapolate scales the statistics of some files to a table of so many bytes.
func extrapolate(s *format.Stats, bytes int64) {
	factor := float64(max(bytes, 1)) / float64(max(s.Bytes, 1))
	for i := range s.Columns {
		c := &s.Columns[i]
		c.Nulls = int64(float64(c.Nulls) * factor)
		if c.Distinct > s.Rows/10 {
			c.Distinct = int64(float64(c.Distinct) * factor)
		}
	}
	s.Rows, s.Bytes = int64(float64(s.Rows)*factor), bytes
}
