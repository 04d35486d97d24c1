package plan

import (
	"fmt"

	"github.com/flottdb/flott/internal/compute/function/aggregate"
)

// Window adds a column for each call to its input's. It needs no order of its input, and promises none.
type Window struct {
	Input       Node
	PartitionBy []ColumnID
	OrderBy     []SortKey
	Calls       []WindowCall
}

// WindowCall defines a column of a Window. Its arguments are columns of the input.
type WindowCall struct {
	Column    ColumnID
	Signature *aggregate.Signature
	Args      []ColumnID
	// Filter, if set, is a BOOLEAN column: only rows where it is TRUE count.
	Filter      ColumnID
	IgnoreNulls bool
	Start, End  FrameBound
}

// FrameBound is one end of a frame. The zero value is the partition's end.
type FrameBound struct {
	Kind BoundKind
	// Rows counts from the current row, backwards if it is negative.
	Rows int64
	// Value is the column that holds, for the current row, the order key's value at the bound.
	Value ColumnID
}

// BoundKind says what ends a frame.
type BoundKind uint8

// The kinds of frame bound.
const (
	Unbounded BoundKind = iota
	RowsBound
	PeersBound
	ValueBound
)

// Inputs implements Node.
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Window) AddOutput(s *ColumnSet) {
	n.Input.AddOutput(s)
	for _, call := range n.Calls {
		s.Add(call.Column)
	}
}

// AddReferences implements Node.
func (n *Window) AddReferences(s *ColumnSet) {
	s.Add(n.PartitionBy...)
	for _, key := range n.OrderBy {
		s.Add(key.Column)
	}
	for _, call := range n.Calls {
		s.Add(call.Args...)
		for _, id := range [...]ColumnID{call.Filter, call.Start.Value, call.End.Value} {
			if id != 0 {
				s.Add(id)
			}
		}
	}
}

// MapExprs implements Node.
func (*Window) MapExprs(func(*Expr) *Expr) {}

func (n *Window) describe(p *printer) string {
	text := "Window"
	if len(n.PartitionBy) > 0 {
		text += " by [" + p.columns(n.PartitionBy) + "]"
	}
	if len(n.OrderBy) > 0 {
		text += " ordered by [" + p.sortKeys(n.OrderBy) + "]"
	}
	return text + " " + join(n.Calls, func(call WindowCall) string {
		text := p.call(call.Column, call.Signature, call.Args, call.Filter)
		if call.IgnoreNulls {
			text += " ignoring nulls"
		}
		if call.Start.Kind != Unbounded || call.End.Kind != Unbounded {
			text += " from " + call.Start.describe(p, "start") + " to " + call.End.describe(p, "end")
		}
		return text
	})
}

func (b FrameBound) describe(p *printer, unbounded string) string {
	switch b.Kind {
	case RowsBound:
		return fmt.Sprintf("row %+d", b.Rows)
	case PeersBound:
		return "peers"
	case ValueBound:
		return p.column(b.Value)
	default:
		return unbounded
	}
}
