package table

import (
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/graph"
)

// sampledFiles is the most files of a table that are looked at for its statistics.
const sampledFiles = 16

type (
	// Stats estimates the contents of a table.
	Stats = format.Stats
	// ColumnStats estimates the values of one of its columns.
	ColumnStats = format.ColumnStats
)

// Statistics estimates the contents of a resolved table. The result is shared, and must not be changed.
func Statistics(ctx context.Context, t *pb.Table) (*Stats, error) {
	f, err := formatOf(t)
	if err != nil {
		return nil, err
	}
	files, err := list(ctx, t)
	if err != nil {
		return nil, err
	}
	columns := graph.Fields(t.GetColumns())
	if len(files) == 1 {
		return f.Statistics(ctx, files[0], columns)
	}
	total := &Stats{Columns: make([]ColumnStats, len(columns))}
	sampled := min(len(files), sampledFiles)
	for i := range sampled {
		// The first and last files are among them, since they hold the extremes of ordered data.
		part, err := f.Statistics(ctx, files[i*(len(files)-1)/(sampled-1)], columns)
		if err != nil {
			return nil, err
		}
		merge(total, part)
	}
	extrapolate(total, totalBytes(files))
	return total, nil
}

func merge(total, part *Stats) {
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
			t.HasRange = t.HasRange && p.HasRange
			if p.Min.Compare(t.Min) < 0 {
				t.Min = p.Min
			}
			if p.Max.Compare(t.Max) > 0 {
				t.Max = p.Max
			}
		}
	}
	total.Rows += part.Rows
	total.Bytes += part.Bytes
}

// extrapolate scales the statistics of some files to a table of so many bytes.
func extrapolate(s *Stats, bytes int64) {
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
