package syntax

import (
	"strings"

	"github.com/flottdb/flott/internal/base/redact"
)

// Redact masks the credentials in a statement's URLs, and the values of options such as 's3.secret-key' = '...'.
func Redact(text string) string {
	if text = redact.URLs(text); !strings.Contains(text, "'") || !redact.Sensitive(text) {
		return text
	}
	var out strings.Builder
	var key, sign token
	l, copied := newLexer(text), 0
	for t := l.next(); t.kind != tokenEnd; key, sign, t = sign, t, l.next() {
		if (t.kind == tokenString || t.kind == tokenUnclosed) && sign.text == "=" && key.namesSecret() {
			out.WriteString(text[copied:t.offset] + "'" + redact.Mask + "'")
			copied = t.end()
		}
	}
	return out.String() + text[copied:]
}

func (t *token) namesSecret() bool {
	return (t.kind == tokenString || t.kind == tokenQuoted) && !strings.Contains(t.text, " ") && redact.Sensitive(t.text)
}

// discreet keeps a syntax error from quoting a token that may be a credential, or a piece of a badly quoted one.
func discreet(err *Error, text string) *Error {
	l := newLexer(text)
	t, inValue := l.next(), false
	isSet := strings.EqualFold(t.text, "SET")
	for ; t.kind != tokenEnd && t.pos != err.Pos; t = l.next() {
		inValue = t.namesSecret() || isSet && (inValue || redact.Sensitive(t.text)) || inValue && t.text != "," && t.text != ")"
	}
	if t.kind == tokenEnd || t.kind == tokenUnclosed || !inValue && redact.URLs(t.text) == t.text {
		return err
	}
	if err.expected != "" {
		return Errorf(err.Pos, "expected %s, found what may be a secret", err.expected)
	}
	return Errorf(err.Pos, "cannot read what may be a secret; write a value as one string in single quotes")
}
