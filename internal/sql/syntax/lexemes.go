package syntax

// Lexeme is a token of text that need not parse, as an editor sees it.
type Lexeme struct {
	Text   string
	Offset int // in bytes
	// Name is set for a keyword or a name, bare or in closed quotes.
	Name bool
	// Unclosed is set for a string, a quoted name or a comment that runs to the end of the text.
	Unclosed bool
}

// Lexemes returns the tokens of any text, without its spaces and closed comments.
func Lexemes(text string) []Lexeme {
	var all []Lexeme
	l := newLexer(text)
	for t := l.next(); t.kind != tokenEnd; t = l.next() {
		all = append(all, Lexeme{Text: t.text, Offset: t.offset, Name: t.kind == tokenWord || t.kind == tokenQuoted, Unclosed: t.kind == tokenUnclosed})
	}
	return all
}
