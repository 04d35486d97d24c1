package syntax

import (
	"strings"

	"github.com/flottdb/flott/internal/base/suggest"
)

// statement returns nil after an error.
func (p *parser) statement() Statement {
	switch key := p.tok.key; key {
	case "SELECT", "WITH", "VALUES", "TABLE", "(":
		return p.query()
	case "CREATE":
		return p.create()
	case "DROP":
		return p.drop()
	case "USE":
		return &Use{Pos: p.advance(), Catalog: p.accept("CATALOG"), Name: p.name("a name")}
	case "SHOW":
		return p.show()
	case "DESCRIBE", "DESC":
		return p.describe()
	case "SET":
		return p.set()
	case "RESET":
		reset := &Reset{Pos: p.advance()}
		if !p.atStatementEnd() && !p.accept("ALL") {
			reset.Key = p.settingKey()
		}
		return reset
	case "EXPLAIN":
		return p.explain()
	case "INSERT":
		return p.insert()
	case "UPDATE", "DELETE", "MERGE", "UPSERT", "REPLACE", "TRUNCATE", "ALTER", "ANALYZE", "CALL", "COPY",
		"BEGIN", "START", "COMMIT", "ROLLBACK", "GRANT", "REVOKE", "PREPARE", "EXECUTE", "COMPILE", "LOAD", "UNLOAD",
		"ADD", "REMOVE", "STOP":
		p.unsupported(key)
	default:
		p.expectedOneOf("a statement", "SELECT", "WITH", "VALUES", "INSERT", "CREATE", "DROP", "USE", "SHOW", "DESCRIBE", "SET", "RESET", "EXPLAIN")
	}
	return nil
}

// expectedOneOf is expected with a suggestion among the given keywords.
func (p *parser) expectedOneOf(what string, keywords ...string) {
	nearest, ok := suggest.Nearest(p.tok.key, keywords)
	if p.expected(what); ok {
		p.err.Message += "; did you mean " + nearest + "?"
	}
}

func (p *parser) atStatementEnd() bool { return p.tok.kind == tokenEnd || p.is(";") }

func (p *parser) explain() *Explain {
	explain := &Explain{Pos: p.advance(), Analyze: p.accept("ANALYZE")}
	if !explain.Analyze && p.accept("PLAN") {
		p.expect("FOR")
	}
	switch p.tok.key {
	case "ESTIMATED_COST", "CHANGELOG_MODE", "JSON_EXECUTION_PLAN", "PLAN_ADVICE", "VERBOSE":
		p.unsupported("EXPLAIN " + p.tok.key)
	}
	switch {
	case !p.is("INSERT"):
		explain.Statement = p.query()
	case explain.Analyze:
		p.failf(p.tok.pos, "EXPLAIN ANALYZE would carry out the INSERT; run it, and use 'client profile'")
	default:
		explain.Statement = p.insert()
	}
	return explain
}

func (p *parser) describe() *Describe {
	describe := &Describe{Pos: p.advance()}
	switch p.tok.key {
	case "EXTENDED", "TABLE", "VIEW":
		if next := p.peek(1); next.kind == tokenWord || next.kind == tokenQuoted {
			p.advance()
		}
	case "CATALOG", "DATABASE", "FUNCTION", "JOB", "MODEL":
		if next := p.peek(1); next.kind != tokenEnd && next.kind != tokenSymbol {
			p.unsupported("DESCRIBE " + p.tok.key)
		}
	}
	switch pos := p.tok.pos; {
	case p.tok.kind == tokenString:
		file := &FileRef{Pos: pos, Path: p.stringValue("a path"), Hints: p.hints()}
		describe.Query = &Query{Pos: pos, Body: selectAll(pos, file)}
	case startsQuery(p.tok.key), p.is("("):
		describe.Query = p.query()
	default:
		describe.Name = p.name("a table or a query")
	}
	return describe
}

func (p *parser) show() *Show {
	show := &Show{Pos: p.advance(), Kind: p.showKind()}
	switch show.Kind {
	case ShowCurrentCatalog, ShowCurrentDatabase:
		return show
	case ShowCreateTable, ShowCreateView, ShowPartitions:
		show.Name = p.name("a name")
		return show
	default:
		if show.Kind != ShowCatalogs && (p.accept("FROM") || p.accept("IN")) {
			show.Name = p.name("a name")
		} else if show.Kind == ShowColumns {
			p.expected("FROM")
		}
	}
	if not := p.accept("NOT"); not || p.is("LIKE") || p.is("ILIKE") {
		show.Filter = &ShowFilter{Not: not, IgnoreCase: p.accept("ILIKE")}
		if !show.Filter.IgnoreCase {
			p.expect("LIKE")
		}
		show.Filter.Pattern = p.stringValue("a pattern in single quotes")
	}
	return show
}

func (p *parser) showKind() ShowKind {
	switch key := p.tok.key; key {
	case "CATALOGS", "DATABASES", "TABLES", "VIEWS", "COLUMNS", "FUNCTIONS", "PARTITIONS":
		p.advance()
		return ShowKind(key)
	case "SCHEMAS":
		p.advance()
		return ShowDatabases
	case "USER":
		p.expect("USER", "FUNCTIONS")
		return ShowUserFunctions
	case "CREATE":
		return p.eitherShowKind(ShowCreateTable, ShowCreateView)
	case "CURRENT":
		return p.eitherShowKind(ShowCurrentCatalog, ShowCurrentDatabase)
	case "JARS", "JOBS", "MODULES", "MODELS", "PROCEDURES":
		p.unsupported("SHOW " + key)
	default:
		words := []string{"CATALOGS", "DATABASES", "TABLES", "VIEWS", "COLUMNS", "FUNCTIONS", "CREATE", "CURRENT"}
		p.expectedOneOf("one of "+strings.Join(words, ", "), words...)
	}
	return ""
}

// eitherShowKind chooses between two kinds of two words each, whose shared first word is the current one.
func (p *parser) eitherShowKind(a, b ShowKind) ShowKind {
	p.advance()
	_, wordA, _ := strings.Cut(string(a), " ")
	_, wordB, _ := strings.Cut(string(b), " ")
	if p.accept(wordA) {
		return a
	}
	if !p.accept(wordB) {
		p.expected(wordA + " or " + wordB)
	}
	return b
}

func (p *parser) set() *Set {
	set := &Set{Pos: p.advance()}
	if p.atStatementEnd() {
		return set
	}
	set.Key = p.settingKey()
	if !p.accept("TO") {
		p.expect("=")
	}
	if p.tok.kind == tokenString {
		set.Value = p.stringValue("a value")
		return set
	}
	if p.tok.kind == tokenQuoted {
		set.Value = p.label("a value").Text
		return set
	}
	// An unquoted value, such as 256mb or Europe/Berlin, is the rest of the line as written.
	start, line := p.tok.offset, p.tok.pos.Line
	if p.atStatementEnd() || p.tok.kind == tokenUnclosed {
		p.expected("a value")
		return set
	}
	for !p.atStatementEnd() && p.tok.kind != tokenUnclosed && p.tok.pos.Line == line {
		p.advance()
	}
	set.Value = p.lexer.text[start:p.lastEnd]
	return set
}

// settingKey reads a key in quotes, or a run of words, dots and hyphens with no space in it.
func (p *parser) settingKey() string {
	const what = "a configuration key"
	start := p.tok
	switch start.kind {
	case tokenString:
		key := p.stringValue(what)
		if key == "" {
			p.failf(start.pos, "a configuration key cannot be empty")
		}
		return key
	case tokenWord:
		for p.advance(); p.tok.offset == p.lastEnd && (p.tok.kind == tokenWord || p.is(".") || p.is("-")); {
			p.advance()
		}
		return p.lexer.text[start.offset:p.lastEnd]
	default:
		return p.label(what).Text
	}
}
