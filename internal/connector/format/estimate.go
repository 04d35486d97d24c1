package format

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// sampleRows is the most rows that the statistics of a text file are taken from.
const sampleRows = 4096

// SampleRequest asks for the first rows of every column that is not nested.
func SampleRequest(columns []types.Field) *Request {
	request := &Request{Columns: columns, BatchSize: sampleRows}
	for c, column := range columns {
		if !column.Type.Kind.IsNested() {
			request.Wanted = append(request.Wanted, c)
		}
	}
	return request
}

// EstimateColumns fills in the columns from the current batch of a reader of a SampleRequest. Rows must be set.
func (s *Stats) EstimateColumns(r Reader, request *Request) {
	for wanted, c := range request.Wanted {
		v := vector.New(request.Columns[c].Type)
		if r.Load(wanted, v, nil) == nil {
			s.Columns[c] = estimateColumn(v, s.Rows)
		}
		v.Release()
	}
}

// estimateColumn takes v as the first of so many rows.
func estimateColumn(v *vector.Vector, rows int64) ColumnStats {
	var s ColumnStats
	counts := map[types.Value]int{}
	var previous types.Value
	present, ascending := 0, true
	for i := range v.Len() {
		value := v.Value(i)
		if value.Null {
			continue
		}
		if present == 0 || value.Compare(s.Min) < 0 {
			s.Min = value
		}
		if present == 0 || value.Compare(s.Max) > 0 {
			s.Max = value
		}
		ascending = ascending && (present == 0 || value.Compare(previous) >= 0)
		previous = value
		counts[value]++
		present++
	}
	factor := float64(rows) / float64(v.Len())
	s.Nulls = int64(float64(v.Len()-present) * factor)
	if present == 0 {
		return s
	}
	// The start of an ordered column shows neither its range nor its later values.
	ordered := ascending && len(counts) > 1 && rows > int64(v.Len())
	if s.HasRange = !ordered && !v.Type.Kind.IsText(); !s.HasRange {
		s.Min, s.Max = types.Value{}, types.Value{}
	}
	once := 0.0
	for _, count := range counts {
		if count == 1 {
			once++
		}
	}
	// This is the Duj1 estimator of Haas and Stokes.
	n, distinct := float64(present), float64(len(counts))
	if s.Distinct = int64(n*distinct/(n-once+once/factor) + 0.5); ordered {
		s.Distinct = int64(distinct * factor)
	}
	return s
}
