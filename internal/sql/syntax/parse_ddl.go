package syntax

// create returns nil after an error.
func (p *parser) create() Statement {
	pos := p.advance()
	orReplace := p.accept("OR")
	if orReplace {
		p.expect("REPLACE")
	}
	temporary, system := p.acceptTemporary(), p.acceptSystem()
	kind := p.objectKind(pos, "CREATE", temporary)
	if orReplace && kind != ViewObject {
		p.failf(pos, "CREATE OR REPLACE %s is not supported", kind)
	}
	ifNotExists := p.acceptPair("IF", "NOT")
	if ifNotExists {
		p.expect("EXISTS")
	}
	if orReplace && ifNotExists {
		p.failf(pos, "OR REPLACE and IF NOT EXISTS cannot be used together")
	}
	name := p.name("a name")
	switch kind {
	case TableObject:
		return p.createTable(&CreateTable{Pos: pos, Temporary: temporary, IfNotExists: ifNotExists, Name: name})
	case ViewObject:
		return p.createView(&CreateView{Pos: pos, OrReplace: orReplace, Temporary: temporary, IfNotExists: ifNotExists, Name: name})
	case FunctionObject:
		return p.createFunction(&CreateFunction{Pos: pos, Temporary: temporary, System: system, IfNotExists: ifNotExists, Name: name})
	case DatabaseObject:
		return &CreateDatabase{Pos: pos, IfNotExists: ifNotExists, Name: name, Comment: p.comment(), Options: p.options()}
	}
	return nil
}

func (p *parser) drop() *Drop {
	drop := &Drop{Pos: p.advance(), Temporary: p.acceptTemporary(), System: p.acceptSystem()}
	drop.Kind = p.objectKind(drop.Pos, "DROP", drop.Temporary)
	drop.IfExists = p.acceptPair("IF", "EXISTS")
	drop.Name = p.name("a name")
	drop.Cascade = !p.accept("RESTRICT") && p.accept("CASCADE")
	return drop
}

func (p *parser) acceptTemporary() bool { return p.accept("TEMPORARY") || p.accept("TEMP") }

// objectKind reads what the statement at pos, which starts with verb, applies to.
func (p *parser) objectKind(pos Pos, verb string, temporary bool) ObjectKind {
	switch key := p.tok.key; key {
	case "TABLE", "VIEW", "FUNCTION":
		p.advance()
		return ObjectKind(key)
	case "DATABASE", "SCHEMA":
		if temporary {
			p.failf(pos, "a database cannot be TEMPORARY")
		}
		p.advance()
		return DatabaseObject
	case "CATALOG", "INDEX", "MODEL", "SEQUENCE", "TYPE", "MACRO", "PROCEDURE", "TRIGGER", "USER", "ROLE":
		p.failf(pos, "%s %s is not supported", verb, key)
	case "SYSTEM", "MATERIALIZED", "EXTERNAL", "UNIQUE":
		p.failf(pos, "%s %s %s is not supported", verb, key, shorten(p.peek(1).key))
	default:
		p.expectedOneOf("TABLE, VIEW, FUNCTION or DATABASE", "TABLE", "VIEW", "FUNCTION", "DATABASE", "TEMPORARY")
	}
	return ""
}

func (p *parser) createView(view *CreateView) *CreateView {
	if p.is("(") {
		view.Columns = p.columnNames()
	}
	view.Comment = p.comment()
	p.expect("AS")
	start := p.tok.offset
	if view.Query = p.query(); p.err == nil {
		view.Text = p.lexer.text[start:p.lastEnd]
	}
	if p.params > 0 {
		p.failf(view.Query.Pos, "a view cannot have ? parameters")
	}
	return view
}

func (p *parser) createTable(table *CreateTable) *CreateTable {
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			p.tableElement(table)
		}
		p.closeList(")")
	}
	table.Comment = p.comment()
	if p.is("DISTRIBUTED") {
		p.unsupported("DISTRIBUTED")
	}
	if p.accept("PARTITIONED") {
		p.expect("BY")
		table.PartitionedBy = p.columnNames()
	}
	table.Options = p.options()
	if p.is("LIKE") {
		p.unsupported("CREATE TABLE LIKE")
	}
	if p.accept("AS") {
		table.As = p.query()
	}
	return table
}

// tableElement reads a column or a constraint.
func (p *parser) tableElement(table *CreateTable) {
	named := p.acceptConstraintName()
	switch {
	case p.isPair("WATERMARK", "FOR"):
		p.unsupported("WATERMARK")
	case p.isPair("UNIQUE", "("), p.isPair("CHECK", "("), p.isPair("FOREIGN", "KEY"):
		p.unsupported("a " + p.tok.key + " constraint")
	case named || p.isPair("PRIMARY", "KEY"):
		p.primaryKey(table, p.columnNames)
	default:
		table.Columns = append(table.Columns, p.columnDef(table))
	}
}

func (p *parser) acceptConstraintName() bool {
	if !p.accept("CONSTRAINT") {
		return false
	}
	p.ident("a name for the constraint")
	return true
}

func (p *parser) primaryKey(table *CreateTable, columns func() []Ident) {
	if table.PrimaryKey != nil {
		p.failf(p.tok.pos, "the table already has a primary key")
	}
	p.expect("PRIMARY", "KEY")
	table.PrimaryKey = columns()
	p.acceptPair("NOT", "ENFORCED")
}

func (p *parser) columnDef(table *CreateTable) ColumnDef {
	column := ColumnDef{Name: p.ident("a column name")}
	if p.is("AS") {
		p.unsupported("a computed column")
	}
	column.Type = p.typeName(true)
	for {
		switch {
		case p.acceptConstraintName(), p.is("PRIMARY"):
			p.primaryKey(table, func() []Ident { return []Ident{column.Name} })
		case p.acceptPair("NOT", "NULL"):
			column.Type.NotNull = true
		case p.is("COMMENT"):
			column.Comment = p.comment()
		case p.is("METADATA"), p.is("DEFAULT"), p.is("UNIQUE"), p.is("CHECK"), p.is("REFERENCES"):
			p.unsupported(p.tok.key + " on a column")
		default:
			return column
		}
	}
}

// comment reads an optional COMMENT clause.
func (p *parser) comment() string {
	if !p.accept("COMMENT") {
		return ""
	}
	return p.stringValue("a comment in single quotes")
}

// options reads an optional WITH clause. As in Flink, the last value of a repeated key wins.
func (p *parser) options() []Option {
	if !p.accept("WITH") || p.acceptPair("(", ")") {
		return nil
	}
	var options []Option
	places := map[string]int{}
	for _, option := range parenthesised(p, p.option) {
		if i, repeated := places[option.Key]; repeated {
			options[i] = option
			continue
		}
		places[option.Key] = len(options)
		options = append(options, option)
	}
	return options
}

func (p *parser) option() Option {
	option := Option{Pos: p.tok.pos}
	option.Key = p.stringValue("an option's key in single quotes")
	p.expect("=")
	option.Value = p.stringValue("a value in single quotes")
	return option
}
