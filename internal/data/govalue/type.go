package govalue

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
)

// maxTypeDepth is far above what a job graph may have, and keeps a garbled answer from overflowing the stack.
const maxTypeDepth = 10_000

// ParseType is the inverse of Type.String. The SQL parser is not: it has no NULL type, and one name for both intervals.
func ParseType(text string) (types.Type, error) {
	p := typeParser{rest: text}
	t := p.parse(0)
	if p.failed || p.rest != "" || t.Validate() != nil {
		return t, fmt.Errorf("the type %.200s is not known to this client", text)
	}
	return t, nil
}

type typeParser struct {
	rest   string
	failed bool
}

func (p *typeParser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *typeParser) expect(prefix string) { p.failed = !p.accept(prefix) || p.failed }

// until consumes the text before any of the delimiters.
func (p *typeParser) until(delimiters string) (text string) {
	end := strings.IndexAny(p.rest, delimiters)
	if end < 0 {
		end = len(p.rest)
	}
	text, p.rest = p.rest[:end], p.rest[end:]
	return text
}

func (p *typeParser) number(bits int) int64 {
	n, err := strconv.ParseInt(p.until(",)"), 10, bits)
	p.failed = p.failed || err != nil
	return n
}

func (p *typeParser) parse(depth int) (t types.Type) {
	switch name := p.until("(<,>"); name {
	case "CHAR", "VARCHAR":
		t = types.Type{Kind: types.String, Padded: name == "CHAR"}
	case "BINARY", "VARBINARY":
		t = types.Type{Kind: types.Bytes, Padded: name == "BINARY"}
	default:
		for t.Kind < types.Row && t.Kind.String() != name {
			t.Kind++
		}
		p.failed = p.failed || t.Kind.String() != name || depth > maxTypeDepth
	}
	if p.accept("(") {
		if t.Precision = int32(p.number(32)); p.accept(",") {
			t.Scale = int16(p.number(16))
		}
		p.expect(")")
	}
	if !t.Kind.IsNested() {
		return t
	}
	var fields []types.Field
	p.expect("<")
	for more := true; more && !p.failed; more = p.accept(", ") {
		var field types.Field
		if t.Kind == types.Row {
			field.Name = p.fieldName()
		}
		field.Type = p.parse(depth + 1)
		fields = append(fields, field)
	}
	p.expect(">")
	return types.Nested(t.Kind, fields...)
}

func (p *typeParser) fieldName() string {
	var parts []string
	for p.accept("`") {
		parts = append(parts, p.until("`"))
		p.expect("`")
	}
	p.expect(" ")
	return strings.Join(parts, "`")
}
