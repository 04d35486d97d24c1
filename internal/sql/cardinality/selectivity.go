package cardinality

import (
	"github.com/flottdb/flott/internal/sql/plan"
)

// The shares of rows taken to pass a condition that the statistics say nothing about.
const (
	equalShare   = 0.1
	unknownShare = 0.25
)

// selectivity returns the share of rows that pass all the conditions. They are taken to be independent,
// except that the bounds on one column make one interval.
func (e *Estimator) selectivity(conditions []*plan.Expr) float64 {
	type interval struct {
		column   plan.ColumnID
		from, to float64
	}
	var intervals []interval
	share := 1.0
next:
	for _, c := range conditions {
		id, from, to := e.bounds(c)
		if id == 0 {
			share *= e.share(c)
			continue
		}
		for i, known := range intervals {
			if known.column == id {
				intervals[i] = interval{id, max(from, known.from), min(to, known.to)}
				continue next
			}
		}
		intervals = append(intervals, interval{id, from, to})
	}
	for _, i := range intervals {
		share *= max(i.to-i.from, 1/e.columns[i.column].distinct)
	}
	return share
}

// bounds returns the column that c compares with a constant, if its range is known, and the part of the range
// that passes, on a scale from 0 to 1.
func (e *Estimator) bounds(c *plan.Expr) (id plan.ColumnID, from, to float64) {
	var subject, low, high *plan.Expr
	switch c.Function {
	case "<", "<=":
		if subject, high = c.Args[0], c.Args[1]; subject.IsLiteral() {
			subject, low, high = high, subject, nil
		}
	case ">", ">=":
		if subject, low = c.Args[0], c.Args[1]; subject.IsLiteral() {
			subject, low, high = low, nil, subject
		}
	default:
		return 0, 0, 0
	}
	if subject.Function == "CAST" && subject.Type.Kind.IsNumeric() && subject.Args[0].Type.Kind.IsNumeric() {
		subject = subject.Args[0]
	}
	known := e.columns[subject.Column]
	if known.low >= known.high || low != nil && !low.IsLiteral() || high != nil && !high.IsLiteral() {
		return 0, 0, 0
	}
	place := func(bound *plan.Expr, open float64) float64 {
		if bound == nil {
			return open
		}
		return min(max((number(bound.Value, int(bound.Type.Scale))-known.low)/(known.high-known.low), 0), 1)
	}
	return subject.Column, place(low, 0), place(high, 1)
}

func (e *Estimator) share(c *plan.Expr) float64 {
	switch c.Function {
	case "AND":
		return e.selectivity(c.Args)
	case "OR":
		failing := 1.0
		for i := range c.Args {
			failing *= 1 - e.selectivity(c.Args[i:i+1])
		}
		return 1 - failing
	case "NOT":
		return max(1-e.selectivity(c.Args), equalShare)
	case "=", "IS NOT DISTINCT FROM":
		return e.oneValue(c)
	case "<>", "IS DISTINCT FROM":
		return max(1-e.oneValue(c), equalShare)
	case "IN":
		return min(1, e.oneValue(c)*float64(len(c.Args)-1))
	case "IS NULL":
		if known := e.columns[c.Args[0].Column]; known.nullShare > 0 {
			return known.nullShare
		}
		return equalShare
	case "IS NOT NULL":
		return 1 - e.columns[c.Args[0].Column].nullShare
	default:
		return unknownShare
	}
}

// oneValue returns the share of rows in which the subject of a comparison has any one value.
func (e *Estimator) oneValue(c *plan.Expr) float64 {
	subject := c.Args[0]
	if subject.IsLiteral() {
		subject = c.Args[1]
	}
	if subject.Function == "CAST" {
		subject = subject.Args[0]
	}
	// Without a range, as many values as rows only means that nobody counted them.
	if known, ok := e.columns[subject.Column]; ok && (known.distinct < known.rows || known.low < known.high) {
		return 1 / known.distinct
	}
	return equalShare
}
