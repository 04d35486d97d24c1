package plan

import (
	"fmt"
	"math"
)

// Unlimited is the count of a Limit that only skips rows, and the limit of a Sort that keeps them all.
const Unlimited = math.MaxInt64

// AddCounts adds two counts of rows, either of which may be Unlimited.
func AddCounts(a, b int64) int64 { return a + min(b, Unlimited-a) }

// Sort orders its input. The order lasts through Filter, Compute and Limit.
type Sort struct {
	Input Node
	Keys  []SortKey
	// Limit is the number of rows to keep.
	Limit int64
}

// SortKey is one column of an order.
type SortKey struct {
	Column                ColumnID
	Descending, NullsLast bool
}

// Inputs implements Node.
func (n *Sort) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Sort) AddOutput(s *ColumnSet) { n.Input.AddOutput(s) }

// AddReferences implements Node.
func (n *Sort) AddReferences(s *ColumnSet) {
	for _, key := range n.Keys {
		s.Add(key.Column)
	}
}

// MapExprs implements Node.
func (*Sort) MapExprs(func(*Expr) *Expr) {}

func (p *printer) sortKeys(keys []SortKey) string {
	return join(keys, func(key SortKey) string {
		text := p.column(key.Column)
		switch {
		case key.Descending && key.NullsLast:
			return text + " DESC"
		case key.Descending:
			return text + " DESC NULLS FIRST"
		case key.NullsLast:
			return text + " NULLS LAST"
		default:
			return text
		}
	})
}

func (n *Sort) describe(p *printer) string {
	keys := p.sortKeys(n.Keys)
	if n.Limit != Unlimited {
		return fmt.Sprintf("Top %d by %s", n.Limit, keys)
	}
	return "Sort by " + keys
}

// Limit skips Offset rows and yields at most Count of the rest.
type Limit struct {
	Input         Node
	Offset, Count int64
}

// End returns the number of input rows that the limit looks at.
func (n *Limit) End() int64 { return AddCounts(n.Offset, n.Count) }

// Inputs implements Node.
func (n *Limit) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Limit) AddOutput(s *ColumnSet) { n.Input.AddOutput(s) }

// AddReferences implements Node.
func (*Limit) AddReferences(*ColumnSet) {}

// MapExprs implements Node.
func (*Limit) MapExprs(func(*Expr) *Expr) {}

func (n *Limit) describe(*printer) string {
	text := "Limit"
	if n.Count != Unlimited {
		text += fmt.Sprintf(" %d", n.Count)
	}
	if n.Offset != 0 {
		text += fmt.Sprintf(" offset %d", n.Offset)
	}
	return text
}
