package plan

import "slices"

// Node is a logical operator. To add one, implement this interface and give the fragmenter a case for it.
// The optimizer treats a node that it does not know as a barrier, and carries on below it.
type Node interface {
	// Inputs returns the places that hold the node's inputs.
	Inputs() []*Node
	// AddOutput adds the columns that the node yields to s.
	AddOutput(s *ColumnSet)
	// AddReferences adds the columns that the node itself reads to s.
	AddReferences(s *ColumnSet)
	// MapExprs replaces each of the node's own expressions.
	MapExprs(replace func(*Expr) *Expr)
	// describe returns the node's line in EXPLAIN.
	describe(p *printer) string
}

// Output returns the columns that n yields.
func Output(n Node) (s ColumnSet) {
	n.AddOutput(&s)
	return s
}

// Walk calls visit for n and then, if that returns true, walks its inputs.
func Walk(n Node, visit func(Node) bool) {
	if visit(n) {
		for _, input := range n.Inputs() {
			Walk(*input, visit)
		}
	}
}

// Each calls visit for every node of type N in the tree under root, before its inputs. visit may replace those.
func Each[N Node](root Node, visit func(N)) {
	if n, ok := root.(N); ok {
		visit(n)
	}
	for _, input := range root.Inputs() {
		Each(*input, visit)
	}
}

// EachIn is Each for a whole plan. A shared subplan comes after its consumers.
func EachIn[N Node](p *Plan, visit func(N)) {
	Each(p.Root, visit)
	for _, s := range slices.Backward(p.Shared) {
		Each(s.Root, visit)
	}
}

// Rewrite replaces every node of the tree under n, inputs first.
func Rewrite(n Node, rewrite func(Node) Node) Node {
	for _, input := range n.Inputs() {
		*input = Rewrite(*input, rewrite)
	}
	return rewrite(n)
}

func mapAll(exprs []*Expr, replace func(*Expr) *Expr) {
	for i, e := range exprs {
		exprs[i] = replace(e)
	}
}

func addAll(s *ColumnSet, lists ...[]*Expr) {
	for _, list := range lists {
		for _, e := range list {
			e.AddColumns(s)
		}
	}
}

func mapRows(rows [][]*Expr, replace func(*Expr) *Expr) {
	for _, row := range rows {
		mapAll(row, replace)
	}
}
