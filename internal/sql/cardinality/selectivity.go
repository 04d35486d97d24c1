package cardinality

import (
	"slices"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
)

// The shares of rows taken to pass a condition that the statistics say nothing about.
const (
	equalShare   = 0.1
	unknownShare = 0.25
	orderedShare = 0.4
)

// uncountedValues is the most that a column is taken to have if nobody counted them.
const uncountedValues = 50

// interval is a part of the range of a column.
type interval struct {
	column    plan.ColumnID
	low, high float64
}

// Selectivity returns the share of rows that pass all the conditions: of the stored rows if n is a scan, of the
// pairs if it is a join, and else of its output. Conditions are taken to be independent, except that
// the bounds on one column make one interval.
func (e *Estimator) Selectivity(n plan.Node, conditions []*plan.Expr) float64 {
	var intervals []interval
	share := 1.0
	for _, c := range conditions {
		next := e.bounds(n, c)
		if next.column == 0 {
			share *= e.share(n, c)
		} else if i := slices.IndexFunc(intervals, func(known interval) bool { return known.column == next.column }); i >= 0 {
			intervals[i].low, intervals[i].high = max(next.low, intervals[i].low), min(next.high, intervals[i].high)
		} else {
			intervals = append(intervals, next)
		}
	}
	for _, i := range intervals {
		// Each of the domain's values stands for an equal part of the range, so that one at a bound counts.
		c := e.tested(n, i.column)
		share *= (max(i.high-i.low, 0)/(c.high-c.low)*(c.domain-1) + 1) / c.domain
	}
	return share
}

// tested describes a column as the conditions of Selectivity meet it.
func (e *Estimator) tested(n plan.Node, id plan.ColumnID) column {
	switch n := n.(type) {
	case *plan.Scan:
		return stored(n, id)
	case *plan.Join:
		if c := e.find(n.Left, id); c.source != nil {
			return c
		}
		return e.find(n.Right, id)
	default:
		return e.find(n, id)
	}
}

// bounds returns the part of a column's range that passes c, if c compares it with constants and the range is known.
func (e *Estimator) bounds(n plan.Node, c *plan.Expr) interval {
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
	case "BETWEEN":
		subject, low, high = c.Args[0], c.Args[1], c.Args[2]
	default:
		return interval{}
	}
	unit := 1.0
	if subject.Function == "CAST" && subject.Type.SameValues(types.Of(types.Timestamp)) && subject.Args[0].Type.Kind == types.Date {
		subject, unit = subject.Args[0], lexical.MicrosPerDay
	}
	if subject = uncast(subject); !subject.IsColumn() || low != nil && !low.IsLiteral() || high != nil && !high.IsLiteral() {
		return interval{}
	}
	known := e.tested(n, subject.Column)
	if known.low >= known.high {
		return interval{}
	}
	excluded := 0.0
	if (c.Function == "<" || c.Function == ">") && known.domain > 1 {
		excluded = (known.high - known.low) / (known.domain - 1)
	}
	part := interval{subject.Column, known.low, known.high}
	if low != nil {
		part.low = max(part.low, number(low.Value, int(low.Type.Scale))/unit+excluded)
	}
	if high != nil {
		part.high = min(part.high, number(high.Value, int(high.Type.Scale))/unit-excluded)
	}
	return part
}

func (e *Estimator) share(n plan.Node, c *plan.Expr) float64 {
	switch c.Function {
	case "AND":
		return e.Selectivity(n, c.Args)
	case "OR":
		failing := 1.0
		for i := range c.Args {
			failing *= 1 - e.Selectivity(n, c.Args[i:i+1])
		}
		return 1 - failing
	case "NOT":
		return max(1-e.Selectivity(n, c.Args), equalShare)
	case "=", "IS NOT DISTINCT FROM":
		return e.oneValue(n, c.Args[:2])
	case "<>", "IS DISTINCT FROM":
		return max(1-e.oneValue(n, c.Args[:2]), equalShare)
	case "IN":
		return min(1, e.oneValue(n, c.Args[:1])*float64(len(c.Args)-1))
	case "<", "<=", ">", ">=":
		if c.Args[0].IsLiteral() || c.Args[1].IsLiteral() {
			return unknownShare
		}
		return orderedShare
	case "LIKE", "ILIKE":
		return equalShare
	case "IS NULL":
		if known := e.tested(n, c.Args[0].Column); known.nullShare > 0 {
			return known.nullShare
		}
		return equalShare
	case "IS NOT NULL":
		return 1 - e.tested(n, c.Args[0].Column).nullShare
	default:
		return unknownShare
	}
}

// oneValue returns the share of rows in which the most varied of the operands has any one value.
func (e *Estimator) oneValue(n plan.Node, operands []*plan.Expr) float64 {
	domain := 0.0
	for _, x := range operands {
		if x.Function == "CAST" {
			x = x.Args[0]
		}
		if !x.IsColumn() {
			continue
		}
		known := e.tested(n, x.Column)
		if !known.counted {
			known.domain = min(known.domain, uncountedValues)
		}
		domain = max(domain, known.domain)
	}
	if domain == 0 {
		return equalShare
	}
	return 1 / domain
}
