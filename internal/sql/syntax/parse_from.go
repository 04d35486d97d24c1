package syntax

// from reads the joins and the commas that follow the first table of a FROM clause.
func (p *parser) from(first TableExpr) TableExpr {
	left := p.joins(first)
	for links := 0; p.is(","); {
		pos := p.advance()
		p.chain(&links, pos)
		left = &Join{Pos: pos, Kind: CrossJoin, Left: left, Right: p.joins(p.table())}
	}
	return left
}

// atJoin also knows the joins that are refused, lest their first word be taken for an alias.
func (p *parser) atJoin() bool {
	switch p.tok.key {
	case "JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "OUTER", "NATURAL":
		return true
	case "SEMI", "ANTI", "POSITIONAL":
		return p.peek(1).key == "JOIN"
	case "ASOF":
		switch p.peek(1).key {
		case "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI":
			return true
		}
	}
	return false
}

func (p *parser) joins(left TableExpr) TableExpr {
	p.enter()
	defer p.leave()
	for links := 0; p.atJoin(); {
		join := &Join{Pos: p.tok.pos, Left: left}
		p.chain(&links, join.Pos)
		join.Natural = p.accept("NATURAL")
		join.Kind = p.joinKind()
		join.Right = p.table()
		switch {
		case join.Kind == CrossJoin && join.Natural:
			p.failf(join.Pos, "a CROSS JOIN cannot be NATURAL")
		case join.Kind != CrossJoin && !join.Natural:
			// In a JOIN b JOIN c ON x ON y, the later join is the right side of the earlier.
			join.Right = p.joins(join.Right)
			p.joinCondition(join)
		}
		left = join
	}
	return left
}

func (p *parser) joinKind() JoinKind {
	kind := InnerJoin
	switch key := p.tok.key; key {
	case "ASOF", "POSITIONAL":
		p.unsupported(key + " JOIN")
	case "CROSS", "OUTER":
		if p.isPair(key, "APPLY") {
			p.unsupported(key + " APPLY")
		} else if !p.accept("CROSS") {
			p.expected("LEFT, RIGHT or FULL before OUTER")
		}
		kind = CrossJoin
	case "INNER", "SEMI", "ANTI":
		kind = JoinKind(key)
		p.advance()
	case "LEFT", "RIGHT", "FULL":
		kind = JoinKind(key)
		if p.advance(); !p.is("SEMI") && !p.is("ANTI") {
			p.accept("OUTER")
		} else if kind == LeftJoin {
			kind = JoinKind(p.tok.key)
			p.advance()
		} else {
			p.unsupported(key + " " + p.tok.key + " JOIN")
		}
	}
	p.expect("JOIN")
	return kind
}

func (p *parser) joinCondition(join *Join) {
	switch {
	case p.accept("ON"):
		join.On = p.expr()
	case p.accept("USING"):
		join.Using = p.columnNames()
	default:
		p.expected("ON or USING")
	}
}

// table reads one operand of a join, with its alias.
func (p *parser) table() TableExpr {
	p.enter()
	defer p.leave()
	pos := p.tok.pos
	lateral := p.accept("LATERAL")
	switch {
	case p.is("(") && (lateral || startsQuery(p.peek(1).key)):
		return &DerivedTable{Pos: pos, Lateral: lateral, Query: p.parenthesisedQuery(), Alias: p.alias()}
	case p.is("("):
		return p.parenthesisedTable()
	case p.isPair("UNNEST", "("):
		p.advance()
		return &Unnest{Pos: pos, Args: parenthesised(p, p.expr), Ordinality: p.acceptPair("WITH", "ORDINALITY"), Alias: p.alias()}
	case p.acceptPair("TABLE", "("):
		call := p.call(p.name("a table function"))
		p.expect(")")
		return &TableFunction{Pos: pos, Lateral: lateral, Call: call, Alias: p.alias()}
	case p.isPair("VALUES", "("):
		p.failf(p.tok.pos, "VALUES in FROM needs parentheses around it")
	case p.tok.kind == tokenString && !lateral:
		file := &FileRef{Pos: pos, Path: p.stringValue("a path")}
		file.Hints, file.Alias = p.hintsAndAlias()
		return file
	}
	name := p.name("a table")
	if lateral || p.is("(") {
		return &TableFunction{Pos: pos, Lateral: lateral, Call: p.call(name), Alias: p.alias()}
	}
	ref := &TableRef{Pos: pos, Name: name}
	ref.Hints, ref.Alias = p.hintsAndAlias()
	return ref
}

// parenthesisedTable reads a join in parentheses, or a query that starts with a parenthesis of its own.
// As in queryOrValues, the inner parentheses are read first, and what follows them decides.
func (p *parser) parenthesisedTable() TableExpr {
	pos := p.advance()
	first := p.table()
	if derived, ok := first.(*DerivedTable); ok && !derived.Lateral && derived.Alias.Name.Text == "" && (p.is(")") || p.atQueryTail()) {
		query := p.queryAfter(derived.Query)
		p.expect(")")
		return &DerivedTable{Pos: pos, Query: query, Alias: p.alias()}
	}
	inner := p.from(first)
	p.expect(")")
	if alias := p.alias(); alias.Name.Text != "" {
		return &AliasedJoin{Pos: pos, Input: inner, Alias: alias}
	}
	return inner
}

func (p *parser) hintsAndAlias() ([]Hint, Alias) {
	hints := p.hints()
	alias := p.alias()
	return append(hints, p.hints()...), alias
}

// alias reads an optional table alias.
func (p *parser) alias() Alias {
	var alias Alias
	p.refuseTableClause()
	if p.accept("AS") || p.atBareAlias() {
		if alias.Name = p.ident("an alias"); p.is("(") {
			alias.Columns = p.columnNames()
		}
		p.refuseTableClause()
	}
	return alias
}

func (p *parser) refuseTableClause() {
	switch {
	case p.is("MATCH_RECOGNIZE"), p.is("TABLESAMPLE"), p.isPair("PIVOT", "("), p.isPair("UNPIVOT", "("):
		p.unsupported(p.tok.key)
	case p.isPair("FOR", "SYSTEM_TIME"):
		p.unsupported("FOR SYSTEM_TIME")
	case p.isPair("USING", "SAMPLE"):
		p.unsupported("USING SAMPLE")
	}
}
