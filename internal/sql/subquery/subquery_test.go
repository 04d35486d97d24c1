package subquery_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
)

const (
	outer = " FROM (VALUES (1, 2), (3, 4)) t(k, x)"
	inner = " FROM (VALUES (1, 2), (3, 4)) u(k, y)"
)

// prepare plans a query without the optimizer, so that the job graph shows this package's choices.
func prepare(t *testing.T, query string) (sql.Outcome, error) {
	t.Helper()
	cfg, err := config.Default().With(map[string]string{config.DisabledRules.Name(): "all"})
	if err != nil {
		t.Fatal(err)
	}
	return sql.NewEngine(catalog.New(), cfg).Prepare(t.Context(), auth.Admin, sql.Request{SQL: query})
}

func TestJoins(t *testing.T) {
	// Each join is its kind and its number of hash keys.
	for query, want := range map[string]string{
		"SELECT k" + outer + " WHERE EXISTS (SELECT 1" + inner + " WHERE u.k = t.k AND y <> x)":  "SEMI/1",
		"SELECT k" + outer + " WHERE NOT EXISTS (SELECT 1" + inner + " WHERE u.k = t.k LIMIT 1)": "ANTI/1",
		"SELECT k" + outer + " WHERE x IN (SELECT DISTINCT y" + inner + " WHERE u.k = t.k)":      "SEMI/2",
		"SELECT k" + outer + " WHERE x NOT IN (SELECT y" + inner + " WHERE u.k = t.k)":           "ANTI/1 ANTI/2",
		"SELECT k" + outer + " WHERE k = 1 OR x IN (SELECT y" + inner + ")":                      "MARK/1",
		"SELECT x IN (SELECT y" + inner + ")" + outer:                                            "MARK/0 MARK/1",
		"SELECT (SELECT MAX(y)" + inner + ")" + outer:                                            "INNER/0",
		"SELECT (SELECT x + 1)" + outer:                                                          "",
		"SELECT (SELECT COUNT(*)" + inner + " WHERE u.k = t.k + 1)" + outer:                      "LEFT/1",
		"SELECT (SELECT SUM(y)" + inner + " WHERE u.k = t.k GROUP BY u.k)" + outer:               "LEFT/1",
		"SELECT (SELECT y" + inner + " WHERE u.k = t.k ORDER BY y LIMIT 1)" + outer:              "LEFT/1",
		"SELECT (SELECT y" + inner + " WHERE u.k = t.k)" + outer:                                 "SINGLE/1",
		"SELECT (SELECT COUNT(*)" + inner + " WHERE u.k < t.k)" + outer:                          "INNER/0 LEFT/1",
		"SELECT (SELECT COUNT(*)" + inner + " WHERE t.k > 1 AND t.x > 1)" + outer:                "INNER/0 LEFT/1",
		"SELECT (SELECT COUNT(*)" + inner + " WHERE t.k > t.x OR y > 1)" + outer:                 "INNER/0 LEFT/1",
		"SELECT (SELECT COUNT(*)" + inner + " WHERE u.k = t.k AND t.k > 1)" + outer:              "LEFT/1",
	} {
		outcome, err := prepare(t, query)
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		var joins []string
		for _, vertex := range outcome.Graph.GetVertices() {
			for _, op := range vertex.GetOperators() {
				if join := op.GetJoin(); join != nil {
					joins = append(joins, fmt.Sprintf("%s/%d", join.GetKind(), len(join.GetKeys())))
				}
			}
		}
		slices.Sort(joins)
		if got := strings.Join(joins, " "); got != want {
			t.Errorf("%s: joins %q, want %q", query, got, want)
		}
	}
}

// chain returns a WITH clause in which each query is step with @ for the query before it.
func chain(first, step string, length int) string {
	var text strings.Builder
	text.WriteString("WITH c0 AS (" + first + ")")
	for i := range length {
		fmt.Fprintf(&text, ", c%d AS (%s)", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("c", i)))
	}
	return fmt.Sprintf("%s SELECT MAX(k) FROM c%d", text.String(), length)
}

const doubling = "SELECT k FROM @ UNION ALL SELECT k FROM @"

func TestDoublingQueriesAreShared(t *testing.T) {
	outcome, err := prepare(t, chain("SELECT 1 AS k", doubling, 60))
	if err != nil {
		t.Fatal(err)
	}
	if n := len(outcome.Graph.GetVertices()); n > 2000 {
		t.Errorf("%d vertices", n)
	}
}

func TestLimits(t *testing.T) {
	deep := "SELECT k + 1 AS k FROM @ WHERE k > 0"
	for range 3 {
		deep = strings.Replace(deep, "@", "(SELECT k + 1 AS k FROM @ WHERE k > 0) d", 1)
	}
	for query, want := range map[string]string{
		"SELECT 1" + strings.Repeat(", (SELECT RAND())", 1001):          "at most 1000 subqueries",
		chain("SELECT 1 AS k", "SELECT k FROM @", 1000):                 "at most 1000 WITH queries",
		chain("SELECT 1 AS k", deep, 900):                               "steps deep",
		"SELECT (" + chain("SELECT x AS k", doubling, 60) + ")" + outer: "terms once its subqueries",
	} {
		if _, err := prepare(t, query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: error %v, want %q", query, err, want)
		}
	}
}
