package plan

import "github.com/flottdb/flott/internal/compute/function/aggregate"

// Aggregate yields its keys and its calls, one row for each group. Without keys it yields exactly one row.
type Aggregate struct {
	Input Node
	Keys  []ColumnID
	Calls []AggregateCall
	// Order, if set, is that in which the calls see the rows of each group.
	Order []SortKey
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
	for _, key := range n.Order {
		s.Add(key.Column)
	}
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
	if len(n.Order) > 0 {
		text += " ordered by [" + p.sortKeys(n.Order) + "]"
	}
	if len(n.Calls) == 0 {
		return text
	}
	return text + " " + join(n.Calls, func(call AggregateCall) string { return p.call(call.Column, call.Signature, call.Args, call.Filter) })
}

func (p *printer) call(column ColumnID, signature *aggregate.Signature, args []ColumnID, filter ColumnID) string {
	listed := p.columns(args)
	if listed == "" && aggregate.Has(signature.Name) {
		listed = "*"
	}
	text := p.column(column) + " := " + signature.Name + "(" + listed + ")"
	if filter != 0 {
		text += " filter " + p.column(filter)
	}
	return text
}
