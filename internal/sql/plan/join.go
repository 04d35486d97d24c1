package plan

import pb "github.com/flottdb/flott/api/flott/v1"

// Join has the kinds of the job graph. Left is the probe side and Right the build side.
type Join struct {
	Kind        pb.Join_Kind
	Left, Right Node
	// Conditions are as a Filter's, over pairs of rows. The fragmenter makes keys of the equalities.
	Conditions []*Expr
	// Mark is the column that a MARK join adds.
	Mark ColumnID
}

// YieldsLeft reports whether the left columns are in the output.
func (n *Join) YieldsLeft() bool { return n.Kind != pb.Join_RIGHT_SEMI && n.Kind != pb.Join_RIGHT_ANTI }

// YieldsRight reports whether the right columns are in the output.
func (n *Join) YieldsRight() bool {
	return n.Kind != pb.Join_SEMI && n.Kind != pb.Join_ANTI && n.Kind != pb.Join_MARK
}

// KeepsLeft reports whether a left row without a match is yielded.
func (n *Join) KeepsLeft() bool {
	return n.PadsRight() || n.Kind == pb.Join_ANTI || n.Kind == pb.Join_MARK
}

// KeepsRight reports whether a right row without a match is yielded.
func (n *Join) KeepsRight() bool { return n.PadsLeft() || n.Kind == pb.Join_RIGHT_ANTI }

// PadsLeft reports whether the join fills the left columns of some rows with NULL.
func (n *Join) PadsLeft() bool { return n.Kind == pb.Join_RIGHT || n.Kind == pb.Join_FULL }

// PadsRight reports whether the join fills the right columns of some rows with NULL.
func (n *Join) PadsRight() bool {
	return n.Kind == pb.Join_LEFT || n.Kind == pb.Join_FULL || n.Kind == pb.Join_SINGLE
}

// Broadcastable reports whether several tasks may each join all of the right side with a part of the left.
func (n *Join) Broadcastable() bool { return n.YieldsLeft() && !n.KeepsRight() }

// Mirrored returns the same join with its sides exchanged, or nil if its kind has no mirror image.
func (n *Join) Mirrored() *Join {
	m := &Join{Kind: n.Kind, Left: n.Right, Right: n.Left, Conditions: n.Conditions}
	switch n.Kind {
	case pb.Join_LEFT:
		m.Kind = pb.Join_RIGHT
	case pb.Join_RIGHT:
		m.Kind = pb.Join_LEFT
	case pb.Join_SEMI:
		m.Kind = pb.Join_RIGHT_SEMI
	case pb.Join_RIGHT_SEMI:
		m.Kind = pb.Join_SEMI
	case pb.Join_ANTI:
		m.Kind = pb.Join_RIGHT_ANTI
	case pb.Join_RIGHT_ANTI:
		m.Kind = pb.Join_ANTI
	case pb.Join_MARK, pb.Join_SINGLE:
		return nil
	}
	return m
}

// Keys divides the conditions into those that can be hashed and the rest.
func (n *Join) Keys() (keys []Equality, rest []*Expr) {
	left, right := Output(n.Left), Output(n.Right)
	// A key is computed for every row of its side, so one that may fail must not overtake a test of its columns.
	var tested ColumnSet
	for _, c := range n.Conditions {
		if eq, ok := c.EqualityBetween(left, right); ok && (!c.NeedsGuards() || !c.Columns().Intersects(tested)) {
			keys = append(keys, eq)
			continue
		}
		rest = append(rest, c)
		c.AddColumns(&tested)
	}
	return keys, rest
}

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

// AddOutput implements Node.
func (n *Join) AddOutput(s *ColumnSet) {
	if n.YieldsLeft() {
		n.Left.AddOutput(s)
	}
	if n.YieldsRight() {
		n.Right.AddOutput(s)
	}
	if n.Kind == pb.Join_MARK {
		s.Add(n.Mark)
	}
}

// AddReferences implements Node.
func (n *Join) AddReferences(s *ColumnSet) { addAll(s, n.Conditions) }

// MapExprs implements Node.
func (n *Join) MapExprs(replace func(*Expr) *Expr) { mapAll(n.Conditions, replace) }

func (n *Join) describe(p *printer) string {
	text := "Join " + n.Kind.String()
	switch {
	case n.Kind == pb.Join_INNER && len(n.Conditions) == 0:
		text = "Join CROSS"
	case n.Kind == pb.Join_MARK:
		text += " " + p.column(n.Mark)
	}
	return text + p.conditions(" on ", n.Conditions)
}
