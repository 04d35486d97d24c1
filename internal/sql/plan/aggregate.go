package plan

import "github.com/flottdb/flott/internal/function/aggregate"

// Aggregate yields its keys and its calls, one row for each group. Without keys it yields exactly one row.
type Aggregate struct {
	Input Node
	Keys  []ColumnID
	Calls []AggregateCall
}

// AggregateCall defines a column of an Aggregate.
type AggregateCall struct {
	Column    ColumnID
	Signature *aggregate.Signature
	Args      []ColumnID
	// Filter, if set, is a BOOLEAN column: only rows where it is TRUE count.
	Filter ColumnID
}

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Aggregate) AddOutput(s *ColumnSet) {
	s.Add(n.Keys...)
	for _, call := range n.Calls {
		s.Add(call.Column)
	}
}

// AddReferences implements Node.
func (n *Aggregate) AddReferences(s *ColumnSet) {
	s.Add(n.Keys...)
	for _, call := range n.Calls {
		s.Add(call.Args...)
		if call.Filter != 0 {
			s.Add(call.Filter)
		}
	}
}

// MapExprs implements Node.
func (*Aggregate) MapExprs(func(*Expr) *Expr) {}

func (n *Aggregate) describe(p *printer) string {
	text := "Aggregate"
	if len(n.Keys) > 0 {
		text += " by [" + p.columns(n.Keys) + "]"
	}
	if len(n.Calls) == 0 {
		return text
	}
	return text + " " + join(n.Calls, func(call AggregateCall) string {
		args := p.columns(call.Args)
		if args == "" {
			args = "*"
		}
		text := p.column(call.Column) + " := " + call.Signature.Name + "(" + args + ")"
		if call.Filter != 0 {
			text += " filter " + p.column(call.Filter)
		}
		return text
	})
}
