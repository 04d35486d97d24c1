package plan

// Lateral is the right side of a Join, and yields the rows of a subquery that reads the columns of the left side.
// Package subquery removes it before the optimizer runs.
type Lateral struct {
	Call    *Expr
	Columns []ColumnID
}

// Inputs implements Node.
func (*Lateral) Inputs() []*Node { return nil }

// AddOutput implements Node.
func (n *Lateral) AddOutput(s *ColumnSet) { s.Add(n.Columns...) }

// AddReferences implements Node.
func (n *Lateral) AddReferences(s *ColumnSet) { n.Call.AddColumns(s) }

// MapExprs implements Node.
func (n *Lateral) MapExprs(replace func(*Expr) *Expr) { n.Call = replace(n.Call) }

func (n *Lateral) describe(p *printer) string { return "Lateral [" + p.columns(n.Columns) + "]" }
