package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a keyword or a bare name
	tokenSymbol           // an operator or punctuation, /*+ and its */ included
	tokenQuoted           // a name in quotes
	tokenString           // '..', with any prefix
	tokenInteger
	tokenDecimal
	tokenFloat
	tokenInvalid  // a stray character or a malformed number
	tokenUnclosed // a string, a quoted name or a comment that runs to the end of the text
)

// token is a stretch of the text. The lexer only finds its bounds, so it cannot fail.
type token struct {
	kind   tokenKind
	text   string
	offset int
	pos    Pos
	key    string // a word in capitals or a symbol, and otherwise empty; the parser sets it
}

func (t *token) end() int { return t.offset + len(t.text) }

// lexer is a cursor in SQL text. A copy of it looks ahead.
type lexer struct {
	text   string
	offset int
	pos    Pos
	inHint bool
}

func newLexer(text string) lexer {
	l := lexer{text: text, pos: Pos{Line: 1, Column: 1}}
	const byteOrderMark = "\uFEFF"
	if strings.HasPrefix(text, byteOrderMark) {
		l.offset = len(byteOrderMark)
	}
	return l
}

func (l *lexer) next() token {
	l.skip(blankLength(l.text[l.offset:]))
	rest := l.text[l.offset:]
	kind, length := l.scan(rest)
	t := token{kind: kind, text: rest[:length], offset: l.offset, pos: l.pos}
	l.skip(length)
	return t
}

func (l *lexer) skip(length int) {
	for end := l.offset + length; l.offset < end; l.offset++ {
		switch c := l.text[l.offset]; {
		case c == '\n':
			l.pos = Pos{Line: l.pos.Line + 1, Column: 1}
		case utf8.RuneStart(c):
			l.pos.Column++
		}
	}
}

// blankLength measures the spaces and comments at the start of s. Comments do not nest.
func blankLength(s string) int {
	i := 0
	for i < len(s) {
		switch rest := s[i:]; {
		case rest[0] == ' ' || '\t' <= rest[0] && rest[0] <= '\r':
			i++
		case rest[0] >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(rest)
			if !unicode.IsSpace(r) {
				return i
			}
			i += size
		case strings.HasPrefix(rest, "--"):
			length := strings.IndexAny(rest, "\r\n")
			if length < 0 {
				return len(s)
			}
			i += length
		case strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*+"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return i
			}
			i += length + 4
		default:
			return i
		}
	}
	return i
}

// scan returns the kind and the length of the token at the start of s.
func (l *lexer) scan(s string) (tokenKind, int) {
	if s == "" {
		return tokenEnd, 0
	}
	switch c := s[0]; {
	case c == '\'':
		return scanQuoted(s, 0, tokenString)
	case c == '"' || c == '`':
		return scanQuoted(s, 0, tokenQuoted)
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		return scanNumber(s)
	case len(s) > 1 && s[1] == '\'' && strings.IndexByte("xXeEnN", c) >= 0:
		return scanQuoted(s, 1, tokenString)
	case (c == 'u' || c == 'U') && strings.HasPrefix(s[1:], "&'"):
		return scanQuoted(s, 2, tokenString)
	}
	if length := wordLength(s); length > 0 && s[0] != '$' {
		return tokenWord, length
	}
	return l.scanSymbol(s)
}

func (l *lexer) scanSymbol(s string) (tokenKind, int) {
	switch s[:min(2, len(s))] {
	case "<=", ">=", "<>", "!=", "==", "||", "::", "=>":
		return tokenSymbol, 2
	case "/*":
		if !strings.HasPrefix(s, "/*+") {
			return tokenUnclosed, len(s)
		}
		l.inHint = true
		return tokenSymbol, 3
	case "*/":
		if l.inHint {
			l.inHint = false
			return tokenSymbol, 2
		}
	}
	if strings.IndexByte("(),.;*+-/%=<>[]?", s[0]) >= 0 {
		return tokenSymbol, 1
	}
	_, size := utf8.DecodeRuneInString(s)
	return tokenInvalid, size
}

// scanQuoted measures a token whose opening quote is at s[open]. A doubled quote stands for itself.
func scanQuoted(s string, open int, kind tokenKind) (tokenKind, int) {
	backslashes := s[0] == 'e' || s[0] == 'E'
	for i := open + 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\':
			i++
		case s[i] != s[open]:
		case i+1 < len(s) && s[i+1] == s[open]:
			i++
		default:
			return kind, i + 1
		}
	}
	return tokenUnclosed, len(s)
}

func scanNumber(s string) (tokenKind, int) {
	kind, i := tokenInteger, digitsLength(s)
	if i < len(s) && s[i] == '.' {
		kind, i = tokenDecimal, i+1+digitsLength(s[i+1:])
	}
	if i+1 < len(s) && (s[i] == 'e' || s[i] == 'E') {
		exponent := i + 1
		if s[exponent] == '+' || s[exponent] == '-' {
			exponent++
		}
		if digits := digitsLength(s[exponent:]); digits > 0 {
			kind, i = tokenFloat, exponent+digits
		}
	}
	// Otherwise 0x1F and 1_000 would each be a number with an alias.
	if length := wordLength(s[i:]); length > 0 {
		return tokenInvalid, i + length
	}
	return kind, i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func digitsLength(s string) int {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

func wordLength(s string) int {
	for i, r := range s {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9', r == '_', r == '$':
		case r < utf8.RuneSelf || !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
			return i
		}
	}
	return len(s)
}

// problem says what is wrong with a token that no rule can accept, and is empty for the others.
func (t *token) problem() string {
	switch {
	case t.kind == tokenInvalid && (isDigit(t.text[0]) || t.text[0] == '.'):
		return fmt.Sprintf("malformed number %q", shorten(t.text))
	case t.kind == tokenInvalid:
		return fmt.Sprintf("unexpected character %q", t.text)
	case t.kind != tokenUnclosed:
		return ""
	case t.text[0] == '/':
		return "this comment has no closing */"
	case t.text[0] == '"' || t.text[0] == '`':
		return "this name has no closing " + t.text[:1]
	}
	return "this string has no closing '"
}

// describe completes "found ...".
func (t *token) describe() string {
	switch {
	case t.kind == tokenEnd:
		return "the end of the statement"
	case t.kind == tokenString:
		return "the string " + shorten(t.text)
	case t.kind == tokenQuoted:
		return "the name " + shorten(t.text)
	case t.key == "/*+":
		return "a hint, which belongs after SELECT or a table's name"
	}
	return `"` + shorten(t.text) + `"`
}

// shorten cuts text that goes into a message.
func shorten(text string) string {
	const characters = 40
	if short := fmt.Sprintf("%.*s", characters, text); len(short) < len(text) {
		return short + "..."
	}
	return text
}
