// Package cardinality estimates how many rows the nodes of a plan yield. Estimates choose between
// plans that give the same result, so a wrong one costs only time.
package cardinality

import "github.com/flottdb/flott/internal/sql/plan"

// maxRows keeps products of estimates finite.
const maxRows = 1e30

// generatedRows is a guess at the rows that a table function makes of one.
const generatedRows = 10

// Estimator remembers its estimates, so make a new one after changing a node that it has seen.
// The zero value is ready.
type Estimator struct {
	rows    map[plan.Node]float64
	columns map[place]column
}

// Rows returns the estimate for n, which is at least 1.
func (e *Estimator) Rows(n plan.Node) float64 {
	if rows, ok := e.rows[n]; ok {
		return rows
	}
	if e.rows == nil {
		e.rows = map[plan.Node]float64{}
	}
	rows := Clamp(e.estimate(n))
	e.rows[n] = rows
	return rows
}

// Clamp brings a number of rows into the range of estimates.
func Clamp(rows float64) float64 { return min(max(rows, 1), maxRows) }

func (e *Estimator) estimate(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		return float64(n.Stats.Rows) * e.Selectivity(n, n.Conditions)
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.Reuse:
		return e.Rows(n.Shared.Root)
	case *plan.Filter:
		return e.Rows(n.Input) * e.Selectivity(n.Input, n.Conditions)
	case *plan.Expand:
		return e.Rows(n.Input) * float64(len(n.Rows))
	case *plan.Generate:
		return e.Rows(n.Input) * generatedRows
	case *plan.Aggregate:
		keys := make([]column, len(n.Keys))
		for i, key := range n.Keys {
			keys[i] = e.column(n.Input, key)
		}
		return min(e.Rows(n.Input), e.combinations(keys))
	case *plan.Join:
		return e.join(n)
	case *plan.Sort:
		return min(e.Rows(n.Input), float64(n.Limit))
	case *plan.Limit:
		return min(e.Rows(n.Input)-float64(n.Offset), float64(n.Count))
	}
	rows := 0.0
	for _, input := range n.Inputs() {
		rows += e.Rows(*input)
	}
	return rows
}

// combinations returns how many different rows the columns can make. Those of one source make no more than it has.
func (e *Estimator) combinations(columns []column) float64 {
	total := 1.0
	made := map[plan.Node]float64{}
	for _, c := range columns {
		before := max(made[c.source], 1)
		after := max(before, min(before*c.distinct, e.Rows(c.source)))
		made[c.source], total = after, Clamp(total*after/before)
	}
	return total
}
