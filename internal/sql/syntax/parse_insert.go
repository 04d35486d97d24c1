package syntax

// Insert is INSERT INTO or INSERT OVERWRITE.
type Insert struct {
	Pos
	Overwrite bool
	Table     Name
	Hints     []Hint
	Partition []PartitionValue
	Columns   []Ident // nil for all those that Partition gives no value
	Query     *Query
}

func (*Insert) statement() {}

// PartitionValue is an element of PARTITION (...).
type PartitionValue struct {
	Column Ident
	Value  Expr // nil if the query yields the column
}

func (p *parser) insert() *Insert {
	insert := &Insert{Pos: p.advance(), Overwrite: p.accept("OVERWRITE")}
	if !p.accept("INTO") && !insert.Overwrite {
		p.expectedOneOf("INTO or OVERWRITE", "INTO", "OVERWRITE")
	}
	p.accept("TABLE")
	insert.Table, insert.Hints = p.name("a table"), p.hints()
	// Dialects differ on which of the two lists comes first.
	insert.Columns = p.insertColumns()
	if p.accept("PARTITION") {
		insert.Partition = parenthesised(p, p.partitionValue)
	}
	if insert.Columns == nil {
		insert.Columns = p.insertColumns()
	}
	insert.Query = p.query()
	return insert
}

func (p *parser) insertColumns() []Ident {
	if !p.is("(") || startsQuery(p.peek(1).key) || p.peek(1).key == "(" {
		return nil
	}
	return p.columnNames()
}

func (p *parser) partitionValue() PartitionValue {
	value := PartitionValue{Column: p.ident("a partition column")}
	if p.accept("=") {
		value.Value = p.expr()
	}
	return value
}
