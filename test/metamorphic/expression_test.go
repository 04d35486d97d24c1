package metamorphic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator makes queries whose rows SQL fixes, whatever the plan:
//
//   - No expression can fail, since a plan may evaluate it on rows that another plan drops first.
//   - Whatever depends on an order is ordered until the only ties are equal rows.
//   - Floats are summed only as whole numbers, which add up exactly in any order.
//   - Nothing shows the sign of a zero, since either zero may stand for a group of both.
type generator struct {
	*rand.Rand
	tables []table
	// with holds the WITH queries that may be read.
	with  []query
	names int
}

type column struct {
	sql  string
	kind kind
}

// scope is what an expression may read.
type scope struct {
	columns []column
	// subqueries is how deep they may nest.
	subqueries int
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick(from ...string) string { return pick(g.Rand, from...) }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// kindIn returns a kind that the columns tend to have.
func (g *generator) kindIn(columns []column) kind {
	if g.oneIn(10) {
		return kind(g.IntN(int(kinds)))
	}
	return pick(g.Rand, columns...).kind
}

// comparableTo returns a kind that k can be compared with, which is mostly k.
func (g *generator) comparableTo(k kind) kind {
	for _, family := range [][]kind{{integer, decimal, float}, {date, timestamp, instant}} {
		if slices.Contains(family, k) && g.oneIn(4) {
			return pick(g.Rand, family...)
		}
	}
	return k
}

func (g *generator) literal(k kind) string {
	switch {
	case k == integer && !g.oneIn(3):
		return fmt.Sprint(g.IntN(pick(g.Rand, 4, 4, 40, 2200)))
	case k == decimal && g.oneIn(2):
		return g.pick("0.1", "1.5", "1.505", "2.0", "0.00")
	}
	t := pick(g.Rand, slices.DeleteFunc(slices.Clone(scalarTypes), func(t scalarType) bool { return t.kind != k })...)
	if g.oneIn(15) {
		return "CAST(NULL AS " + t.name + ")"
	}
	return t.read(quote(g.pick(t.values...)))
}

// column returns a column of a kind, or a literal if there is none.
func (g *generator) column(columns []column, k kind) string {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k })
	if len(columns) == 0 {
		return g.literal(k)
	}
	return pick(g.Rand, columns...).sql
}

// forms lists the expressions of each kind. {kind} stands for an operand, and {small} for an integer below 100 in magnitude.
var forms = [kinds][]string{
	boolean: {
		"({boolean} AND {boolean})", "({boolean} OR {boolean})", "(NOT {boolean})", "({boolean} IS NOT TRUE)", "({boolean} IS FALSE)",
		"({text} LIKE 'a%')", "({text} NOT LIKE '%b_')", "({text} LIKE '%prefix%x')", "STARTSWITH({text}, {text})", "ISNAN({float})",
	},
	integer: {
		"{small}", "({small} + {small})", "({small} - {small})", "({small} * {small})", "({integer} / 3)", "({integer} % 3)", "(-{small})",
		"({small} / NULLIF({small}, 0))", "CHAR_LENGTH({text})", "OCTET_LENGTH({binary})", "YEAR({date})", "EXTRACT(SECOND FROM {timestamp})",
		"HOUR({timeOfDay})", "TRY_CAST({text} AS INT)", "TRY_CAST({integer} AS TINYINT)", "TRY_CAST({decimal} AS BIGINT)", "TRY_CAST({float} AS INT)",
		"CAST({integer} AS BIGINT)",
	},
	decimal: {
		"({decimal} % 1000 + {decimal} % 7)", "({decimal} % 100 * {small})", "(-{decimal})", "ABS({decimal})", "ROUND({decimal}, 1)", "FLOOR({decimal})",
		"CAST({integer} AS DECIMAL(20,0))", "TRY_CAST({decimal} AS DECIMAL(5,1))", "CAST({decimal} % 1000 / 7 AS DECIMAL(20,6))",
	},
	float: {
		"({float} + {float})", "({float} * {float})", "({float} / 2)", "(-{float})", "ABS({float})", "FLOOR({float})",
		"CAST({integer} AS DOUBLE)", "CAST({integer} AS FLOAT)", "CAST({decimal} AS DOUBLE)",
	},
	text: {
		"LEFT({text} || {text}, 200)", "UPPER({text})", "SUBSTRING({text}, 2, 8)", "TRIM({text})", "REPLACE({text}, 'a', 'b')", "REVERSE({text})", "HEX(SUBSTRING({text}, 1, 3))",
		"CAST({integer} AS STRING)", "CAST({decimal} AS STRING)", "CAST({timestamp} AS STRING)", "CAST({boolean} AS STRING)",
	},
	binary:    {"ENCODE({text}, 'UTF-8')"},
	date:      {"CAST({timestamp} AS DATE)", "FLOOR({date} TO MONTH)", "LAST_DAY({date})", "(DATE '2024-02-29' + {small})"},
	timeOfDay: {"FLOOR({timeOfDay} TO MINUTE)"},
	timestamp: {"CAST({date} AS TIMESTAMP(3))", "FLOOR({timestamp} TO DAY)", "CAST({timestamp} AS TIMESTAMP(9))", "CAST({instant} AS TIMESTAMP(6))"},
	instant:   {"FLOOR({instant} TO HOUR)"},
}

// formsOfAnyKind have operands of their own kind.
var formsOfAnyKind = []string{
	"COALESCE({same}, {same})", "NULLIF({same}, {same})", "GREATEST({same}, {same})", "LEAST({same}, {same})",
	"CASE WHEN {boolean} THEN {same} ELSE {same} END", "CASE WHEN {boolean} THEN {same} WHEN {boolean} THEN {same} END",
}

var kindNames = []string{"boolean", "integer", "decimal", "float", "text", "binary", "date", "timeOfDay", "timestamp", "instant"}

// fill replaces a form's placeholders with expressions. {same} has the kind k.
func (g *generator) fill(form string, s scope, k kind, depth int) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(form, "{")
		if out.WriteString(before); !found {
			return out.String()
		}
		var name string
		switch name, form, _ = strings.Cut(rest, "}"); name {
		case "same":
			out.WriteString(g.expression(s, k, depth))
		case "small":
			out.WriteString("(" + g.expression(s, integer, depth) + " % 100)")
		case "whole":
			fmt.Fprintf(&out, "CASE WHEN ABS(%[1]s) < 1000 OR NOT ISFINITE(%[1]s) THEN FLOOR(%[1]s) END", g.expression(s, float, depth))
		default:
			out.WriteString(g.expression(s, kind(slices.Index(kindNames, name)), depth))
		}
	}
}

func (g *generator) expression(s scope, k kind, depth int) string {
	switch {
	case k == boolean && depth >= 0 && !g.oneIn(4):
		return g.condition(s, depth-1)
	case depth <= 0 && g.oneIn(8):
		return g.literal(k)
	case depth <= 0 || g.oneIn(3):
		return g.column(s.columns, k)
	case s.subqueries > 0 && g.oneIn(6):
		return g.scalarSubquery(s, k)
	case g.oneIn(3):
		return g.fill(g.pick(formsOfAnyKind...), s, k, depth-1)
	default:
		return g.fill(g.pick(forms[k]...), s, k, depth-1)
	}
}

func (g *generator) comparison() string {
	return g.pick("=", "<>", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
}

// condition favours what optimizers and scans look for: comparisons of columns with constants, under AND and OR.
func (g *generator) condition(s scope, depth int) string {
	k := g.kindIn(s.columns)
	operand := func() string { return g.expression(s, k, depth-1) }
	constant := func() string { return g.literal(g.comparableTo(k)) }
	switch choice := g.IntN(14); {
	case choice < 3 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(s, depth-1), g.pick("AND", "OR", "OR"), g.condition(s, depth-1))
	case choice == 3 && depth > 0:
		return fmt.Sprintf("(%[1]s AND %[2]s OR %[3]s AND %[1]s)", g.condition(s, 0), g.condition(s, 0), g.condition(s, 0))
	case choice < 7 && s.subqueries > 0:
		return g.subqueryCondition(s)
	case choice == 7:
		return fmt.Sprintf("(%s IS %sNULL)", operand(), g.pick("", "NOT "))
	case choice == 8:
		return fmt.Sprintf("(%s %sIN (%s, %s, %s))", operand(), g.pick("", "NOT "), g.literal(k), g.literal(k), g.literal(k))
	case choice == 9:
		return fmt.Sprintf("(%s %sBETWEEN %s AND %s)", operand(), g.pick("", "NOT "), constant(), constant())
	case choice == 10:
		return fmt.Sprintf("(%s %s %s)", operand(), g.comparison(), g.expression(s, g.comparableTo(k), depth-1))
	case choice == 11 && depth >= 0:
		return g.fill(g.pick(forms[boolean]...), s, boolean, depth-1)
	default:
		return fmt.Sprintf("(%s %s %s)", operand(), g.comparison(), constant())
	}
}

// link returns a comparison between a column on each side.
func (g *generator) link(left, right []column, operator string) string {
	c := pick(g.Rand, left...)
	for try := 0; try < 5 && !slices.ContainsFunc(right, func(r column) bool { return r.kind == c.kind }); try++ {
		c = pick(g.Rand, left...)
	}
	if g.oneIn(6) {
		c.sql = g.expression(scope{columns: left}, c.kind, 1)
	}
	return fmt.Sprintf("(%s %s %s)", c.sql, operator, g.column(right, g.comparableTo(c.kind)))
}

// correlated returns the FROM and WHERE of a subquery, which mostly reads the outer columns too.
func (g *generator) correlated(outer scope) (inner relation, clauses string) {
	inner = g.relation(g.IntN(5)/4, smallRows)
	both := scope{columns: slices.Concat(inner.columns, outer.columns), subqueries: outer.subqueries - 1}
	var conditions []string
	if !g.oneIn(4) {
		conditions = append(conditions, g.link(outer.columns, inner.columns, g.pick("=", "=", g.comparison())))
	}
	if g.oneIn(3) {
		conditions = append(conditions, g.condition(both, 1))
	}
	return inner, "FROM " + inner.sql + clause(" WHERE ", conditions, " AND ")
}

func (g *generator) subqueryCondition(s scope) string {
	inner, clauses := g.correlated(s)
	k, k2 := g.kindIn(inner.columns), g.kindIn(inner.columns)
	left, right := g.column(s.columns, g.comparableTo(k)), g.column(inner.columns, k)
	switch not := g.pick("", "NOT "); g.IntN(6) {
	case 0, 1:
		return fmt.Sprintf("(%sEXISTS (SELECT 1 %s))", not, clauses)
	case 2, 3:
		return fmt.Sprintf("(%s %sIN (SELECT %s %s))", left, not, right, clauses)
	case 4:
		return fmt.Sprintf("((%s, %s) %sIN (SELECT %s, %s %s))", left, g.column(s.columns, k2), not, right, g.column(inner.columns, k2), clauses)
	default:
		return fmt.Sprintf("(%s %s %s (SELECT %s %s))", left, g.pick("=", "<>", "<", ">="), g.pick("ANY", "ALL"), right, clauses)
	}
}

func (g *generator) scalarSubquery(s scope, k kind) string {
	inner, clauses := g.correlated(s)
	if g.oneIn(4) {
		return fmt.Sprintf("(SELECT %s %s ORDER BY 1%s LIMIT 1)", g.column(inner.columns, k), clauses, g.direction())
	}
	return fmt.Sprintf("(SELECT %s %s)", g.aggregate(inner.columns, k), clauses)
}

// aggregates lists those of each kind besides MIN and MAX. A ? stands for an optional DISTINCT.
var aggregates = [kinds][]string{
	boolean: {"BOOL_AND({boolean})", "BOOL_OR({boolean})"},
	integer: {"COUNT(*)", "COUNT(?{integer})", "COUNT(?{text})", "COUNT(?{float})", "COUNT(?{timestamp})", "COUNT(?{decimal})", "SUM(?{small})", "SUM(?{integer} / 1048576)"},
	decimal: {"SUM(?{decimal})"},
	float:   {"SUM(?{whole})", "AVG(?{whole})", "AVG(?{small})", "MEDIAN({small})"},
}

func (g *generator) aggregateCall(columns []column, k kind, distinct string) string {
	form := g.pick("MIN({same})", "MAX({same})")
	if len(aggregates[k]) > 0 && !g.oneIn(4) {
		form = strings.Replace(g.pick(aggregates[k]...), "?", distinct, 1)
	}
	call := g.fill(form, scope{columns: columns}, k, g.IntN(2))
	if g.oneIn(6) {
		call += " FILTER (WHERE " + g.condition(scope{columns: columns}, 0) + ")"
	}
	return call
}

func (g *generator) aggregate(columns []column, k kind) string {
	switch value := g.column(columns, k); {
	case k == text && g.oneIn(3):
		return fmt.Sprintf("MD5(LISTAGG(%s%s ORDER BY %[2]s%s))", g.pick("", "DISTINCT "), "("+value+" || '')", g.direction())
	case k == decimal && g.oneIn(4):
		return fmt.Sprintf("CAST(AVG(%s %% 1000) AS DECIMAL(20,10))", value)
	default:
		return g.aggregateCall(columns, k, g.pick("", "", "DISTINCT "))
	}
}

// window returns a window function of a kind. Only if byPosition may it tell rows that tie apart.
func (g *generator) window(from relation, k kind, byPosition bool) string {
	var partition []string
	for range g.IntN(3) {
		partition = append(partition, pick(g.Rand, from.columns...).sql)
	}
	over := " OVER (" + clause("PARTITION BY ", partition, ", ")
	first := pick(g.Rand, from.columns...)
	order, value := " ORDER BY "+first.sql+g.direction(), g.column(from.columns, k)
	if byPosition {
		over += order + ", " + g.order(from.key)
		frame := " ROWS " + g.frame("1", "2", "7", "70")
		switch choice := g.IntN(4); {
		case choice == 0 && k == integer:
			return g.pick("ROW_NUMBER()", "ROW_NUMBER()", "NTILE(3)") + over + ")"
		case choice == 1:
			return fmt.Sprintf("%s(%s, %d)%s%s)", g.pick("LAG", "LEAD"), value, g.IntN(4), g.pick("", " IGNORE NULLS"), over)
		case choice == 2:
			return fmt.Sprintf(g.pick("FIRST_VALUE(%s)", "LAST_VALUE(%s)", "NTH_VALUE(%s, 2)"), value) + g.pick("", " IGNORE NULLS") + over + frame + ")"
		default:
			return g.aggregateCall(from.columns, k, "") + over + frame + ")"
		}
	}
	switch choice := g.IntN(4); {
	case choice < 2 && k == integer:
		return g.pick("RANK()", "DENSE_RANK()") + over + order + ")"
	case choice == 0 && k == float:
		return g.pick("PERCENT_RANK()", "CUME_DIST()") + over + order + ")"
	case choice == 2 && (first.kind == integer || first.kind == decimal || first.kind == float):
		return g.aggregateCall(from.columns, k, "") + over + order + " RANGE " + g.frame("0", "1", "2", "10") + ")"
	case choice == 2 && (first.kind == date || first.kind == timestamp):
		return g.aggregateCall(from.columns, k, "") + over + order + " RANGE " + g.frame("INTERVAL '1' DAY", "INTERVAL '30' DAY") + ")"
	default:
		return g.aggregateCall(from.columns, k, g.pick("", "", "DISTINCT ")) + over + g.pick("", order) + ")"
	}
}

func (g *generator) frame(offsets ...string) string {
	bounds := []string{"UNBOUNDED PRECEDING", g.pick(offsets...) + " PRECEDING", "CURRENT ROW", g.pick(offsets...) + " FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := g.IntN(4)
	least := max(start, 1)
	return "BETWEEN " + bounds[start] + " AND " + bounds[least+g.IntN(len(bounds)-least)]
}

func (g *generator) direction() string {
	return g.pick("", " DESC") + g.pick("", "", " NULLS FIRST", " NULLS LAST")
}

// order sorts by all the keys, in a random order and random directions.
func (g *generator) order(keys []string) string {
	var terms []string
	for _, i := range g.Perm(len(keys)) {
		terms = append(terms, keys[i]+g.direction())
	}
	return strings.Join(terms, ", ")
}

// clause joins parts after a keyword, and is empty without any.
func clause(keyword string, parts []string, separator string) string {
	if len(parts) == 0 {
		return ""
	}
	return keyword + strings.Join(parts, separator)
}
