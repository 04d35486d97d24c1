package syntax

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unquote strips the quotes from a token that starts with one, and undoubles those inside.
func unquote(text string) string {
	quote, body := text[:1], text[1:len(text)-1]
	if !strings.Contains(body, quote) {
		return body
	}
	return strings.ReplaceAll(body, quote+quote, quote)
}

func (p *parser) atBytes() bool { return p.tok.kind == tokenString && p.capitals[p.tok.offset] == 'X' }

func (p *parser) bytesLiteral() *Literal {
	decoded, err := hex.DecodeString(unquote(p.tok.text[1:]))
	if err != nil {
		p.failf(p.tok.pos, "%s must hold pairs of hexadecimal digits", shorten(p.tok.text))
	}
	return &Literal{Pos: p.advance(), Kind: BytesLiteral, Text: string(decoded)}
}

// stringValue reads a character string. Strings that are separated by a line break are one string.
func (p *parser) stringValue(what string) string {
	value := p.stringPart(what)
	if !p.atContinuedString() {
		return value
	}
	joined := []byte(value)
	for p.atContinuedString() {
		joined = append(joined, p.stringPart(what)...)
	}
	return string(joined)
}

func (p *parser) atContinuedString() bool {
	return p.tok.kind == tokenString && p.tok.text[0] == '\'' && strings.Contains(p.lexer.text[p.lastEnd:p.tok.offset], "\n")
}

func (p *parser) stringPart(what string) string {
	if p.tok.kind != tokenString || p.atBytes() {
		p.expected(what)
		return ""
	}
	t := p.tok
	p.advance()
	value, ok := "", true
	switch p.capitals[t.offset] {
	case 'E':
		value, ok = resolveBackslashes(t.text[2 : len(t.text)-1])
	case 'U':
		value, ok = resolveCodePoints(unquote(t.text[2:]), p.unicodeEscape())
	case 'N':
		value = unquote(t.text[1:])
	default:
		value = unquote(t.text)
	}
	if !ok {
		p.failf(t.pos, "the string %s has an invalid escape", shorten(t.text))
	}
	return value
}

// unicodeEscape reads the optional UESCAPE clause of a U&'..' string.
func (p *parser) unicodeEscape() string {
	if !p.accept("UESCAPE") {
		return `\`
	}
	text := p.tok.text
	if p.tok.kind != tokenString || text[0] != '\'' || utf8.RuneCountInString(text) != 3 {
		p.expected("one character in single quotes")
		return `\`
	}
	p.advance()
	return unquote(text)
}

// resolveBackslashes decodes the body of E'..', whose escapes are those of C.
func resolveBackslashes(body string) (string, bool) {
	var out []byte
	for body != "" {
		if strings.HasPrefix(body, "''") || strings.HasPrefix(body, `\"`) {
			out, body = append(out, body[1]), body[2:]
			continue
		}
		r, multibyte, rest, err := strconv.UnquoteChar(body, '\'')
		switch {
		case err != nil:
			return "", false
		case multibyte:
			out = utf8.AppendRune(out, r)
		default:
			out = append(out, byte(r))
		}
		body = rest
	}
	return string(out), utf8.Valid(out)
}

// resolveCodePoints decodes the body of U&'..': \XXXX, \+XXXXXX, surrogate pairs and a doubled escape.
func resolveCodePoints(body, escape string) (string, bool) {
	var out []byte
	for {
		plain, rest, found := strings.Cut(body, escape)
		if out = append(out, plain...); !found {
			return string(out), true
		}
		if strings.HasPrefix(rest, escape) {
			out, body = append(out, escape...), rest[len(escape):]
			continue
		}
		r, rest := cutCodePoint(rest)
		if utf16.IsSurrogate(r) && strings.HasPrefix(rest, escape) {
			var low rune
			low, rest = cutCodePoint(rest[len(escape):])
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return "", false
			}
		}
		if !utf8.ValidRune(r) {
			return "", false
		}
		out, body = utf8.AppendRune(out, r), rest
	}
}

// cutCodePoint reads XXXX or +XXXXXX, and returns -1 if s starts with neither.
func cutCodePoint(s string) (rune, string) {
	digits := 4
	if strings.HasPrefix(s, "+") {
		digits, s = 6, s[1:]
	}
	if len(s) < digits {
		return -1, ""
	}
	n, err := strconv.ParseUint(s[:digits], 16, 24)
	if err != nil {
		return -1, ""
	}
	return rune(n), s[digits:]
}
