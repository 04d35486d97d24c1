package syntax

// primary reads an operand: anything but an operator.
func (p *parser) primary() Expr {
	pos, text := p.tok.pos, p.tok.text
	switch p.tok.kind {
	case tokenInteger:
		return &Literal{Pos: p.advance(), Kind: IntegerLiteral, Text: text}
	case tokenDecimal:
		return &Literal{Pos: p.advance(), Kind: DecimalLiteral, Text: text}
	case tokenFloat:
		return &Literal{Pos: p.advance(), Kind: FloatLiteral, Text: text}
	case tokenString:
		if p.atBytes() {
			return p.bytesLiteral()
		}
		return &Literal{Pos: pos, Kind: StringLiteral, Text: p.stringValue("a string")}
	default:
		if e := p.keywordPrimary(); e != nil {
			return e
		}
		return p.columnOrCall()
	}
}

// keywordPrimary reads an operand that starts with a keyword or a symbol. It returns nil, having
// consumed nothing, if the current token is just a name.
func (p *parser) keywordPrimary() Expr {
	switch pos, key := p.tok.pos, p.tok.key; key {
	case "(":
		query, values := p.queryOrValues()
		switch {
		case query != nil:
			return &Subquery{Pos: pos, Query: query}
		case len(values) == 1:
			return values[0]
		}
		return &Row{Pos: pos, Fields: values}
	case "?":
		p.params++
		return &Param{Pos: p.advance(), Index: p.params - 1}
	case "NULL":
		return &Literal{Pos: p.advance(), Kind: NullLiteral, Text: key}
	case "TRUE", "FALSE":
		return &Literal{Pos: p.advance(), Kind: BoolLiteral, Text: key}
	case "CASE":
		return p.caseExpr()
	case "DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ":
		return p.temporalLiteral()
	case "INTERVAL":
		if p.atInterval() {
			return p.interval()
		}
	case "CAST", "TRY_CAST":
		if p.acceptPair(key, "(") {
			cast := &Cast{Pos: pos, Try: key == "TRY_CAST", Operand: p.expr()}
			p.expect("AS")
			cast.Type = p.typeName(true)
			p.expect(")")
			return cast
		}
	case "EXISTS":
		if p.isPair(key, "(") {
			return &Exists{Pos: p.advance(), Query: p.parenthesisedQuery()}
		}
	case "ROW":
		if p.isPair(key, "(") {
			return &Row{Pos: p.advance(), Fields: parenthesised(p, p.expr)}
		}
	case "ARRAY", "MAP":
		if p.acceptPair(key, "[") {
			return p.collection(&Call{Pos: pos, Name: key})
		}
	case "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP":
		if !p.isPair(key, "(") {
			return &Call{Pos: p.advance(), Name: key}
		}
	}
	return nil
}

func (p *parser) collection(call *Call) Expr {
	if !p.is("]") {
		call.Args = list(p, p.expr)
	}
	p.closeList("]")
	if call.Name == "MAP" && len(call.Args)%2 != 0 {
		p.failf(call.Pos, "MAP[...] needs a value after each key")
	}
	return call
}

// temporalLiteral returns nil if the current word is just a name.
func (p *parser) temporalLiteral() Expr {
	literal := &Literal{Pos: p.tok.pos, Kind: TimestampLiteral}
	switch p.tok.key {
	case "DATE":
		literal.Kind = DateLiteral
	case "TIME":
		literal.Kind = TimeLiteral
	case "TIMESTAMPTZ":
		literal.Kind = TimestampLTZLiteral
	}
	next := p.peek(1)
	zoned := p.is("TIMESTAMP") && (next.key == "WITH" || next.key == "WITHOUT")
	if next.kind != tokenString && !zoned {
		return nil
	}
	p.advance()
	if p.zoneSuffix() != "" {
		literal.Kind = TimestampLTZLiteral
	}
	literal.Text = p.stringValue("a string")
	return literal
}

func (p *parser) caseExpr() Expr {
	e := &Case{Pos: p.advance()}
	if !p.is("WHEN") {
		e.Operand = p.expr()
	}
	for len(e.Whens) == 0 || p.is("WHEN") {
		p.expect("WHEN")
		var when When
		if e.Operand != nil {
			when.Matches = list(p, p.expr)
		} else {
			when.Matches = []Expr{p.expr()}
		}
		p.expect("THEN")
		when.Result = p.expr()
		e.Whens = append(e.Whens, when)
	}
	if p.accept("ELSE") {
		e.Else = p.expr()
	}
	p.expect("END")
	return e
}

func (p *parser) columnOrCall() Expr {
	name := p.name("an expression")
	if p.is("(") {
		return p.call(name)
	}
	return &ColumnRef{Pos: name.Position(), Name: name}
}
