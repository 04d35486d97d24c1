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
	switch n := node.(type) {
	case Expr:
		w.belowExpr(n, depth+1)
	case QueryBody:
		w.belowBody(n, depth+1)
	case TableExpr:
		w.belowTable(n, depth+1)
	default:
		w.belowOther(n, depth+1)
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

func (w walker) belowExpr(e Expr, depth int) {
	switch e := e.(type) {
	case *Unary:
		w.walk(e.Operand, depth)
	case *Binary:
		walkEach(w, depth, e.Left, e.Right)
	case *Logical:
		walkEach(w, depth, e.Terms...)
	case *Is:
		w.walk(e.Operand, depth)
	case *Between:
		walkEach(w, depth, e.Operand, e.Low, e.High)
	case *Like:
		walkEach(w, depth, e.Operand, e.Pattern, e.Escape)
	case *InList:
		w.walk(e.Operand, depth)
		walkEach(w, depth, e.List...)
	case *InQuery:
		walkEach[Node](w, depth, e.Operand, e.Query)
	case *Quantified:
		walkEach[Node](w, depth, e.Operand, e.Query)
	case *Exists:
		w.walk(e.Query, depth)
	case *Subquery:
		w.walk(e.Query, depth)
	case *Case:
		w.walk(e.Operand, depth)
		for _, when := range e.Whens {
			walkEach(w, depth, when.Matches...)
			w.walk(when.Result, depth)
		}
		w.walk(e.Else, depth)
	case *Cast:
		walkEach[Node](w, depth, e.Operand, e.Type)
	case *Index:
		walkEach(w, depth, e.Operand, e.Index)
	case *Field:
		w.walk(e.Operand, depth)
	case *Row:
		walkEach(w, depth, e.Fields...)
	case *Call:
		walkEach(w, depth, e.Args...)
		if e.Returning != nil {
			w.walk(e.Returning, depth)
		}
		w.walkOrder(e.OrderBy, depth)
		w.walkOrder(e.WithinGroup, depth)
		w.walk(e.Filter, depth)
		if e.Over != nil {
			w.walk(e.Over, depth)
		}
	}
}

func (w walker) belowBody(body QueryBody, depth int) {
	switch b := body.(type) {
	case *Query:
		walkEach(w, depth, b.With...)
		w.walk(b.Body, depth)
		w.walkOrder(b.OrderBy, depth)
		walkEach(w, depth, b.Limit, b.Offset)
	case *Select:
		for _, item := range b.Items {
			w.walk(item.Expr, depth)
		}
		walkEach[Node](w, depth, b.From, b.Where)
		if b.GroupBy != nil {
			walkEach(w, depth, b.GroupBy.Items...)
		}
		w.walk(b.Having, depth)
		for _, named := range b.Windows {
			w.walk(named.Window, depth)
		}
		w.walk(b.Qualify, depth)
	case *Values:
		for _, row := range b.Rows {
			walkEach(w, depth, row...)
		}
	case *SetOp:
		walkEach(w, depth, b.Inputs...)
	}
}

func (w walker) belowTable(table TableExpr, depth int) {
	switch t := table.(type) {
	case *DerivedTable:
		w.walk(t.Query, depth)
	case *TableFunction:
		w.walk(t.Call, depth)
	case *Unnest:
		walkEach(w, depth, t.Args...)
	case *Join:
		walkEach[Node](w, depth, t.Left, t.Right, t.On)
	case *AliasedJoin:
		w.walk(t.Input, depth)
	}
}

func (w walker) belowOther(node Node, depth int) {
	switch n := node.(type) {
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
		if n.Insert != nil {
			w.walk(n.Insert, depth)
		} else {
			w.walk(n.Query, depth)
		}
	}
}
