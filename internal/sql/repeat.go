package sql

import (
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/sql/syntax"
)

// Repeatable is an INSERT whose runs can be joined. First followed by n times More does the work of n+1 runs
// in one job, and takes their parameters one after another.
type Repeatable struct{ First, More string }

// RepeatedValues reports false unless the statement is an INSERT INTO ... VALUES that can be joined.
func RepeatedValues(text string) (Repeatable, bool) {
	pieces, tail := syntax.Split(text)
	if len(pieces) == 0 {
		pieces = append(pieces, tail)
	}
	text = pieces[0].Text
	values := insertedValues(text)
	if values == nil {
		return Repeatable{}, false
	}
	rest := text
	for range values.Line - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	for range values.Column - 1 {
		_, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
	}
	const keyword = "VALUES"
	if len(rest) < len(keyword) || !strings.EqualFold(rest[:len(keyword)], keyword) {
		return Repeatable{}, false
	}
	// The line break ends a comment.
	again := "\n," + rest[len(keyword):]
	if twice := insertedValues(text + again); twice == nil || len(twice.Rows) != 2*len(values.Rows) {
		return Repeatable{}, false
	}
	return Repeatable{First: text, More: again}, true
}

// insertedValues returns the VALUES of an INSERT INTO, if they have all its parameters and no subquery, which might read the table.
func insertedValues(text string) *syntax.Values {
	statement, err := syntax.Parse(text)
	insert, ok := statement.(*syntax.Insert)
	if err != nil || !ok || insert.Overwrite {
		return nil
	}
	values, ok := insert.Query.Body.(*syntax.Values)
	if !ok || syntax.CountParams(values) != syntax.CountParams(insert) {
		return nil
	}
	syntax.Walk(values, func(n syntax.Node) bool {
		_, subquery := n.(*syntax.Query)
		ok = ok && !subquery
		return ok
	})
	if !ok {
		return nil
	}
	return values
}
