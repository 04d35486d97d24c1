package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
)

// suite is a set of tables and of queries over them, both of which DuckDB supplies.
type suite struct {
	name, title string
	// fill returns the statements that create the tables. At scale 0 they are empty.
	fill func(scale float64) []string
	// list returns a query whose rows are the name and the text of each query.
	list func(scale float64) string
	// slack is how far a value may lie from a DOUBLE of DuckDB's: Flott rounds a quotient of decimals, and DuckDB does not.
	slack float64
	// variants run beside the plain cluster.
	variants []variant
}

const sortedRows = 10_000_000 // at scale 1

var suites = []suite{
	{
		name: "tpch", title: "TPC-H", slack: 1e-6,
		// Each step makes about a gigabyte, which bounds the generator's memory.
		fill: func(scale float64) (statements []string) {
			steps := max(1, int(math.Ceil(scale)))
			for step := range steps {
				statements = append(statements, fmt.Sprintf("CALL dbgen(sf = %g, children = %d, step = %d)", scale, steps, step))
			}
			return statements
		},
		list: func(float64) string { return "SELECT query_nr, query FROM tpch_queries() ORDER BY 1" },
	},
	{
		name: "tpcds", title: "TPC-DS", slack: 1e-3,
		fill: func(scale float64) []string { return []string{fmt.Sprintf("CALL dsdgen(sf = %g)", scale)} },
		list: func(float64) string { return "SELECT query_nr, query FROM tpcds_queries() ORDER BY 1" },
	},
	{
		name: "sort", title: "Sorting",
		fill: func(scale float64) []string {
			return []string{fmt.Sprintf(`CREATE TABLE t AS SELECT (hash(i) >> 1)::BIGINT AS a, (hash(i + 2 * %[1]d::BIGINT) %% 1000)::INT AS b,
				(hash(i + 4 * %[1]d::BIGINT) >> 33)::INT AS c, md5(i::VARCHAR)[:20] AS s FROM range(%[1]d) AS r(i)`, int64(scale*sortedRows))}
		},
		// The offset keeps an engine from finding the rows with a heap.
		list: func(scale float64) string {
			return fmt.Sprintf(`SELECT name, 'SELECT ' || replace(key, ' DESC', '') || ', c + 1 FROM t ORDER BY ' || key || ' LIMIT 10 OFFSET %d'
				FROM (VALUES ('bigint', 'a'), ('two-ints', 'b DESC, c'), ('string', 's')) AS keys(name, key)`, int64(scale*sortedRows/2))
		},
		variants: []variant{{"`NormalizedKeySorter`", []string{config.SorterCodeGeneration.Name() + "=false"}}},
	},
}

type query struct{ name, text string }

// queries returns the queries with the given names, or all if there are none.
func (s suite) queries(db *duckDB, scale float64, names []string) ([]query, error) {
	listed, err := db.query(s.list(scale))
	if err != nil {
		return nil, err
	}
	var all []query
	for _, row := range listed.Rows {
		all = append(all, query{*row[0], strings.TrimRight(*row[1], "; \t\r\n")})
	}
	return choose(all, names)
}

func choose(all []query, names []string) (chosen []query, err error) {
	if len(names) == 0 {
		return all, nil
	}
	var known []string
	for _, q := range all {
		known = append(known, q.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("no query %q; there are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
