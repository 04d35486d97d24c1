package syntax

// isReserved reports whether a word, in capitals, needs quotes to be a name. Even these words
// are names after a dot, and after AS in a select list.
func isReserved(word string) bool {
	switch word {
	case "ALL", "AND", "AS", "BETWEEN", "CASE", "DISTINCT", "ELSE", "EXCEPT", "FALSE", "FROM", "GROUP", "HAVING",
		"IN", "INTERSECT", "IS", "JOIN", "LIKE", "NOT", "NULL", "ON", "OR", "ORDER", "SELECT", "THEN", "TRUE",
		"UNION", "USING", "WHEN", "WHERE", "WITH":
		return true
	}
	return false
}

// atClause reports whether the current word starts a clause that can follow a select list.
func (p *parser) atClause() bool {
	switch p.tok.key {
	case "FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "INTO", "FOR":
		return true
	}
	return p.atQueryTail()
}

// atBareAlias reports whether the current token can be an alias with no AS before it.
func (p *parser) atBareAlias() bool { return p.atName() && !p.atClause() && !p.atJoin() }
