package sql

import (
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

func TestSelfContained(t *testing.T) {
	zoned, err := config.Default().With(map[string]string{config.LocalTimeZone.Name(): "UTC"})
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range []struct {
		always, withZone bool
		statements       []string
	}{
		{true, true, []string{
			"SELECT 1", "VALUES (1), (2)", "SELECT UPPER('a'), COUNT(*), COALESCE(1, 2), YEAR(DATE '2024-01-01'), (SELECT 1 / 0)",
			"WITH a AS (SELECT 1), b AS (SELECT * FROM a) SELECT RANK() OVER (ORDER BY 1) FROM b, a",
		}},
		{false, true, []string{
			"SELECT NOW()", "SELECT CURRENT_DATE", "SELECT FROM_UNIXTIME(0)", "SELECT CAST('2024-01-01' AS TIMESTAMP_LTZ)",
			"SELECT 1 WHERE HOUR(TIMESTAMP WITH LOCAL TIME ZONE '2024-01-01 00:00:00Z') = 0",
		}},
		{false, false, []string{
			"SELECT * FROM t", "SELECT * FROM 'a.csv'", "SELECT 1 WHERE EXISTS (SELECT 1 FROM information_schema.tables)",
			"WITH t AS (SELECT * FROM t) SELECT * FROM t", "SELECT * FROM (WITH t AS (SELECT 1) SELECT * FROM t), t",
			"SELECT add_one(1)", "SELECT db.UPPER('a')", "SHOW TABLES", "EXPLAIN SELECT 1", "CREATE VIEW v AS SELECT 1", "SELEC",
		}},
	} {
		for _, text := range group.statements {
			if always, withZone := SelfContained(text, nil, config.Default()), SelfContained(text, nil, zoned); always != group.always || withZone != group.withZone {
				t.Errorf("%s: %v, and %v with a zone", text, always, withZone)
			}
		}
	}
	if SelfContained("SELECT ?", []Param{{Type: "TIMESTAMP_LTZ(3)"}}, config.Default()) || !SelfContained("SELECT ?", []Param{{Text: "1"}}, config.Default()) {
		t.Error("only the type of a parameter may bring in the zone")
	}
}
