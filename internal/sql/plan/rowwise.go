package plan

// Filter keeps the rows for which every condition is TRUE.
// A condition is evaluated only for rows that passed those before it, so it may rely on them as guards.
type Filter struct {
	Input      Node
	Conditions []*Expr
}

// Filtered returns input under a Filter, or input itself if there are no conditions.
func Filtered(input Node, conditions []*Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Input: input, Conditions: conditions}
}

// Inputs implements Node.
func (n *Filter) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Filter) AddOutput(s *ColumnSet) { n.Input.AddOutput(s) }

// AddReferences implements Node.
func (n *Filter) AddReferences(s *ColumnSet) { addAll(s, n.Conditions) }

// MapExprs implements Node.
func (n *Filter) MapExprs(replace func(*Expr) *Expr) { mapAll(n.Conditions, replace) }

func (n *Filter) describe(p *printer) string { return "Filter" + p.conditions(" ", n.Conditions) }

// Compute adds columns to its input's. Its expressions read the input's columns, not each other's.
type Compute struct {
	Input       Node
	Assignments []Assignment
}

// Assignment defines a column.
type Assignment struct {
	Column ColumnID
	Expr   *Expr
}

// Computed returns input under a Compute, or input itself if there are no assignments.
func Computed(input Node, assignments []Assignment) Node {
	if len(assignments) == 0 {
		return input
	}
	return &Compute{Input: input, Assignments: assignments}
}

// Definition returns the expression of a column that n adds, or else nil.
func (n *Compute) Definition(id ColumnID) *Expr {
	for _, a := range n.Assignments {
		if a.Column == id {
			return a.Expr
		}
	}
	return nil
}

// Inputs implements Node.
func (n *Compute) Inputs() []*Node { return []*Node{&n.Input} }

// AddOutput implements Node.
func (n *Compute) AddOutput(s *ColumnSet) {
	n.Input.AddOutput(s)
	for _, a := range n.Assignments {
		s.Add(a.Column)
	}
}

// AddReferences implements Node.
func (n *Compute) AddReferences(s *ColumnSet) {
	for _, a := range n.Assignments {
		a.Expr.AddColumns(s)
	}
}

// MapExprs implements Node.
func (n *Compute) MapExprs(replace func(*Expr) *Expr) {
	for i, a := range n.Assignments {
		n.Assignments[i].Expr = replace(a.Expr)
	}
}

func (n *Compute) describe(p *printer) string {
	return "Compute " + join(n.Assignments, func(a Assignment) string { return p.column(a.Column) + " := " + p.expr(a.Expr) })
}
