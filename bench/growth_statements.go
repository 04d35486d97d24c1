package main

import (
	"strings"

	"github.com/flottdb/flott/internal/compute/function/aggregate"
)

// operatorQueries have results that grow no faster than their table, $t. Each yields a column r.
var operatorQueries = []query{
	{"scan and filter", "SELECT s AS r FROM $t WHERE x % 3 = 0"},
	{"sort by number", "SELECT id AS r FROM $t ORDER BY x LIMIT 1000000000 OFFSET 1"},
	{"sort by text", "SELECT id AS r FROM $t ORDER BY s LIMIT 1000000000 OFFSET 1"},
	{"top-n", "SELECT s AS r FROM $t ORDER BY id DESC LIMIT 100"},
	{"DISTINCT", "SELECT DISTINCT s AS r FROM $t"},
	{"COUNT(DISTINCT), 5,000 groups", "SELECT COUNT(DISTINCT x) AS r FROM $t GROUP BY id % 5000"},
	{"COUNT(DISTINCT), one group", "SELECT COUNT(DISTINCT x) AS r FROM $t"},
	{"COUNT(DISTINCT), running", "SELECT COUNT(DISTINCT x) OVER (ORDER BY id) AS r FROM $t"},
	{"MEDIAN(DISTINCT), running", "SELECT MEDIAN(DISTINCT x) OVER (ORDER BY id) AS r FROM $t"},
	{"RANGE frame", "SELECT MEDIAN(id) OVER (ORDER BY x RANGE BETWEEN 500 PRECEDING AND 500 FOLLOWING) AS r FROM $t"},
	{"whole partition", "SELECT MEDIAN(x) OVER () AS r FROM $t"},
	{"small partitions", "SELECT MEDIAN(id) OVER (PARTITION BY x ORDER BY id) AS r FROM $t"},
	{"IGNORE NULLS", "SELECT LAST_VALUE(CASE WHEN id = 1 THEN x END) IGNORE NULLS OVER (ORDER BY id) AS r FROM $t"},
	{"running aggregate of arrays", "SELECT ANY_VALUE(ARRAY[x]) OVER (ORDER BY id) AS r FROM $t"},
	{"CUBE", "SELECT SUM(id) AS r FROM $t GROUP BY CUBE (x, id % 10)"},
	{"UNION", "SELECT id AS r FROM $t UNION SELECT x FROM $t"},
	{"INTERSECT ALL", "SELECT id AS r FROM $t INTERSECT ALL SELECT x FROM $t"},
	{"EXCEPT ALL", "SELECT id AS r FROM $t EXCEPT ALL SELECT x FROM $t"},
	{"UNNEST", "SELECT r FROM $t CROSS JOIN UNNEST(ARRAY[x, x + 1]) AS u(r)"},
	{"inner join", "SELECT b.s AS r FROM $t a JOIN $t b ON a.x = b.id"},
	{"full join", "SELECT b.s AS r FROM $t a FULL JOIN $t b ON a.x = b.id"},
	{"cross join", "SELECT x + y AS r FROM $t, (VALUES (1), (2), (3)) AS v(y)"},
	{"join on OR", "SELECT b.s AS r FROM $t a JOIN $t b ON a.x = b.id OR a.id = b.x"},
	{"range join", "SELECT b.s AS r FROM $t a JOIN $t b ON a.x BETWEEN b.id AND b.id + 2"},
	{"left range join", "SELECT b.s AS r FROM $t a LEFT JOIN $t b ON a.x >= b.id AND a.x < b.id + 2"},
	{"range join with a key", "SELECT b.s AS r FROM $t a JOIN $t b ON a.x % 2 = b.id % 2 AND a.x BETWEEN b.id AND b.id + 2"},
	{"IN", "SELECT s AS r FROM $t WHERE id IN (SELECT x FROM $t)"},
	{"NOT IN", "SELECT s AS r FROM $t WHERE id NOT IN (SELECT x FROM $t)"},
	{"> ALL", "SELECT s AS r FROM $t WHERE id > ALL (SELECT x FROM $t)"},
	{"EXISTS with an inequality", "SELECT s AS r FROM $t a WHERE EXISTS (SELECT 1 FROM $t b WHERE b.x > a.id)"},
	{"scalar subquery", "SELECT (SELECT MAX(id) FROM $t b WHERE b.x = a.id) AS r FROM $t a"},
}

// growthStatements returns the operators' statements, and some for each function in the registry, from its manual's example.
func growthStatements() []query {
	var all []query
	add := func(name, text string) {
		all = append(all, query{name, "SELECT COUNT(r), ANY_VALUE(r) IS NULL FROM (" + text + ")"})
	}
	over := func(name, call, frame string) { add(name, "SELECT "+call+" OVER (ORDER BY id "+frame+") AS r FROM $t") }
	for _, q := range operatorQueries {
		add(q.name, q.text)
	}
	for _, f := range aggregate.Manual() {
		add(f.Name+", one group", "SELECT "+f.Example+" AS r FROM $t")
		add(f.Name+", 5,000 groups", "SELECT "+f.Example+" AS r FROM $t GROUP BY id % 5000")
		add(f.Name+", small groups", "SELECT "+f.Example+" AS r FROM $t GROUP BY id / 4")
		switch call := strings.Replace(f.Example, " ORDER BY x DESC", "", 1); {
		case aggregate.HasWindow(f.Name):
		case strings.HasSuffix(f.Name, "AGG"):
			// Its result is as long as its frame.
			over(f.Name+", sliding", call, "ROWS 10 PRECEDING")
		default:
			over(f.Name+", sliding", call, "ROWS 1000 PRECEDING")
			over(f.Name+", running", call, "")
		}
	}
	for _, f := range aggregate.WindowManual() {
		call, _, _ := strings.Cut(f.Example, " OVER ")
		over(f.Name+", running", call, "")
	}
	return all
}
