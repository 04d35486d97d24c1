package cardinality

import (
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
)

// place is a column in the output of a node.
type place struct {
	node plan.Node
	id   plan.ColumnID
}

// column is what is known of the values at a place. It is zero if the node has no such column.
type column struct {
	// source is the node whose rows the values belong to, and sourceRows counts those before any condition.
	source     plan.Node
	sourceRows float64
	// domain counts the values that the rows draw from, and distinct those that are left among them.
	// A condition on another column lowers only the latter.
	domain, distinct float64
	// keys counts the rows of the table, if the column seems to be unique in it.
	keys float64
	// serial is set if the table has just one row for each value in the range.
	serial bool
	// counted is false if the domain is only a bound.
	counted   bool
	nullShare float64
	// low and high bound the values if low < high.
	low, high float64
}

func unknown(source plan.Node, rows float64) column {
	return column{source: source, sourceRows: rows, domain: rows, distinct: rows}
}

// column describes a column that n yields, or that an input of a join does.
func (e *Estimator) column(n plan.Node, id plan.ColumnID) column {
	c := e.find(n, id)
	if c.source == nil {
		return unknown(n, e.Rows(n))
	}
	return c
}

func (e *Estimator) find(n plan.Node, id plan.ColumnID) column {
	if c, ok := e.columns[place{n, id}]; ok {
		return c
	}
	c := e.derive(n, id)
	if c.source == nil {
		return c
	}
	c.distinct = Clamp(min(c.distinct, c.domain, e.Rows(n)))
	if e.columns == nil {
		e.columns = map[place]column{}
	}
	e.columns[place{n, id}] = c
	return c
}

func (e *Estimator) derive(n plan.Node, id plan.ColumnID) column {
	switch n := n.(type) {
	case *plan.Scan:
		return e.narrowed(stored(n, id), id, n, n.Conditions)
	case *plan.Filter:
		return e.narrowed(e.find(n.Input, id), id, n.Input, n.Conditions)
	case *plan.Join:
		return e.joined(n, id)
	case *plan.Reuse:
		if i := slices.Index(n.Columns, id); i >= 0 {
			c := e.column(n.Shared.Root, n.From[i])
			c.source, c.sourceRows = n, max(e.Rows(n), c.domain)
			return c
		}
		return column{}
	case *plan.Compute:
		if definition := n.Definition(id); definition != nil {
			return e.describe(n.Input, definition)
		}
		return e.find(n.Input, id)
	case *plan.Union:
		if i := slices.Index(n.Columns, id); i >= 0 {
			return e.mixed(n, len(n.Branches), func(b int) column { return e.column(n.Branches[b].Input, n.Branches[b].Columns[i]) })
		}
		return column{}
	case *plan.Expand:
		if i := slices.Index(n.Columns, id); i >= 0 {
			return e.mixed(n, len(n.Rows), func(row int) column { return e.describe(n.Input, n.Rows[row][i]) })
		}
		return e.find(n.Input, id)
	case *plan.Aggregate:
		if slices.Contains(n.Keys, id) {
			c := e.column(n.Input, id)
			c.source, c.sourceRows = n, e.Rows(n)
			return c
		}
	default:
		for _, input := range n.Inputs() {
			if c := e.find(*input, id); c.source != nil {
				return c
			}
		}
	}
	if !plan.Output(n).Has(id) {
		return column{}
	}
	return unknown(n, e.Rows(n))
}

// stored describes a column of a table, before the scan's conditions.
func stored(n *plan.Scan, id plan.ColumnID) column {
	i := slices.Index(n.Columns, id)
	if i < 0 {
		return column{}
	}
	stats, t := &n.Stats.Columns[n.Ordinals[i]], n.Table.GetColumns()[n.Ordinals[i]].GetType()
	c := unknown(n, Clamp(float64(n.Stats.Rows)))
	c.nullShare = min(float64(stats.Nulls)/c.sourceRows, 1)
	if stats.Distinct > 0 {
		c.domain, c.counted = min(c.domain, float64(stats.Distinct)), true
	}
	if kind := types.Kind(t.GetKind()); stats.HasRange && !kind.IsText() {
		c.low, c.high = number(stats.Min, int(t.GetScale())), number(stats.Max, int(t.GetScale()))
		if !kind.IsFloat() {
			span := (c.high-c.low)*math.Pow10(int(t.GetScale())) + 1
			c.domain, c.counted, c.serial = Clamp(min(c.domain, span)), true, span == c.sourceRows
		}
	}
	const nearlyAll = 0.9
	if c.distinct = c.domain; c.domain >= nearlyAll*c.sourceRows {
		c.keys = c.sourceRows
	}
	return c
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

// narrowed applies to c the conditions that compare it with constants.
func (e *Estimator) narrowed(c column, id plan.ColumnID, input plan.Node, conditions []*plan.Expr) column {
	if c.source == nil {
		return c
	}
	var own []*plan.Expr
	for _, condition := range conditions {
		if condition.ComparedColumn() == id {
			own = append(own, condition)
		}
	}
	if len(own) > 0 {
		c.domain, c.nullShare = Clamp(c.domain*e.Selectivity(input, own)), 0
		for _, condition := range own {
			if part := e.bounds(input, condition); part.column != 0 {
				c.low, c.high = max(c.low, part.low), min(c.high, part.high)
			}
		}
	}
	return c
}

// joined describes a column after a join, which keeps only the keys that both sides have.
func (e *Estimator) joined(n *plan.Join, id plan.ColumnID) column {
	c, other, kept := e.find(n.Left, id), n.Right, n.KeepsLeft()
	if c.source == nil {
		c, other, kept = e.find(n.Right, id), n.Left, n.KeepsRight()
	}
	if c.source == nil || kept {
		return c
	}
	for _, condition := range n.Conditions {
		if partner := condition.EquatedWith(id); partner != 0 {
			if p := e.find(other, partner); p.source != nil {
				c.distinct = min(c.distinct, p.distinct)
			}
			if n.Kind == pb.Join_SEMI || n.Kind == pb.Join_RIGHT_SEMI {
				c.domain = c.distinct
			}
		}
	}
	return c
}

// mixed describes a column of n that takes its values from several others. Those with many values
// are taken to share them, and constants to differ.
func (e *Estimator) mixed(n plan.Node, parts int, part func(int) column) column {
	c := part(0)
	constants := 0.0
	for i := 1; i < parts; i++ {
		p := part(i)
		c.domain, c.distinct, c.counted = max(c.domain, p.domain), max(c.distinct, p.distinct), c.counted && p.counted
		if p.low < p.high {
			c.low, c.high = min(c.low, p.low), max(c.high, p.high)
		}
		if p.domain == 1 {
			constants++
		}
	}
	c.source, c.sourceRows, c.keys = n, e.Rows(n), 0
	c.domain, c.distinct = c.domain+constants, c.distinct+constants
	return c
}

// describe returns what is known of an expression over the rows of n.
func (e *Estimator) describe(n plan.Node, x *plan.Expr) column {
	if x = uncast(x); x.IsColumn() {
		return e.column(n, x.Column)
	}
	if x.Volatile() {
		return unknown(n, e.Rows(n))
	}
	c := column{source: n, sourceRows: 1, domain: 1, distinct: 1, counted: x.IsLiteral()}
	for id := range x.Columns().All() {
		arg := e.column(n, id)
		if arg.sourceRows >= c.sourceRows {
			c.source, c.sourceRows = arg.source, arg.sourceRows
		}
		c.domain, c.distinct = Clamp(c.domain*arg.domain), Clamp(c.distinct*arg.distinct)
	}
	c.domain = min(c.domain, max(c.sourceRows, c.distinct))
	switch {
	case x.Type.Kind == types.Boolean:
		c.domain = min(c.domain, 2)
	case x.Function == "EXTRACT":
		const calendarValues = 31
		c.domain = min(c.domain, calendarValues)
	}
	c.distinct = min(c.distinct, c.domain)
	return c
}

// uncast strips the casts that leave a value where it is on the number line.
func uncast(x *plan.Expr) *plan.Expr {
	for (x.Function == "CAST" || x.Function == "TRY_CAST") && x.Type.Kind.IsNumeric() && x.Args[0].Type.Kind.IsNumeric() {
		x = x.Args[0]
	}
	return x
}
