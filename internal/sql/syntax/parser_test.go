package syntax

import (
	"strings"
	"testing"
)

var errorExamples = []example{
	{"", "line 1, column 1: expected a statement, found the end of the statement"},
	{"SELEC 1", `line 1, column 1: expected a statement, found "SELEC"; did you mean SELECT?`},
	{"SELECT a,\n'é😀', FROM t", `line 2, column 7: expected an expression, found "FROM"`},
	{"SELECT * FORM t", `line 1, column 10: expected the end of the statement, found "FORM"`},
	{"SELECT 1; SELECT 2", `line 1, column 11: expected one statement only, found "SELECT"`},
	{"SELECT f(a b)", `line 1, column 12: expected "," or ")", found "b"`},
	{"SELECT 'a' 'b'", `line 1, column 12: expected the end of the statement, found the string 'b'`},
	{"SELECT 'a", "line 1, column 8: this string has no closing '"},
	{"SELECT `a", "line 1, column 8: this name has no closing `"},
	{"SELECT 1 /* a", "line 1, column 10: this comment has no closing */"},
	{`SELECT ""`, "line 1, column 8: a quoted name cannot be empty; strings take single quotes"},
	{"SELECT 0x1F", `line 1, column 8: malformed number "0x1F"`},
	{"SELECT 1e", `line 1, column 8: malformed number "1e"`},
	{"SELECT a\x00", `line 1, column 9: unexpected character "\x00"`},
	{"SELECT\n'\uFFFD\xff'", "line 2, column 3: the statement is not valid UTF-8"},
	{"SELECT x'abc'", "line 1, column 8: x'abc' must hold pairs of hexadecimal digits"},
	{`SELECT U&'\D83D'`, `line 1, column 8: the string U&'\D83D' has an invalid escape`},
	{`SELECT E'\xff'`, `line 1, column 8: the string E'\xff' has an invalid escape`},
	{"SELECT 1 a " + strings.Repeat("b", 99), `line 1, column 12: expected the end of the statement, found "` + strings.Repeat("b", 40) + `..."`},
	{"SELECT a IN ()", `line 1, column 14: expected an expression, found ")"`},
	{"SELECT a NOT b", `line 1, column 14: expected BETWEEN, IN, LIKE, ILIKE or SIMILAR TO, found "b"`},
	{"SELECT CASE a END", `line 1, column 15: expected WHEN, found "END"`},
	{"SELECT MAP[1]", "line 1, column 8: MAP[...] needs a value after each key"},
	{"SELECT a::CHAR(9999999999)", `line 1, column 16: expected an integer from 0 to 2147483647, found "9999999999"`},
	{"SELECT EXTRACT(age FROM a)", `line 1, column 16: expected a unit of time such as DAY, found "age"`},
	{"SELECT INTERVAL 'x' DAY", "line 1, column 17: bad interval 'x': expected a number"},
	{"SELECT INTERVAL '1e9' DAY", "line 1, column 17: bad interval '1e9': expected a number"},
	{"SELECT INTERVAL '1.5' MONTH", "line 1, column 17: bad interval '1.5': it is not a whole number of months"},
	{"SELECT INTERVAL '999999999' DAY", "line 1, column 17: bad interval '999999999': it is out of range"},
	{"SELECT INTERVAL '1 24' DAY TO HOUR", "line 1, column 17: bad interval '1 24': expected DAY TO HOUR, such as '1 12'"},
	{"SELECT INTERVAL '1' MONTH TO DAY", "line 1, column 21: an interval cannot run from MONTH to DAY"},
	{"SELECT INTERVAL '1' DAY TO x", `line 1, column 28: expected a unit of time such as DAY, found "x"`},
	{"SELECT INTERVAL '1'", "line 1, column 17: bad interval '1': expected numbers with units, such as '1 day 2 hours', or a unit after the string"},
	{"SELECT f() OVER (ROWS 1 FOLLOWING)", "line 1, column 23: this frame ends before it starts"},
	{"VALUES (1, 2), (3)", "line 1, column 16: the rows of VALUES differ in length: this one has 1, and the first has 2"},
	{"SELECT * FROM a JOIN b", "line 1, column 23: expected ON or USING, found the end of the statement"},
	{"SELECT * FROM a OUTER JOIN b ON c", `line 1, column 17: expected LEFT, RIGHT or FULL before OUTER, found "OUTER"`},
	{"SELECT 1 /*+ A */", "line 1, column 10: expected the end of the statement, found a hint, which belongs after SELECT or a table's name"},
	{"SELECT 1 LIMIT 1 LIMIT 2", `line 1, column 18: expected the end of the statement, found "LIMIT"`},
	{"CREATE TABEL t", `line 1, column 8: expected TABLE, VIEW, FUNCTION or DATABASE, found "TABEL"; did you mean TABLE?`},
	{"CREATE TABLE t (a INT PRIMARY KEY, PRIMARY KEY (a))", "line 1, column 36: the table already has a primary key"},
	{"CREATE VIEW v AS SELECT ?", "line 1, column 18: a view cannot have ? parameters"},
	{"SHOW COLUMNS", "line 1, column 13: expected FROM, found the end of the statement"},
	{"SET a =", "line 1, column 8: expected a value, found the end of the statement"},
	{"RESET ''", "line 1, column 7: a configuration key cannot be empty"},

	{" delete FROM t", "line 1, column 2: DELETE is not supported"},
	{"EXPLAIN DELETE FROM t", "line 1, column 9: DELETE is not supported"},
	{"CREATE TEMPORARY FUNCTION f AS 'f'", "line 1, column 35: expected USING JAR and the name of a bundle, found the end of the statement"},
	{"CREATE OR REPLACE TABLE t", "line 1, column 1: CREATE OR REPLACE TABLE is not supported"},
	{"CREATE TABLE t (a AS 1)", "line 1, column 19: a computed column is not supported"},
	{"CREATE TABLE t (a DATE, WATERMARK FOR a AS a)", "line 1, column 25: WATERMARK is not supported"},
	{"SELECT * FROM t MATCH_RECOGNIZE (x)", "line 1, column 17: MATCH_RECOGNIZE is not supported"},
	{"SELECT * FROM a ASOF JOIN b ON c", "line 1, column 17: ASOF JOIN is not supported"},
	{"SELECT * FROM a RIGHT SEMI JOIN b ON c", "line 1, column 23: RIGHT SEMI JOIN is not supported"},
	{"SELECT * FROM TABLE(TUMBLE(TABLE t))", "line 1, column 28: a TABLE argument is not supported"},
	{"SELECT DISTINCT ON (a) b", "line 1, column 8: DISTINCT ON is not supported"},
	{"SELECT JSON_QUERY(a, '$' WITH WRAPPER)", "line 1, column 26: WITH in JSON_QUERY is not supported"},
	{"SELECT 1 FETCH FIRST ROW WITH TIES", "line 1, column 26: WITH TIES is not supported"},
}

func TestErrors(t *testing.T) {
	for _, e := range errorExamples {
		if statement, err := Parse(e.sql); statement != nil || err == nil || err.Error() != e.want {
			t.Errorf("%s\n got %v\nwant %s", e.sql, err, e.want)
		}
	}
}

// shape is a statement that grows by repeating what comes before and after its core.
type shape struct{ start, before, core, after string }

func (s shape) repeat(n int) string {
	return s.start + strings.Repeat(s.before, n) + s.core + strings.Repeat(s.after, n)
}

func TestDepthIsBounded(t *testing.T) {
	for _, s := range []shape{
		{"SELECT ", "(", "1", ")"},
		{"SELECT ", "NOT ", "a", ""},
		{"SELECT ", "- ", "a", ""},
		{"SELECT ", "", "a", "+1"},
		{"SELECT ", "1+(", "a", ")"},
		{"SELECT ", "", "a", " IS NULL"},
		{"SELECT ", "", "a", "[1]"},
		{"SELECT ", "", "a", ".a"},
		{"SELECT ", "a.", "*", ""},
		{"SELECT ", "f(", "a", ")"},
		{"SELECT ", "f() OVER (ORDER BY ", "a", ")"},
		{"SELECT ", "INTERVAL (", "a", ") DAY"},
		{"SELECT ", "CASE WHEN a THEN b ELSE ", "c", " END"},
		{"SELECT ", "a AND (b OR ", "c", ")"},
		{"SELECT ", "(SELECT ", "1", ")"},
		{"SELECT a::", "ARRAY<", "INT", ">"},
		{"SELECT a::", "", "INT", "[]"},
		{"SELECT 1 GROUP BY ", "GROUPING SETS (", "a", ")"},
		{"SELECT * FROM ", "(", "t", ")"},
		{"SELECT * FROM ", "(SELECT * FROM ", "t", ")"},
		{"SELECT * FROM ", "", "t", ",t"},
		{"SELECT * FROM ", "", "t", " JOIN t ON a"},
		{"SELECT * FROM ", "t JOIN ", "t", " ON a"},
		{"", "(", "SELECT 1", ")"},
		{"", "", "SELECT 1", " EXCEPT SELECT 1"},
		{"", "", "SELECT 1", " UNION SELECT 1 UNION ALL SELECT 1"},
		{"", "WITH a AS (", "SELECT 1", ") SELECT 1"},
	} {
		if _, err := Parse(s.repeat(MaxDepth / 4)); err != nil {
			t.Errorf("%s: %v", s.repeat(2), err)
		}
		if _, err := Parse(s.repeat(50_000)); err == nil || !strings.Contains(err.Error(), "nested more than 1000 levels") {
			t.Errorf("%s: got %v, want a refusal", s.repeat(2), err)
		}
	}
}

func TestDepthIsThatOfTheTree(t *testing.T) {
	const aboveAndBelow = 3 // the Query, the Select and the innermost operand
	for _, s := range []shape{{"SELECT ", "", "a", "+1"}, {"SELECT ", "1+(", "a", ")"}, {"SELECT * FROM ", "t JOIN (", "t", ") ON a"}} {
		if _, err := Parse(s.repeat(MaxDepth - aboveAndBelow)); err != nil {
			t.Errorf("%s at the limit: %v", s.repeat(2), err)
		}
		if _, err := Parse(s.repeat(MaxDepth - aboveAndBelow + 1)); err == nil {
			t.Errorf("%s is accepted past the limit", s.repeat(2))
		}
	}
	// Each chain is short, and so is the nesting, but the tree is deep.
	if _, err := Parse(shape{"SELECT ", "(", "a", strings.Repeat("+1", 50) + ")"}.repeat(50)); err == nil {
		t.Error("nested chains are accepted past the limit")
	}
}

func TestWideStatementsAreShallow(t *testing.T) {
	const n = 100_000
	for _, c := range []struct {
		sql   string
		width func(Statement) int
	}{
		{"SELECT a IN (1" + strings.Repeat(",1", n-1) + ")", func(s Statement) int { return len(firstExpression(s).(*InList).List) }},
		{"SELECT a=1" + strings.Repeat(" OR a=1", n-1), func(s Statement) int { return len(firstExpression(s).(*Logical).Terms) }},
		{"SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", n-1), func(s Statement) int { return len(s.(*Query).Body.(*SetOp).Inputs) }},
	} {
		if statement, err := Parse(c.sql); err != nil {
			t.Errorf("%.30s: %v", c.sql, err)
		} else if got := c.width(statement); got != n {
			t.Errorf("%.30s: %d items, want %d", c.sql, got, n)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	largest := "SELECT 1" + strings.Repeat(" ", MaxStatementBytes-len("SELECT 1"))
	if _, err := Parse(largest); err != nil {
		t.Error(err)
	}
	for _, e := range []example{
		{largest + " ", "line 1, column 1: the statement has 16777217 bytes, and the limit is 16 MiB"},
		{"SELECT 1" + strings.Repeat(";", MaxTokens-1), "line 1, column 2000007: the statement has more than 2000000 tokens"},
	} {
		if _, err := Parse(e.sql); err == nil || err.Error() != e.want {
			t.Errorf("got %v, want %s", err, e.want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := Parse("SELECT k, count(*), max(v) FROM small WHERE v > 989000 GROUP BY k ORDER BY k LIMIT 10"); err != nil {
			b.Fatal(err)
		}
	}
}
