package syntax

import "strconv"

// typeName reads a type. With nullability it also takes NULL or NOT NULL after it, which is wrong
// where those words could belong to the surrounding expression.
func (p *parser) typeName(nullability bool) *TypeName {
	p.enter()
	defer p.leave()
	t := p.baseType()
	for links := 0; ; {
		if nullability && !p.accept("NULL") {
			t.NotNull = p.acceptPair("NOT", "NULL")
		}
		outer := "ARRAY"
		switch {
		case p.accept("ARRAY"), p.acceptPair("[", "]"):
		case p.accept("MULTISET"):
			outer = "MULTISET"
		default:
			return t
		}
		p.chain(&links, t.Pos)
		t = &TypeName{Pos: t.Pos, Name: outer, Elems: []*TypeName{t}}
	}
}

func (p *parser) baseType() *TypeName {
	t := &TypeName{Pos: p.tok.pos, Name: p.tok.key}
	if p.tok.kind != tokenWord || isReserved(t.Name) {
		p.expected("a type")
		return t
	}
	p.advance()
	switch t.Name {
	case "ARRAY", "MULTISET", "MAP", "ROW":
		p.typeMembers(t)
		return t
	case "INTERVAL":
		if unitNamed(p.tok.key).hasLength() {
			p.intervalQualifier()
		}
		return t
	case "DOUBLE":
		p.accept("PRECISION")
	case "CHAR", "CHARACTER":
		if p.accept("VARYING") {
			t.Name = "VARCHAR"
		}
	case "BINARY":
		if p.accept("VARYING") {
			t.Name = "VARBINARY"
		}
	}
	if p.is("(") {
		t.Args = parenthesised(p, p.typeArgument)
	}
	if t.Name == "TIME" || t.Name == "TIMESTAMP" {
		t.Name += p.zoneSuffix()
	}
	return t
}

// typeMembers reads what is between the angle brackets, or parentheses, of a nested type.
func (p *parser) typeMembers(t *TypeName) {
	closer := ")"
	if !p.accept("(") {
		p.expect("<")
		closer = ">"
	}
	if t.Name == "ROW" {
		t.Fields = list(p, p.fieldType)
		p.closeList(closer)
		return
	}
	t.Elems = []*TypeName{p.typeName(true)}
	if t.Name == "MAP" {
		p.expect(",")
		t.Elems = append(t.Elems, p.typeName(true))
	}
	p.expect(closer)
}

func (p *parser) fieldType() FieldType {
	field := FieldType{Name: p.label("a field name"), Type: p.typeName(true)}
	if p.tok.kind == tokenString {
		p.stringValue("a description")
	}
	return field
}

func (p *parser) typeArgument() int {
	n, err := strconv.ParseInt(p.tok.text, 10, 32)
	if err != nil {
		p.expected("an integer from 0 to 2147483647")
	}
	p.advance()
	return int(n)
}

// zoneSuffix reads an optional time zone clause, and returns what it adds to a type's name.
func (p *parser) zoneSuffix() string {
	switch {
	case p.accept("WITHOUT"):
		p.expect("TIME", "ZONE")
	case p.acceptPair("WITH", "LOCAL"):
		p.expect("TIME", "ZONE")
		return "_LTZ"
	case p.acceptPair("WITH", "TIME"):
		p.expect("ZONE")
		return "_TZ"
	}
	return ""
}
