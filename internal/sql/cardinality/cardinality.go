// Package cardinality estimates how many rows the nodes of a plan yield. Estimates choose between
// plans that give the same result, so a wrong one costs only time.
package cardinality

import (
	"math"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/types"
)

// maxRows keeps products of estimates finite.
const maxRows = 1e30

// Estimator remembers its estimates, so make a new one after changing a node that it has seen.
// The zero value is ready.
type Estimator struct {
	rows    map[plan.Node]float64
	columns map[plan.ColumnID]column
}

// column is what is known of a column where it is defined, before any filter.
type column struct {
	rows, distinct float64
	nullShare      float64
	// low and high bound the values if low < high.
	low, high float64
}

// Rows returns the estimate for n, which is at least 1.
func (e *Estimator) Rows(n plan.Node) float64 {
	if rows, ok := e.rows[n]; ok {
		return rows
	}
	if e.rows == nil {
		e.rows, e.columns = map[plan.Node]float64{}, map[plan.ColumnID]column{}
	}
	rows := clamp(e.estimate(n))
	e.rows[n] = rows
	return rows
}

func clamp(rows float64) float64 { return min(max(rows, 1), maxRows) }

func (e *Estimator) estimate(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		e.learnScan(n)
		return float64(n.Stats.Rows) * e.selectivity(n.Conditions)
	case *plan.Values:
		rows := clamp(float64(len(n.Rows)))
		for _, id := range n.Columns {
			e.columns[id] = column{rows: rows, distinct: rows}
		}
		return rows
	case *plan.Reuse:
		rows := e.Rows(n.Shared.Root)
		e.inherit(n.Columns, n.From)
		return rows
	case *plan.Filter:
		return e.Rows(n.Input) * e.selectivity(n.Conditions)
	case *plan.Compute:
		rows := e.Rows(n.Input)
		for _, a := range n.Assignments {
			e.columns[a.Column] = e.describe(a.Expr, rows)
		}
		return rows
	case *plan.Aggregate:
		return e.groups(n)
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
	if union, ok := n.(*plan.Union); ok {
		e.inherit(union.Columns, union.Branches[0].Columns)
	}
	return rows
}

func (e *Estimator) inherit(columns, from []plan.ColumnID) {
	for i, id := range columns {
		if c, ok := e.columns[from[i]]; ok {
			e.columns[id] = c
		}
	}
}

func (e *Estimator) learnScan(n *plan.Scan) {
	rows := clamp(float64(n.Stats.Rows))
	for i, id := range n.Columns {
		stats, t := n.Stats.Columns[n.Ordinals[i]], n.Table.GetColumns()[n.Ordinals[i]].GetType()
		c := column{rows: rows, distinct: rows, nullShare: min(float64(stats.Nulls)/rows, 1)}
		if stats.Distinct > 0 {
			c.distinct = min(rows, float64(stats.Distinct))
		}
		if kind := types.Kind(t.GetKind()); stats.HasRange && !kind.IsText() {
			c.low, c.high = number(stats.Min, int(t.GetScale())), number(stats.Max, int(t.GetScale()))
			if !kind.IsFloat() {
				c.distinct = clamp(min(c.distinct, (c.high-c.low)*math.Pow10(int(t.GetScale()))+1))
			}
		}
		e.columns[id] = c
	}
}

// number places a value that is not text on the number line.
func number(v types.Value, scale int) float64 {
	unscaled := float64(int64(v.Decimal.Lo))
	if v.Decimal.Hi != int64(v.Decimal.Lo)>>63 {
		unscaled = math.Ldexp(float64(v.Decimal.Hi), 64) + float64(v.Decimal.Lo)
	}
	if x := float64(v.Int) + v.Float + unscaled/math.Pow10(scale); !math.IsNaN(x) {
		return min(max(x, -maxRows), maxRows)
	}
	return maxRows
}

// describe returns what is known of an expression's values over so many rows.
func (e *Estimator) describe(x *plan.Expr, rows float64) column {
	if c, ok := e.columns[x.Column]; ok {
		return c
	}
	if x.Function == "CAST" && x.Type.Kind.IsNumeric() && x.Args[0].Type.Kind.IsNumeric() {
		return e.describe(x.Args[0], rows)
	}
	if x.IsColumn() || x.Volatile() {
		return column{rows: rows, distinct: rows}
	}
	c := column{rows: rows, distinct: 1}
	for _, arg := range x.Args {
		c.distinct = min(rows, c.distinct*e.describe(arg, rows).distinct)
	}
	if x.Type.Kind == types.Boolean {
		c.distinct = min(c.distinct, 2)
	}
	return c
}

func (e *Estimator) groups(n *plan.Aggregate) float64 {
	rows, groups := e.Rows(n.Input), 1.0
	for _, key := range n.Keys {
		distinct := rows
		if c, ok := e.columns[key]; ok {
			distinct = c.distinct
		}
		groups = min(rows, groups*distinct)
	}
	return groups
}

func (e *Estimator) join(n *plan.Join) float64 {
	left, right := e.Rows(n.Left), e.Rows(n.Right)
	keys, rest := n.Keys()
	pairs := e.Pairs(left, right, keys, rest)
	// An anti join is taken to keep at least this share, since matches are seldom spread evenly.
	const leastUnmatched = 0.2
	switch n.Kind {
	case pb.Join_LEFT:
		return max(pairs, left)
	case pb.Join_RIGHT:
		return max(pairs, right)
	case pb.Join_FULL:
		return max(pairs, left, right)
	case pb.Join_SEMI:
		return min(pairs, left)
	case pb.Join_RIGHT_SEMI:
		return min(pairs, right)
	case pb.Join_ANTI:
		return max(left-pairs, left*leastUnmatched)
	case pb.Join_RIGHT_ANTI:
		return max(right-pairs, right*leastUnmatched)
	case pb.Join_MARK, pb.Join_SINGLE:
		return left
	default:
		return pairs
	}
}

// Pairs estimates an inner join of two inputs for which Rows returned left and right.
// It takes each key for a foreign key into the smaller of the two tables that its columns come from.
func (e *Estimator) Pairs(left, right float64, keys []plan.Equality, rest []*plan.Expr) float64 {
	combinations, most := 1.0, 1.0
	for _, key := range keys {
		small, large, smallRows := e.describe(key.Left, left), e.describe(key.Right, right), left
		if small.rows > large.rows {
			small, large, smallRows = large, small, right
		}
		combinations = clamp(combinations * min(small.distinct, max(large.distinct, smallRows)))
		most = max(most, small.rows)
	}
	return clamp(left * right / min(combinations, most) * e.selectivity(rest))
}
