// Package complete suggests how the word at the cursor of an unfinished statement may end.
package complete

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Complete returns what may replace the text from start to the cursor, best first. It does not wait long for the cluster,
// and its note then says why names are missing.
func (c *Completer) Complete(text string, cursor int) (start int, candidates []string, note string) {
	c.deadline, c.note = time.Now().Add(patience), ""
	// The letter makes a token of the word at the cursor even if that is still empty, unless it is in a comment.
	upTo := statementAt(text[:cursor]+"x", cursor)
	at := len(upTo) - 1
	if at < 0 || upTo[at].Offset+len(upTo[at].Text) <= cursor {
		return cursor, nil, ""
	}
	start = upTo[at].Offset
	m := matches{typed: text[start:cursor]}
	switch first := upTo.word(0); {
	case at > 0 && (first == "SET" || first == "RESET") && !strings.ContainsAny(text[upTo[1].Offset:cursor], " ="):
		start = upTo[1].Offset
		m.typed = text[start:cursor]
		m.addKeys()
	case upTo[at].Name || upTo[at].Unclosed && strings.ContainsAny(m.typed[:1], "`\""):
		whole := text[:cursor] + "x" + text[cursor:]
		if upTo[at].Unclosed {
			whole = text[:start] + "x" + strings.TrimPrefix(text[cursor:], m.typed[:1])
		}
		c.addWords(&m, statementAt(whole, start), at)
	}
	// A closing quote that is there already is not doubled.
	if upTo[at].Unclosed && strings.HasPrefix(text[cursor:], m.typed[:1]) {
		for i := range m.found {
			m.found[i] = strings.TrimSuffix(m.found[i], m.typed[:1])
		}
	}
	return start, m.found, c.note
}

func (c *Completer) addWords(m *matches, s statement, at int) {
	switch {
	case at == 0:
		m.addKeywords(strings.Fields(openers))
	case at == 1 && following[s.word(0)] != "":
		m.addKeywords(strings.Fields(following[s.word(0)]))
	case s.word(at-1) == "." && s.isName(at-2):
		qualifier := s.name(at - 2)
		if !s.wantsTable(at - 2) {
			for _, from := range s.sources() {
				if strings.EqualFold(from.alias, qualifier) {
					m.addNames(c.columns(from))
				}
			}
			if len(m.found) == 0 {
				m.addNames(c.columns(source{table: qualifier}))
			}
		}
		m.addNames(c.tables(qualifier))
	case s.word(at-1) == "USE" || s.word(at-1) == "DATABASE":
		m.addNames(c.first(databasesQuery))
	case s.wantsTable(at):
		m.addNames(c.tables(""))
		if m.typed != "" || len(m.found) == 0 {
			m.addNames(append(c.first(databasesQuery), informationSchema))
		}
	default:
		c.addExpression(m, s, at)
	}
}

// addExpression offers the columns of other tables only if the statement names none, or nothing else matches.
func (c *Completer) addExpression(m *matches, s statement, at int) {
	c.start(functionsQuery)
	sources := s.sources()
	for _, from := range sources {
		m.addNames(c.columns(from))
	}
	for _, from := range sources {
		if from.alias != "" && from.alias != s.name(at) {
			m.addNames([]string{from.alias})
		}
	}
	if m.typed == "" && len(m.found) > 0 {
		return
	}
	m.addKeywords(strings.Fields(structural + " " + others))
	m.addKeywords(slices.DeleteFunc(c.first(functionsQuery), func(name string) bool { return !isWord(name) }))
	if len(sources) == 0 || len(m.found) == 0 {
		for _, row := range c.rows(columnsQuery) {
			m.addNames(row[2:])
		}
	}
}

const informationSchema = "information_schema"

func (c *Completer) current() string { return strings.Join(c.first(currentQuery), "") }

// tables lists a database, or the current one.
func (c *Completer) tables(database string) []string {
	// It does not describe itself.
	if strings.EqualFold(database, informationSchema) {
		return c.first("SHOW TABLES FROM " + informationSchema)
	}
	c.start(tablesQuery)
	database = cmp.Or(database, c.current())
	var names []string
	for _, row := range c.rows(tablesQuery) {
		if strings.EqualFold(row[0], database) {
			names = append(names, row[1])
		}
	}
	return names
}

func (c *Completer) columns(from source) []string {
	if from.path != "" {
		return c.first("DESCRIBE " + from.path)
	}
	if strings.EqualFold(from.database, informationSchema) {
		return c.first("DESCRIBE " + informationSchema + "." + quote(from.table, "`"))
	}
	c.start(columnsQuery)
	database := cmp.Or(from.database, c.current())
	var names []string
	for _, row := range c.rows(columnsQuery) {
		if strings.EqualFold(row[0], database) && strings.EqualFold(row[1], from.table) {
			names = append(names, row[2])
		}
	}
	return names
}

// matches collects the candidates that start with what was typed, in any case.
type matches struct {
	typed string
	found []string
	seen  map[string]bool
}

func (m *matches) add(candidate, typed, spelled string) {
	if m.seen[spelled] || !strings.HasPrefix(strings.ToLower(candidate), strings.ToLower(typed)) {
		return
	}
	if m.seen == nil {
		m.seen = map[string]bool{}
	}
	m.found, m.seen[spelled] = append(m.found, spelled), true
}

// addKeywords follows the case of what was typed.
func (m *matches) addKeywords(words []string) {
	spell := strings.ToUpper
	if strings.ContainsFunc(m.typed, unicode.IsLower) {
		spell = strings.ToLower
	}
	for _, word := range words {
		m.add(word, m.typed, spell(word))
	}
}

func (m *matches) addNames(names []string) {
	for _, name := range names {
		switch {
		case strings.HasPrefix(m.typed, "`") || strings.HasPrefix(m.typed, `"`):
			m.add(name, m.typed[1:], quote(name, m.typed[:1]))
		case !strings.HasPrefix(strings.ToLower(name), strings.ToLower(m.typed)):
		case isWord(name) && !isStructural(strings.ToUpper(name)):
			m.add(name, m.typed, name)
		default:
			m.add(name, m.typed, quote(name, "`"))
		}
	}
}

// addKeys offers the keys that SET can change.
func (m *matches) addKeys() {
	for _, entry := range config.Default().Entries() {
		if entry.Scope != config.ScopeCluster && config.CheckSettable(entry.Name) == nil {
			m.add(entry.Name, strings.TrimPrefix(m.typed, "'"), quote(entry.Name, "'"))
		}
	}
}

func isWord(name string) bool {
	all := syntax.Lexemes(name)
	return len(all) == 1 && all[0].Name && all[0].Text == name && !strings.ContainsAny(name, "`\"")
}

func quote(name, mark string) string { return mark + strings.ReplaceAll(name, mark, mark+mark) + mark }
