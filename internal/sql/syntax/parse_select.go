package syntax

import "strings"

func (p *parser) selectBody() *Select {
	s := &Select{Pos: p.advance(), Hints: p.hints()}
	if p.isPair("DISTINCT", "ON") {
		p.unsupported("DISTINCT ON")
	}
	s.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	s.Items = list(p, p.selectItem)
	if p.is("INTO") {
		p.unsupported("SELECT INTO")
	}
	if p.accept("FROM") {
		s.From = p.from(p.table())
	}
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	if p.is("GROUP") {
		s.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		s.Having = p.expr()
	}
	if p.accept("WINDOW") {
		s.Windows = list(p, p.namedWindow)
	}
	if p.accept("QUALIFY") {
		s.Qualify = p.expr()
	}
	return s
}

func (p *parser) selectItem() SelectItem {
	if p.atStar() {
		return SelectItem{Expr: p.star()}
	}
	item := SelectItem{Expr: p.expr()}
	switch {
	case p.accept("AS"):
		item.Alias = p.label("an alias")
	case p.atName() && !p.atClause():
		item.Alias = p.ident("an alias")
	}
	return item
}

// atStar looks through one dotted name for the * of t.*.
func (p *parser) atStar() bool {
	if !p.atName() {
		return p.is("*")
	}
	l := p.lexer
	for l.next().text == "." {
		if part := l.next(); part.kind != tokenWord && part.kind != tokenQuoted {
			return part.text == "*"
		}
	}
	return false
}

func (p *parser) star() *Star {
	star := &Star{Pos: p.tok.pos}
	for links := 0; p.err == nil && !p.accept("*"); p.expect(".") {
		p.chain(&links, p.tok.pos)
		star.Table = append(star.Table, p.label("a name"))
	}
	if p.is("EXCLUDE") || p.is("REPLACE") || p.is("RENAME") {
		p.unsupported("* " + p.tok.key)
	}
	return star
}

func (p *parser) namedWindow() NamedWindow {
	name := p.ident("a window's name")
	p.expect("AS")
	return NamedWindow{Name: name, Window: p.window()}
}

func (p *parser) groupBy() *GroupBy {
	g := &GroupBy{Pos: p.advance()}
	p.expect("BY")
	if !p.accept("ALL") {
		g.Distinct = p.accept("DISTINCT")
	} else if p.tok.kind == tokenEnd || p.is(")") || p.is(";") || p.atClause() {
		g.All = true
		return g
	}
	g.Items = list(p, p.grouping)
	if p.isPair("WITH", "ROLLUP") || p.isPair("WITH", "CUBE") {
		p.failf(p.tok.pos, "WITH %s is not supported; write GROUP BY %[1]s (...)", p.peek(1).key)
	}
	return g
}

func (p *parser) grouping() *Grouping {
	p.enter()
	defer p.leave()
	switch pos := p.tok.pos; {
	case p.acceptPair("GROUPING", "SETS"):
		return &Grouping{Pos: pos, Kind: GroupingSets, Items: parenthesised(p, p.grouping)}
	case p.isPair("ROLLUP", "("):
		return &Grouping{Pos: p.advance(), Kind: GroupingRollup, Items: parenthesised(p, p.groupingKeys)}
	case p.isPair("CUBE", "("):
		return &Grouping{Pos: p.advance(), Kind: GroupingCube, Items: parenthesised(p, p.groupingKeys)}
	}
	return p.groupingKeys()
}

func (p *parser) groupingKeys() *Grouping {
	g := &Grouping{Pos: p.tok.pos, Kind: GroupingKeys}
	if p.acceptPair("(", ")") {
		return g
	}
	parentheses := p.is("(")
	key := p.expr()
	if row, ok := key.(*Row); ok && parentheses {
		g.Keys = row.Fields
	} else {
		g.Keys = []Expr{key}
	}
	return g
}

// hints reads any number of /*+ */ comments. The commas between hints are optional.
func (p *parser) hints() []Hint {
	var hints []Hint
	for p.accept("/*+") {
		for p.err == nil && !p.accept("*/") {
			hints = append(hints, p.hint())
			p.accept(",")
		}
	}
	return hints
}

func (p *parser) hint() Hint {
	name := p.label(`a hint or "*/"`)
	hint := Hint{Pos: name.Pos, Name: strings.ToUpper(name.Text)}
	if p.acceptPair("(", ")") || !p.accept("(") {
		return hint
	}
	for more := true; more; more = p.accept(",") {
		pos := p.tok.pos
		arg := p.hintArgument()
		if p.accept("=") {
			hint.Options = append(hint.Options, Option{Pos: pos, Key: arg, Value: p.hintArgument()})
		} else {
			hint.Args = append(hint.Args, arg)
		}
	}
	p.closeList(")")
	return hint
}

func (p *parser) hintArgument() string {
	const what = "a name, a number or a string"
	switch text := p.tok.text; {
	case p.tok.kind == tokenString:
		return p.stringValue(what)
	case isPlainNumber(p.tok), p.is("TRUE"), p.is("FALSE"):
		p.advance()
		return text
	}
	return p.name(what).String()
}
