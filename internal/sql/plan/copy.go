package plan

import (
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
)

// Copier copies subplans, giving each column that they define a new ID.
type Copier struct {
	Plan *Plan
	// Renamed maps the IDs of the original to those of the copy. It must not be nil.
	// The caller may put in it beforehand the IDs that some columns are to get.
	Renamed map[ColumnID]ColumnID
	// Nodes counts the nodes copied, and Terms the columns and parts of expressions.
	Nodes, Terms int
}

// Column returns the copy's ID for a column.
func (c *Copier) Column(id ColumnID) ColumnID {
	c.Terms++
	renamed, ok := c.Renamed[id]
	if !ok && id != 0 {
		renamed = c.Plan.CopyColumn(id)
		c.Renamed[id] = renamed
	}
	return renamed
}

// Columns returns the copy's IDs for columns.
func (c *Copier) Columns(ids []ColumnID) []ColumnID { return xslices.Map(ids, c.Column) }

func (c *Copier) expr(e *Expr) *Expr {
	c.Terms += e.Size()
	return e.Substitute(func(id ColumnID) *Expr { return c.Plan.Ref(c.Column(id)) })
}

func (c *Copier) exprs(list []*Expr) []*Expr { return xslices.Map(list, c.expr) }

func (c *Copier) sortKey(key SortKey) SortKey {
	key.Column = c.Column(key.Column)
	return key
}

func (c *Copier) assignment(a Assignment) Assignment {
	return Assignment{Column: c.Column(a.Column), Expr: c.expr(a.Expr)}
}

func (c *Copier) aggregateCall(call AggregateCall) AggregateCall {
	call.Column, call.Args, call.Filter = c.Column(call.Column), c.Columns(call.Args), c.Column(call.Filter)
	return call
}

func (c *Copier) windowCall(call WindowCall) WindowCall {
	call.Column, call.Args, call.Filter = c.Column(call.Column), c.Columns(call.Args), c.Column(call.Filter)
	call.Start.Value, call.End.Value = c.Column(call.Start.Value), c.Column(call.End.Value)
	return call
}

func (c *Copier) branch(b Branch) Branch {
	return Branch{Input: c.Node(b.Input), Columns: c.Columns(b.Columns)}
}

// Node returns a copy of the tree under n. A Reuse in it reads the same Shared.
func (c *Copier) Node(n Node) Node {
	c.Nodes++
	switch n := n.(type) {
	case *Scan:
		m := *n
		m.Columns, m.Ordinals, m.Conditions = c.Columns(n.Columns), slices.Clone(n.Ordinals), c.exprs(n.Conditions)
		return &m
	case *Values:
		return &Values{Columns: c.Columns(n.Columns), Rows: xslices.Map(n.Rows, c.exprs)}
	case *Reuse:
		return &Reuse{Shared: n.Shared, Columns: c.Columns(n.Columns), From: slices.Clone(n.From)}
	case *Lateral:
		return &Lateral{Call: c.expr(n.Call), Columns: c.Columns(n.Columns)}
	case *Filter:
		return &Filter{Input: c.Node(n.Input), Conditions: c.exprs(n.Conditions)}
	case *Compute:
		return &Compute{Input: c.Node(n.Input), Assignments: xslices.Map(n.Assignments, c.assignment)}
	case *Join:
		m := *n
		m.Left, m.Right, m.Conditions, m.Mark = c.Node(n.Left), c.Node(n.Right), c.exprs(n.Conditions), c.Column(n.Mark)
		return &m
	case *Union:
		return &Union{Branches: xslices.Map(n.Branches, c.branch), Columns: c.Columns(n.Columns)}
	case *Aggregate:
		return &Aggregate{Input: c.Node(n.Input), Keys: c.Columns(n.Keys), Calls: xslices.Map(n.Calls, c.aggregateCall), Order: xslices.Map(n.Order, c.sortKey)}
	case *Expand:
		return &Expand{Input: c.Node(n.Input), Columns: c.Columns(n.Columns), Rows: xslices.Map(n.Rows, c.exprs)}
	case *Generate:
		return &Generate{Input: c.Node(n.Input), Call: c.expr(n.Call), Columns: c.Columns(n.Columns), Outer: n.Outer}
	case *Window:
		return &Window{Input: c.Node(n.Input), PartitionBy: c.Columns(n.PartitionBy), OrderBy: xslices.Map(n.OrderBy, c.sortKey), Calls: xslices.Map(n.Calls, c.windowCall)}
	case *Sort:
		return &Sort{Input: c.Node(n.Input), Keys: xslices.Map(n.Keys, c.sortKey), Limit: n.Limit}
	case *Limit:
		return &Limit{Input: c.Node(n.Input), Offset: n.Offset, Count: n.Count}
	default:
		panic(fmt.Sprintf("plan: no copy of %T", n))
	}
}
