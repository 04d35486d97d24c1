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
func (n *Expand) AddReferences(s *ColumnSet) { addAll(s, n.Rows...) }

// MapExprs implements Node.
func (n *Expand) MapExprs(replace func(*Expr) *Expr) { mapRows(n.Rows, replace) }

func (n *Expand) describe(p *printer) string {
	return "Expand [" + p.columns(n.Columns) + "] " + list(n.Rows, func(row []*Expr) string { return "(" + p.exprs(row) + ")" })
}
