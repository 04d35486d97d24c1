package syntax

// Walk calls visit for node and then, if that returns true, walks each of its children. The nodes are statements,
// query bodies, table expressions, expressions, *CTE, *Grouping, *Window and *TypeName. A subquery is entered
// through its *Query, so a visitor that returns false for those stays within one scope. A nil interface is skipped.
func Walk(node Node, visit func(Node) bool) {
	walker(func(n Node, _ int) bool { return visit(n) }).walk(node, 1)
}

// CountParams returns the number of ? in node.
func CountParams(node Node) int {
	count := 0
	Walk(node, func(n Node) bool {
		if _, ok := n.(*Param); ok {
			count++
		}
		return true
	})
	return count
}

// walker visits a node at a depth, and reports whether to go below it.
type walker func(node Node, depth int) bool

func (w walker) walk(node Node, depth int) {
	if node == nil || !w(node, depth) {
		return
	}
	depth++
	switch n := node.(type) {
	case *Unary:
		w.walk(n.Operand, depth)
	case *Binary:
		walkEach(w, depth, n.Left, n.Right)
	case *Logical:
		walkEach(w, depth, n.Terms...)
	case *Is:
		w.walk(n.Operand, depth)
	case *Between:
		walkEach(w, depth, n.Operand, n.Low, n.High)
	case *Like:
		walkEach(w, depth, n.Operand, n.Pattern, n.Escape)
	case *InList:
		w.walk(n.Operand, depth)
		walkEach(w, depth, n.List...)
	case *InQuery:
		walkEach[Node](w, depth, n.Operand, n.Query)
	case *Quantified:
		walkEach[Node](w, depth, n.Operand, n.Query)
	case *Exists:
		w.walk(n.Query, depth)
	case *Subquery:
		w.walk(n.Query, depth)
	case *Case:
		w.walk(n.Operand, depth)
		for _, when := range n.Whens {
			walkEach(w, depth, when.Matches...)
			w.walk(when.Result, depth)
		}
		w.walk(n.Else, depth)
	case *Cast:
		walkEach[Node](w, depth, n.Operand, n.Type)
	case *Index:
		walkEach(w, depth, n.Operand, n.Index)
	case *Field:
		w.walk(n.Operand, depth)
	case *Row:
		walkEach(w, depth, n.Fields...)
	case *Call:
		walkEach(w, depth, n.Args...)
		if n.Returning != nil {
			w.walk(n.Returning, depth)
		}
		w.walkOrder(n.OrderBy, depth)
		w.walkOrder(n.WithinGroup, depth)
		w.walk(n.Filter, depth)
		if n.Over != nil {
			w.walk(n.Over, depth)
		}
	case *Query:
		walkEach(w, depth, n.With...)
		w.walk(n.Body, depth)
		w.walkOrder(n.OrderBy, depth)
		walkEach(w, depth, n.Limit, n.Offset)
	case *Select:
		for _, item := range n.Items {
			w.walk(item.Expr, depth)
		}
		walkEach[Node](w, depth, n.From, n.Where)
		if n.GroupBy != nil {
			walkEach(w, depth, n.GroupBy.Items...)
		}
		w.walk(n.Having, depth)
		for _, named := range n.Windows {
			w.walk(named.Window, depth)
		}
		w.walk(n.Qualify, depth)
	case *Values:
		for _, row := range n.Rows {
			walkEach(w, depth, row...)
		}
	case *SetOp:
		walkEach(w, depth, n.Inputs...)
	case *DerivedTable:
		w.walk(n.Query, depth)
	case *TableFunction:
		w.walk(n.Call, depth)
	case *Unnest:
		walkEach(w, depth, n.Args...)
	case *Join:
		walkEach[Node](w, depth, n.Left, n.Right, n.On)
	case *AliasedJoin:
		w.walk(n.Input, depth)
	case *CTE:
		w.walk(n.Query, depth)
	case *Grouping:
		walkEach(w, depth, n.Keys...)
		walkEach(w, depth, n.Items...)
	case *Window:
		walkEach(w, depth, n.PartitionBy...)
		w.walkOrder(n.OrderBy, depth)
		if n.Frame != nil {
			walkEach(w, depth, n.Frame.Start.Offset, n.Frame.End.Offset)
		}
	case *TypeName:
		walkEach(w, depth, n.Elems...)
		for _, field := range n.Fields {
			w.walk(field.Type, depth)
		}
	case *CreateTable:
		for _, column := range n.Columns {
			w.walk(column.Type, depth)
		}
		if n.As != nil {
			w.walk(n.As, depth)
		}
	case *CreateView:
		w.walk(n.Query, depth)
	case *Describe:
		if n.Query != nil {
			w.walk(n.Query, depth)
		}
	case *Insert:
		for _, partition := range n.Partition {
			w.walk(partition.Value, depth)
		}
		w.walk(n.Query, depth)
	case *Explain:
		w.walk(n.Statement, depth)
	}
}

func walkEach[N Node](w walker, depth int, nodes ...N) {
	for _, n := range nodes {
		w.walk(n, depth)
	}
}

func (w walker) walkOrder(items []OrderItem, depth int) {
	for _, item := range items {
		w.walk(item.Expr, depth)
	}
}
