package plan

// Union yields the rows of all its branches, duplicates included.
type Union struct {
	Columns  []ColumnID
	Branches []Branch
}

// Branch is one input of a Union. Its Columns match the union's in position and type, and may repeat.
type Branch struct {
	Input   Node
	Columns []ColumnID
}

// Inputs implements Node.
func (n *Union) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range n.Branches {
		inputs[i] = &n.Branches[i].Input
	}
	return inputs
}

// AddOutput implements Node.
func (n *Union) AddOutput(s *ColumnSet) { s.Add(n.Columns...) }

// AddReferences implements Node.
func (n *Union) AddReferences(s *ColumnSet) {
	for _, b := range n.Branches {
		s.Add(b.Columns...)
	}
}

// MapExprs implements Node.
func (*Union) MapExprs(func(*Expr) *Expr) {}

func (n *Union) describe(p *printer) string {
	return "Union [" + p.columns(n.Columns) + "] of " + list(n.Branches, func(b Branch) string { return "[" + p.columns(b.Columns) + "]" })
}
