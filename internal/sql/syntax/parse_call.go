package syntax

import "strings"

// call reads the parenthesised arguments of a function, and the clauses that may follow them.
func (p *parser) call(name Name) *Call {
	call := &Call{Pos: name.Position(), Name: strings.ToUpper(name.Last().Text)}
	if len(name) > 1 {
		call.Qualifier = name[:len(name)-1]
	}
	p.expect("(")
	if len(name) > 1 || name[0].Quoted || p.is(")") || !p.specialArguments(call) {
		p.arguments(call)
	}
	if strings.HasPrefix(call.Name, "JSON_") && p.tok.kind == tokenWord {
		p.unsupported(shorten(p.tok.key) + " in " + shorten(call.Name))
	}
	p.closeList(")")

	if p.acceptPair("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		call.WithinGroup = list(p, p.orderItem)
		p.closeList(")")
	}
	if p.acceptPair("FILTER", "(") {
		p.expect("WHERE")
		call.Filter = p.expr()
		p.expect(")")
	}
	p.nullTreatment(call)
	if p.accept("OVER") {
		if p.is("(") {
			call.Over = p.window()
		} else {
			base := p.ident(`a window's name or "("`)
			call.Over = &Window{Pos: base.Pos, Base: base}
		}
	}
	return call
}

func (p *parser) arguments(call *Call) {
	if p.is(")") {
		return
	}
	call.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	if !call.Distinct && p.accept("*") {
		call.Star = true
		return
	}
	call.Args = list(p, p.argument)
	p.nullTreatment(call)
	call.OrderBy = p.orderBy()
	p.nullTreatment(call)
}

func (p *parser) argument() Expr {
	if p.is("TABLE") && p.peek(1).kind != tokenSymbol {
		p.unsupported("a TABLE argument")
	}
	if p.is("SELECT") {
		p.failf(p.tok.pos, "a query that is an argument needs parentheses of its own")
	}
	arg := p.expr()
	if p.is("=>") {
		p.unsupported("a named argument")
	}
	return arg
}

func (p *parser) nullTreatment(call *Call) {
	if !p.acceptPair("RESPECT", "NULLS") && p.acceptPair("IGNORE", "NULLS") {
		call.IgnoreNulls = true
	}
}

// specialArguments reads the arguments of a function that takes keywords among them, and reports
// whether call is such a function.
func (p *parser) specialArguments(call *Call) bool {
	switch call.Name {
	case "EXTRACT":
		call.Args = []Expr{p.unitArgument()}
		p.expectArgument(call, "FROM")
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		call.Args = []Expr{p.unitArgument()}
	case "FLOOR", "CEIL", "CEILING":
		call.Args = []Expr{p.expr()}
		if p.accept("TO") {
			call.Args = append(call.Args, p.unitArgument())
			return true
		}
	case "SUBSTRING", "SUBSTR":
		call.Args = []Expr{p.expr()}
		if p.is("FOR") {
			call.Args = append(call.Args, &Literal{Pos: p.tok.pos, Kind: IntegerLiteral, Text: "1"})
			return p.acceptArgument(call, "FOR")
		}
		if p.acceptArgument(call, "FROM") {
			p.acceptArgument(call, "FOR")
			return true
		}
	case "POSITION":
		call.Args = []Expr{p.exprAbove(precPredicate)}
		if p.acceptArgument(call, "IN") {
			p.acceptArgument(call, "FROM")
			return true
		}
	case "OVERLAY":
		call.Args = []Expr{p.expr()}
		if p.acceptArgument(call, "PLACING") {
			p.expectArgument(call, "FROM")
			p.acceptArgument(call, "FOR")
			return true
		}
	case "TRIM":
		p.trimArguments(call)
	case "JSON_VALUE":
		p.jsonValueArguments(call)
		return true
	default:
		return false
	}
	for p.is(",") {
		p.acceptArgument(call, ",")
	}
	return true
}

// acceptArgument reads one more argument if the given keyword comes next.
func (p *parser) acceptArgument(call *Call, keyword string) bool {
	if !p.is(keyword) {
		return false
	}
	p.expectArgument(call, keyword)
	return true
}

func (p *parser) expectArgument(call *Call, keyword string) {
	p.expect(keyword)
	call.Args = append(call.Args, p.expr())
}

func (p *parser) trimArguments(call *Call) {
	if side := p.tok.key; side == "BOTH" || side == "LEADING" || side == "TRAILING" {
		if next := p.peek(1).key; next != ")" && next != "," {
			p.advance()
			switch side {
			case "LEADING":
				call.Name = "LTRIM"
			case "TRAILING":
				call.Name = "RTRIM"
			}
		}
	}
	if p.acceptArgument(call, "FROM") {
		return
	}
	call.Args = []Expr{p.expr()}
	if p.acceptArgument(call, "FROM") {
		call.Args[0], call.Args[1] = call.Args[1], call.Args[0]
	}
}

func (p *parser) jsonValueArguments(call *Call) {
	call.Args = []Expr{p.expr()}
	p.expectArgument(call, ",")
	if p.accept("RETURNING") {
		call.Returning = p.typeName(false)
	}
	var onEmpty, onError []Expr
	for p.is("NULL") || p.is("ERROR") || p.is("DEFAULT") {
		action := p.tok.key
		behaviour := jsonBehaviour(p.advance(), action)
		if action == "DEFAULT" {
			behaviour[1] = p.expr()
		}
		p.expect("ON")
		switch {
		case onEmpty == nil && p.accept("EMPTY"):
			onEmpty = behaviour
		case onError == nil && p.accept("ERROR"):
			onError = behaviour
		default:
			p.expected("EMPTY or ERROR, once each")
		}
	}
	if onEmpty == nil && onError == nil {
		return
	}
	for _, behaviour := range [][]Expr{onEmpty, onError} {
		if behaviour == nil {
			behaviour = jsonBehaviour(call.Pos, "NULL")
		}
		call.Args = append(call.Args, behaviour...)
	}
}

// jsonBehaviour returns the two arguments for an ON EMPTY or ON ERROR clause: the action and a NULL default.
func jsonBehaviour(pos Pos, action string) []Expr {
	return []Expr{&Literal{Pos: pos, Kind: StringLiteral, Text: action}, &Literal{Pos: pos, Kind: NullLiteral, Text: "NULL"}}
}

func (p *parser) window() *Window {
	w := &Window{Pos: p.tok.pos}
	p.expect("(")
	if p.atName() && !p.is("PARTITION") && !p.atFrame() {
		w.Base = p.ident("a window's name")
	}
	if p.accept("PARTITION") {
		p.expect("BY")
		w.PartitionBy = list(p, p.expr)
	}
	w.OrderBy = p.orderBy()
	if p.atFrame() {
		w.Frame = p.frame()
	}
	p.expect(")")
	return w
}

func (p *parser) atFrame() bool { return p.is("ROWS") || p.is("RANGE") || p.is("GROUPS") }

func (p *parser) frame() *Frame {
	if p.is("GROUPS") {
		p.unsupported("a GROUPS frame")
	}
	isRange := p.is("RANGE")
	f := &Frame{Pos: p.advance(), Range: isRange}
	between := p.accept("BETWEEN")
	f.Start = p.frameBound()
	f.End = FrameBound{Pos: f.Start.Pos, Kind: CurrentRow}
	if between {
		p.expect("AND")
		f.End = p.frameBound()
	}
	switch {
	case f.Start.Kind == UnboundedFollowing:
		p.failf(f.Start.Pos, "a frame cannot start at UNBOUNDED FOLLOWING")
	case f.End.Kind == UnboundedPreceding:
		p.failf(f.End.Pos, "a frame cannot end at UNBOUNDED PRECEDING")
	case f.Start.Kind > f.End.Kind:
		p.failf(f.End.Pos, "this frame ends before it starts")
	case p.is("EXCLUDE"):
		p.unsupported("EXCLUDE in a frame")
	}
	return f
}

func (p *parser) frameBound() FrameBound {
	bound := FrameBound{Pos: p.tok.pos, Kind: CurrentRow}
	if p.acceptPair("CURRENT", "ROW") {
		return bound
	}
	before, after := UnboundedPreceding, UnboundedFollowing
	if !p.accept("UNBOUNDED") {
		before, after = Preceding, Following
		bound.Offset = p.exprAbove(precPredicate)
	}
	switch {
	case p.accept("PRECEDING"):
		bound.Kind = before
	case p.accept("FOLLOWING"):
		bound.Kind = after
	default:
		p.expected("PRECEDING or FOLLOWING")
	}
	return bound
}
