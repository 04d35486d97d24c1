package syntax

// Piece is one statement of a script, from its first token to its last, without the semicolon.
type Piece struct {
	Text string
	Pos  Pos // in the script
}

// Split cuts a script at the semicolons that are outside strings, quoted names and comments, and drops
// empty statements. It does not parse them. The tail is what follows the last semicolon, and its Text is
// empty if that is only spaces and comments. Given a tail, a shell reads another line, and a file runs it.
func Split(script string) (statements []Piece, tail Piece) {
	l := newLexer(script)
	start := 0
	for t := l.next(); t.kind != tokenEnd; t = l.next() {
		if t.text != ";" {
			if tail.Text == "" {
				start, tail.Pos = t.offset, t.pos
			}
			tail.Text = script[start:t.end()]
		} else if tail.Text != "" {
			statements = append(statements, tail)
			tail = Piece{}
		}
	}
	return statements, tail
}
