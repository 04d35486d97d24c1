package syntax

import "slices"

// precedence is how tightly an operator binds.
type precedence uint8

const (
	precNone precedence = iota
	precOr
	precAnd
	precNot
	precIs
	precCompare
	precPredicate // BETWEEN, IN, LIKE
	precConcat
	precAdd
	precMultiply
	precZone
	precSign
	precPostfix // ::, [], .
)

func (p *parser) expr() Expr { return p.exprAbove(precNone) }

// exprAbove reads an expression, and stops at an operator that binds no more tightly than floor.
func (p *parser) exprAbove(floor precedence) Expr {
	p.enter()
	defer p.leave()
	left := p.prefix()
	for links := 0; ; {
		prec := p.infixPrecedence()
		if prec <= floor {
			return left
		}
		if prec == precOr || prec == precAnd {
			left = p.logical(left, prec)
			continue
		}
		p.chain(&links, p.tok.pos)
		left = p.infix(left, prec)
	}
}

func (p *parser) prefix() Expr {
	switch p.tok.key {
	case "NOT":
		return &Unary{Pos: p.advance(), Op: OpNot, Operand: p.exprAbove(precNot)}
	case "+":
		return &Unary{Pos: p.advance(), Op: OpPlus, Operand: p.exprAbove(precSign)}
	case "-":
		pos := p.advance()
		operand := p.exprAbove(precSign)
		if l, ok := operand.(*Literal); ok && isNumber(l.Kind) && l.Text[0] != '-' {
			l.Pos, l.Text = pos, "-"+l.Text
			return l
		}
		return &Unary{Pos: pos, Op: OpMinus, Operand: operand}
	}
	return p.primary()
}

func isNumber(kind LiteralKind) bool {
	return kind == IntegerLiteral || kind == DecimalLiteral || kind == FloatLiteral
}

// infixPrecedence returns precNone unless the current token is an infix or postfix operator.
func (p *parser) infixPrecedence() precedence {
	switch p.tok.key {
	case "OR":
		return precOr
	case "AND":
		return precAnd
	case "IS", "ISNULL", "NOTNULL":
		return precIs
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=":
		return precCompare
	case "NOT", "BETWEEN", "IN", "LIKE", "ILIKE":
		return precPredicate
	case "SIMILAR":
		if p.peek(1).key == "TO" {
			return precPredicate
		}
	case "||":
		return precConcat
	case "+", "-":
		return precAdd
	case "*", "/", "%":
		return precMultiply
	case "AT":
		if p.peek(1).key == "TIME" {
			return precZone
		}
	case "::", "[", ".":
		return precPostfix
	case "COLLATE", "OVERLAPS":
		p.unsupported(p.tok.key)
	}
	return precNone
}

func (p *parser) logical(left Expr, prec precedence) Expr {
	op := OpAnd
	if prec == precOr {
		op = OpOr
	}
	pos := p.advance()
	right := p.exprAbove(prec)
	if chain, ok := left.(*Logical); ok && chain.Op == op {
		chain.Terms = append(chain.Terms, right)
		return chain
	}
	return &Logical{Pos: pos, Op: op, Terms: []Expr{left, right}}
}

// flatten splices into e the terms of a AND (b AND c). It runs top-down over the finished tree,
// because splicing at each closing parenthesis would copy the inner terms again and again.
func flatten(e *Logical) {
	nested := func(term Expr) bool {
		inner, ok := term.(*Logical)
		return ok && inner.Op == e.Op
	}
	if slices.ContainsFunc(e.Terms, nested) {
		e.Terms = appendTerms(nil, e)
	}
}

func appendTerms(terms []Expr, e *Logical) []Expr {
	for _, term := range e.Terms {
		if inner, ok := term.(*Logical); ok && inner.Op == e.Op {
			terms = appendTerms(terms, inner)
		} else {
			terms = append(terms, term)
		}
	}
	return terms
}

func (p *parser) infix(left Expr, prec precedence) Expr {
	switch prec {
	case precIs:
		return p.isTest(left)
	case precCompare:
		return p.comparison(left)
	case precPredicate:
		return p.predicate(left)
	case precZone:
		pos := p.tok.pos
		p.expect("AT", "TIME", "ZONE")
		return &Call{Pos: pos, Name: "TIMEZONE", Args: []Expr{p.exprAbove(precZone), left}}
	case precPostfix:
		return p.postfix(left)
	default:
		op := Op(p.tok.key)
		return &Binary{Pos: p.advance(), Op: op, Left: left, Right: p.exprAbove(prec)}
	}
}

func (p *parser) isTest(operand Expr) Expr {
	if p.is("ISNULL") || p.is("NOTNULL") {
		not := p.is("NOTNULL")
		return &Is{Pos: p.advance(), Op: OpIsNull, Not: not, Operand: operand}
	}
	test := &Is{Pos: p.advance(), Not: p.accept("NOT"), Operand: operand}
	switch {
	case p.is("NULL"), p.is("TRUE"), p.is("FALSE"), p.is("UNKNOWN"):
		test.Op = Op("IS " + p.tok.key)
		p.advance()
	case p.accept("DISTINCT"):
		p.expect("FROM")
		op := OpDistinct
		if test.Not {
			op = OpNotDistinct
		}
		return &Binary{Pos: test.Pos, Op: op, Left: operand, Right: p.exprAbove(precCompare)}
	case p.is("JSON"):
		p.unsupported("IS JSON")
	default:
		p.expected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM")
	}
	return test
}

func (p *parser) comparison(left Expr) Expr {
	op := Op(p.tok.key)
	switch p.tok.key {
	case "!=":
		op = OpNe
	case "==":
		op = OpEq
	}
	pos := p.advance()
	if all := p.is("ALL"); all || p.isPair("ANY", "(") || p.isPair("SOME", "(") {
		p.advance()
		return &Quantified{Pos: pos, Op: op, All: all, Operand: left, Query: p.parenthesisedQuery()}
	}
	return &Binary{Pos: pos, Op: op, Left: left, Right: p.exprAbove(precCompare)}
}

func (p *parser) predicate(operand Expr) Expr {
	pos := p.tok.pos
	not := p.accept("NOT")
	like := OpLike
	switch {
	case p.accept("BETWEEN"):
		between := &Between{Pos: pos, Not: not, Operand: operand}
		between.Symmetric = !p.accept("ASYMMETRIC") && p.accept("SYMMETRIC")
		between.Low = p.exprAbove(precPredicate)
		p.expect("AND")
		between.High = p.exprAbove(precPredicate)
		return between
	case p.accept("IN"):
		query, values := p.queryOrValues()
		if query != nil {
			return &InQuery{Pos: pos, Not: not, Operand: operand, Query: query}
		}
		return &InList{Pos: pos, Not: not, Operand: operand, List: values}
	case p.accept("LIKE"):
	case p.accept("ILIKE"):
		like = OpILike
	case p.acceptPair("SIMILAR", "TO"):
		like = OpSimilar
	default:
		p.expected("BETWEEN, IN, LIKE, ILIKE or SIMILAR TO")
	}
	match := &Like{Pos: pos, Op: like, Not: not, Operand: operand, Pattern: p.exprAbove(precPredicate)}
	if p.accept("ESCAPE") {
		match.Escape = p.exprAbove(precPredicate)
	}
	return match
}

func (p *parser) postfix(operand Expr) Expr {
	switch p.tok.key {
	case "::":
		return &Cast{Pos: p.advance(), Operand: operand, Type: p.typeName(false)}
	case ".":
		return &Field{Pos: p.advance(), Operand: operand, Name: p.label("a field name")}
	}
	index := &Index{Pos: p.advance(), Operand: operand, Index: p.expr()}
	p.expect("]")
	return index
}

// queryOrValues reads parentheses that hold either a query or a list of expressions.
//
// In ((SELECT 1) + 2) and ((SELECT 1) UNION SELECT 2) the difference shows only after the inner
// query. So that is read as an expression first, and becomes the start of a query if need be.
func (p *parser) queryOrValues() (*Query, []Expr) {
	if p.is("(") && startsQuery(p.peek(1).key) {
		return p.parenthesisedQuery(), nil
	}
	p.expect("(")
	values := list(p, p.expr)
	if first, ok := values[0].(*Subquery); ok && len(values) == 1 && (p.is(")") || p.atQueryTail()) {
		query := p.queryAfter(first.Query)
		p.expect(")")
		return query, nil
	}
	p.closeList(")")
	return nil, values
}
