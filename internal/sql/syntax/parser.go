package syntax

import (
	"strings"
	"unicode/utf8"
)

// maxRecursion bounds the parser's own stack. One level of a tree takes up to three levels of
// recursion, and parentheses take some while adding none to the tree.
const maxRecursion = 4 * MaxDepth

// Parse reads one statement, which may end in a semicolon. Its error is an *Error.
// The strings in the tree share memory with text.
func Parse(text string) (Statement, error) {
	var p parser
	p.start(text)
	statement := p.statement()
	if p.is(";") {
		for p.is(";") {
			p.advance()
		}
		if p.tok.kind != tokenEnd {
			p.expected("one statement only")
		}
	}
	if p.finish(statement, "the end of the statement"); p.err != nil {
		return nil, discreet(p.err, text)
	}
	return statement, nil
}

// ParseType reads a type such as DECIMAL(15, 2) NOT NULL. Its error is an *Error.
func ParseType(text string) (*TypeName, error) {
	var p parser
	p.start(text)
	name := p.typeName(true)
	if p.finish(name, "the end of the type"); p.err != nil {
		return nil, p.err
	}
	return name, nil
}

// parser is a recursive-descent parser that looks a few tokens ahead and never backtracks.
//
// The first error sticks, and from then on the current token is the end of the text. Every loop
// stops there, so rules need not check for errors. What they return then is discarded, but it is
// never a nil pointer.
type parser struct {
	lexer    lexer
	capitals string // the text with a-z in capitals, at the same offsets
	tok      token
	lastEnd  int // the offset after the previous token
	tokens   int
	depth    int
	params   int
	err      *Error

	ahead      token // the token that follows the offset aheadOf
	aheadOf    int
	afterAhead lexer
}

func (p *parser) start(text string) {
	p.lexer = newLexer(text)
	switch {
	case len(text) > MaxStatementBytes:
		p.failf(p.lexer.pos, "the statement has %d bytes, and the limit is %d MiB", len(text), MaxStatementBytes>>20)
	case !utf8.ValidString(text):
		p.lexer.skip(validLength(text) - p.lexer.offset)
		p.failf(p.lexer.pos, "the statement is not valid UTF-8")
	default:
		p.capitals = asciiCapitals(text)
		p.advance()
	}
}

func validLength(text string) int {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return len(text)
}

func asciiCapitals(text string) string {
	capitals := []byte(text)
	for i, c := range capitals {
		if 'a' <= c && c <= 'z' {
			capitals[i] = c - ('a' - 'A')
		}
	}
	return string(capitals)
}

// finish checks that the text is used up, flattens AND and OR, and holds the tree to MaxDepth.
func (p *parser) finish(root Node, end string) {
	if p.tok.kind != tokenEnd {
		p.expected(end)
	}
	walker(func(node Node, depth int) bool {
		if p.err != nil {
			return false
		}
		if logical, ok := node.(*Logical); ok {
			flatten(logical)
		}
		if depth > MaxDepth {
			p.tooDeep(node.Position())
		}
		return true
	}).walk(root, 1)
}

func (p *parser) read(l *lexer) token {
	t := l.next()
	if t.kind == tokenWord || t.kind == tokenSymbol {
		t.key = p.capitals[t.offset:t.end()]
	}
	return t
}

// advance moves to the next token, and returns the place of the one it left.
func (p *parser) advance() Pos {
	pos := p.tok.pos
	p.lastEnd = p.tok.end()
	p.tok = p.read(&p.lexer)
	if p.tokens++; p.tokens > MaxTokens && p.tok.kind != tokenEnd {
		p.failf(p.tok.pos, "the statement has more than %d tokens", MaxTokens)
	}
	return pos
}

// peek returns the nth token after the current one.
func (p *parser) peek(n int) token {
	// Each rule that ends at a token may look past it, and a long comment must not be read once for each.
	if p.aheadOf != p.lexer.offset {
		p.aheadOf, p.afterAhead = p.lexer.offset, p.lexer
		p.ahead = p.read(&p.afterAhead)
	}
	t, l := p.ahead, p.afterAhead
	for range n - 1 {
		t = p.read(&l)
	}
	return t
}

func (p *parser) is(key string) bool { return p.tok.key == key }

func (p *parser) isPair(first, second string) bool { return p.is(first) && p.peek(1).key == second }

func (p *parser) accept(key string) bool {
	if !p.is(key) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) acceptPair(first, second string) bool {
	if !p.isPair(first, second) {
		return false
	}
	p.advance()
	p.advance()
	return true
}

// expect consumes the given words and symbols in turn.
func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		switch {
		case p.accept(key):
		case wordLength(key) > 0:
			p.expected(key)
		default:
			p.expected(`"` + key + `"`)
		}
	}
}

// closeList consumes the symbol that ends a list separated by commas.
func (p *parser) closeList(symbol string) {
	if !p.accept(symbol) {
		p.expected(`"," or "` + symbol + `"`)
	}
}

func (p *parser) failf(pos Pos, format string, args ...any) {
	if p.err == nil {
		p.err = Errorf(pos, format, args...)
	}
	p.lexer.offset = len(p.lexer.text)
	p.tok = token{kind: tokenEnd, offset: p.lexer.offset, pos: pos}
}

func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	if problem := p.tok.problem(); problem != "" {
		p.failf(p.tok.pos, "%s", problem)
		return
	}
	atEnd := p.tok.kind == tokenEnd
	p.failf(p.tok.pos, "expected %s, found %s", what, p.tok.describe())
	p.err.Unfinished, p.err.expected = atEnd, what
}

// unsupported refuses, by name, the feature that starts at the current token.
func (p *parser) unsupported(feature string) { p.failf(p.tok.pos, "%s is not supported", feature) }

func (p *parser) tooDeep(pos Pos) {
	p.failf(pos, "the statement is nested more than %d levels deep; each operator, join or set operation in a chain is a level", MaxDepth)
}

// enter and leave bracket every rule through which the grammar recurses.
func (p *parser) enter() {
	if p.depth++; p.depth > maxRecursion {
		p.tooDeep(p.tok.pos)
	}
}

func (p *parser) leave() { p.depth-- }

// chain counts one link of a left-deep chain, to refuse a long one before reading all of it.
func (p *parser) chain(links *int, pos Pos) {
	if *links++; *links > MaxDepth {
		p.tooDeep(pos)
	}
}

// list reads one or more items separated by commas.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenthesised reads a list in parentheses.
func parenthesised[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.closeList(")")
	return items
}

func (p *parser) atName() bool {
	return p.tok.kind == tokenQuoted || p.tok.kind == tokenWord && !isReserved(p.tok.key)
}

// ident reads a name that is not reserved. what completes "expected ...".
func (p *parser) ident(what string) Ident {
	if !p.atName() {
		p.expected(what)
	}
	return p.label(what)
}

// label reads a name in a place where even a reserved word is one.
func (p *parser) label(what string) Ident {
	id := Ident{Pos: p.tok.pos, Text: p.tok.text, Quoted: p.tok.kind == tokenQuoted}
	if id.Quoted {
		if id.Text = unquote(id.Text); id.Text == "" {
			p.failf(id.Pos, "a quoted name cannot be empty; strings take single quotes")
		}
	} else if p.tok.kind != tokenWord {
		p.expected(what)
	}
	p.advance()
	return id
}

func (p *parser) name(what string) Name {
	name := Name{p.ident(what)}
	for links := 0; p.is("."); {
		p.chain(&links, p.advance())
		name = append(name, p.label("a name"))
	}
	return name
}

func (p *parser) columnNames() []Ident {
	return parenthesised(p, func() Ident { return p.ident("a column name") })
}
