package syntax

// startsQuery reports whether a word starts a query. A parenthesis may start one too.
func startsQuery(key string) bool {
	return key == "SELECT" || key == "WITH" || key == "VALUES" || key == "TABLE"
}

// atQueryTail reports whether the current token continues a query after one of its operands.
func (p *parser) atQueryTail() bool {
	return p.is("ORDER") || p.is("LIMIT") || p.is("OFFSET") || p.is("FETCH") || p.setOperator() != ""
}

func (p *parser) parenthesisedQuery() *Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

func (p *parser) query() *Query {
	p.enter()
	defer p.leave()
	q := &Query{Pos: p.tok.pos}
	if p.accept("WITH") {
		q.Recursive = p.is("RECURSIVE") && !p.isPair("RECURSIVE", "AS") && p.accept("RECURSIVE")
		q.With = list(p, p.cte)
	}
	return p.finishQuery(q, p.queryOperand())
}

// queryAfter reads the rest of a query whose first operand, in parentheses, has been read.
func (p *parser) queryAfter(first *Query) *Query {
	return p.finishQuery(&Query{Pos: first.Pos}, asOperand(first))
}

func (p *parser) finishQuery(q *Query, first QueryBody) *Query {
	q.Body = p.setOperations(first, false)
	q.OrderBy = p.orderBy()
	p.limitAndOffset(q)
	if p.isPair("FOR", "UPDATE") {
		p.unsupported("FOR UPDATE")
	}
	if inner, ok := q.Body.(*Query); ok && !hasClauses(q) {
		return inner
	}
	return q
}

func hasClauses(q *Query) bool {
	return q.With != nil || q.OrderBy != nil || q.Limit != nil || q.Offset != nil
}

// asOperand drops the parentheses around a query if they mean nothing.
func asOperand(q *Query) QueryBody {
	if hasClauses(q) {
		return q
	}
	return q.Body
}

func (p *parser) cte() *CTE {
	name := p.ident("a name for the query")
	cte := &CTE{Pos: name.Pos, Name: name}
	if p.is("(") {
		cte.Columns = p.columnNames()
	}
	p.expect("AS")
	// PostgreSQL's advice on planning, which cannot change a result.
	if !p.acceptPair("NOT", "MATERIALIZED") {
		p.accept("MATERIALIZED")
	}
	cte.Query = p.parenthesisedQuery()
	return cte
}

// setOperator returns the operator at the current token, or "".
func (p *parser) setOperator() SetOpKind {
	switch p.tok.key {
	case "UNION", "INTERSECT", "EXCEPT":
		return SetOpKind(p.tok.key)
	case "MINUS":
		if next := p.peek(1).key; startsQuery(next) || next == "(" || next == "ALL" || next == "DISTINCT" {
			return Except
		}
	}
	return ""
}

// setOperations reads the set operations after left. INTERSECT binds more tightly than the others.
func (p *parser) setOperations(left QueryBody, intersectOnly bool) QueryBody {
	for links := 0; ; {
		kind := p.setOperator()
		if kind == "" || intersectOnly && kind != Intersect {
			return left
		}
		pos := p.advance()
		all := !p.accept("DISTINCT") && p.accept("ALL")
		if p.isPair("BY", "NAME") {
			p.unsupported(string(kind) + " BY NAME")
		}
		right := p.queryOperand()
		if kind != Intersect {
			right = p.setOperations(right, true)
		}
		if run, ok := left.(*SetOp); ok && kind == Union && run.Kind == Union && run.All == all {
			run.Inputs = append(run.Inputs, right)
			continue
		}
		p.chain(&links, pos)
		left = &SetOp{Pos: pos, Kind: kind, All: all, Inputs: []QueryBody{left, right}}
	}
}

func (p *parser) queryOperand() QueryBody {
	switch p.tok.key {
	case "SELECT":
		return p.selectBody()
	case "VALUES":
		return p.values()
	case "TABLE":
		pos, name := p.advance(), p.name("a table")
		return selectAll(pos, &TableRef{Pos: name.Position(), Name: name})
	case "(":
		return asOperand(p.parenthesisedQuery())
	case "INSERT", "UPDATE", "DELETE", "MERGE":
		p.unsupported(p.tok.key)
	default:
		p.expected("a query")
	}
	return &Select{}
}

func selectAll(pos Pos, from TableExpr) *Select {
	return &Select{Pos: pos, Items: []SelectItem{{Expr: &Star{Pos: pos}}}, From: from}
}

func (p *parser) values() *Values {
	v := &Values{Pos: p.advance()}
	for len(v.Rows) == 0 || p.accept(",") {
		pos := p.tok.pos
		var row []Expr
		// A row value that starts later is in parentheses of its own, and so is a single column.
		e := p.expr()
		if r, ok := e.(*Row); ok && r.Pos == pos {
			row = r.Fields
		} else {
			row = []Expr{e}
		}
		if len(v.Rows) > 0 && len(row) != len(v.Rows[0]) {
			p.failf(pos, "the rows of VALUES differ in length: this one has %d, and the first has %d", len(row), len(v.Rows[0]))
		}
		v.Rows = append(v.Rows, row)
	}
	return v
}

// orderBy reads an optional ORDER BY clause.
func (p *parser) orderBy() []OrderItem {
	if !p.accept("ORDER") {
		return nil
	}
	p.expect("BY")
	if p.is("ALL") {
		p.unsupported("ORDER BY ALL")
	}
	return list(p, p.orderItem)
}

func (p *parser) orderItem() OrderItem {
	item := OrderItem{Expr: p.expr(), Desc: !p.accept("ASC") && p.accept("DESC")}
	if p.accept("NULLS") {
		switch {
		case p.accept("FIRST"):
			item.Nulls = NullsFirst
		case p.accept("LAST"):
			item.Nulls = NullsLast
		default:
			p.expected("FIRST or LAST")
		}
	}
	return item
}

func (p *parser) limitAndOffset(q *Query) {
	for limited := false; ; {
		switch {
		case !limited && p.accept("LIMIT"):
			if limited = true; !p.accept("ALL") {
				q.Limit = p.expr()
			}
		case !limited && p.accept("FETCH"):
			limited, q.Limit = true, p.fetchCount()
		case q.Offset == nil && p.accept("OFFSET"):
			q.Offset = p.expr()
			p.acceptRows()
		default:
			return
		}
	}
}

func (p *parser) acceptRows() bool { return p.accept("ROWS") || p.accept("ROW") }

func (p *parser) fetchCount() Expr {
	if !p.accept("FIRST") && !p.accept("NEXT") {
		p.expected("FIRST or NEXT")
	}
	var count Expr = &Literal{Pos: p.tok.pos, Kind: IntegerLiteral, Text: "1"}
	if !p.acceptRows() {
		if count = p.expr(); !p.acceptRows() {
			p.expected("ROWS")
		}
	}
	if p.isPair("WITH", "TIES") {
		p.unsupported("WITH TIES")
	}
	p.expect("ONLY")
	return count
}
