package plan

// Expand yields each row of its input once for each of Rows, and adds Columns with the values of those expressions.
type Expand struct {
	Input   Node
	Columns []ColumnID
	Rows    [][]*Expr
}

// Inputs implements Node.
func (n *Expand) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Expand) AddOutput(s *ColumnSet) {
	n.Input.AddOutput(s)
	s.Add(n.Columns...)
}

// AddReferences implements Node.
func (n *Expand) AddReferences(s *ColumnSet) {
	for _, row := range n.Rows {
		addAll(s, row)
	}
}

// MapExprs implements Node.
func (n *Expand) MapExprs(replace func(*Expr) *Expr) {
	for _, row := range n.Rows {
		mapAll(row, replace)
	}
}

func (n *Expand) describe(p *printer) string {
	return "Expand [" + p.columns(n.Columns) + "] " + list(n.Rows, func(row []*Expr) string { return "(" + p.exprs(row) + ")" })
}
