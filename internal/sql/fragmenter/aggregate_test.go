package fragmenter_test

import "testing"

func TestAggregationStages(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT a, b, AVG(x), COUNT(*) FROM t GROUP BY ROLLUP (a, b)": "partial expand HASH partial HASH final",
		"SELECT a, b, SUM(b) FROM t GROUP BY a, CUBE (b)":             "partial expand HASH final",
		"SELECT COUNT(DISTINCT x) FROM t":                             "partial HASH final partial GATHER final",
		"SELECT LISTAGG(b ORDER BY x) FROM t GROUP BY a":              "HASH sort complete",
		"SELECT LISTAGG(b ORDER BY x) FROM t":                         "sort MERGE complete",
	} {
		if got := stages(t, query); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}
