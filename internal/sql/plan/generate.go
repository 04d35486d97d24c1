package plan

// Generate yields each row of its input once for each row that a table function makes of it, and adds that row as Columns.
type Generate struct {
	Input Node
	// Call is the function's call, whose arguments are columns of the input. It has no value of its own.
	Call    *Expr
	Columns []ColumnID
	// Outer also yields, with NULLs, the rows of which the function makes none.
	Outer bool
}

// Inputs implements Node.
func (n *Generate) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Generate) AddOutput(s *ColumnSet) {
	n.Input.AddOutput(s)
	s.Add(n.Columns...)
}

// AddReferences implements Node.
func (n *Generate) AddReferences(s *ColumnSet) { n.Call.AddColumns(s) }

// MapExprs implements Node.
func (n *Generate) MapExprs(replace func(*Expr) *Expr) { n.Call = replace(n.Call) }

func (n *Generate) describe(p *printer) string {
	text := "Generate [" + p.columns(n.Columns) + "] := " + p.expr(n.Call)
	if n.Outer {
		text += " or NULLs"
	}
	return text
}
