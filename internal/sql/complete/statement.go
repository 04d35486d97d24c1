package complete

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/sql/syntax"
)

// statement is the tokens of the statement that has the cursor. It is unfinished, so it is scanned and not parsed.
type statement []syntax.Lexeme

// statementAt returns the statement around a place in a script.
func statementAt(script string, place int) statement {
	var s statement
	for _, l := range syntax.Lexemes(script) {
		switch {
		case l.Text != ";":
			s = append(s, l)
		case l.Offset >= place:
			return s
		default:
			s = nil
		}
	}
	return s
}

// word returns a token in capitals, and "" for an index out of range.
func (s statement) word(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return strings.ToUpper(s[i].Text)
}

func (s statement) isName(i int) bool { return 0 <= i && i < len(s) && s[i].Name }

// name returns a token without its quotes.
func (s statement) name(i int) string {
	text := s[i].Text
	if quote := text[:1]; quote == "`" || quote == `"` {
		return strings.ReplaceAll(strings.TrimSuffix(text[1:], quote), quote+quote, quote)
	}
	return text
}

// wantsTable reports whether the token at an index is where a table is named.
func (s statement) wantsTable(i int) bool {
	switch s.word(i - 1) {
	case "FROM":
		// Not in EXTRACT(YEAR FROM d) or IS DISTINCT FROM.
		return s.word(i-2) != "DISTINCT" && !slices.Contains([]string{"EXTRACT", "SUBSTRING", "TRIM", "OVERLAY"}, s.word(s.opening(i)-1))
	case "JOIN", "INTO", "TABLE", "VIEW", "DESCRIBE", "OVERWRITE", "PARTITIONS":
		return true
	case "DESC":
		return i == 1
	case "EXISTS":
		return s.word(i-2) == "IF"
	case ",":
		return s.clause(i) == "FROM"
	}
	return false
}

// back returns the index of the nearest token before i that matches or opens i's parentheses, skipping closed ones, or -1.
func (s statement) back(i int, matches func(word string) bool) int {
	depth := 0
	for i--; i >= 0; i-- {
		switch word := s.word(i); {
		case word == ")":
			depth++
		case word == "(" && depth > 0:
			depth--
		case depth == 0 && (word == "(" || matches(word)):
			return i
		}
	}
	return -1
}

func (s statement) opening(i int) int { return s.back(i, func(string) bool { return false }) }

func (s statement) clause(i int) string {
	return s.word(s.back(i, func(word string) bool {
		return slices.Contains([]string{"SELECT", "FROM", "WHERE", "BY", "HAVING", "WINDOW", "QUALIFY", "VALUES", "WITH"}, word)
	}))
}

// source is a table or a file that a statement names.
type source struct {
	database, table, alias string
	// path is a file's string, with its quotes.
	path string
}

func (s statement) sources() []source {
	var all []source
	for i := range s {
		if s[i].Unclosed || !s[i].Name && s[i].Text[0] != '\'' || !s.wantsTable(i) {
			continue
		}
		var found source
		if s[i].Name {
			for found.table = s.name(i); s.word(i+1) == "." && s.isName(i+2); i += 2 {
				found.database, found.table = found.table, s.name(i+2)
			}
		} else {
			found.path = s[i].Text
		}
		if i++; s.word(i) == "AS" {
			i++
		}
		if found.alias = found.table; s.isName(i) && !isStructural(s.word(i)) {
			found.alias = s.name(i)
		}
		all = append(all, found)
	}
	return all
}
