package test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

func TestEverySortGoesThroughTheFactory(t *testing.T) {
	c := harness.Start(t, 2)
	for _, use := range []struct{ sql, setting string }{
		{"SELECT quantity FROM sales ORDER BY 1", spread},
		{"SELECT quantity FROM sales ORDER BY 1 LIMIT 3", spread},
		{"SELECT MAX(r) FROM (SELECT RANK() OVER (PARTITION BY product_id ORDER BY quantity) AS r FROM sales)", spread},
		{"SELECT SUM(p.price) FROM sales s JOIN products p ON s.product_id = p.id", "execution.join.strategy=sort"},
		{"SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM sales GROUP BY product_id)", "execution.aggregate.strategy=sort"},
	} {
		want := c.Rows(use.sql)
		for generated, suffix := range map[string]string{"true": "FullyDeterminedKeySorter", "false": "NormalizedKeySorter"} {
			var got struct {
				Rows  json.RawMessage
				Stats struct{ Sorters []string }
			}
			answer := c.Query(use.sql, spread, use.setting, "execution.sorter.code-generation.enabled="+generated)
			if err := json.Unmarshal([]byte(answer.Body), &got); err != nil || string(got.Rows) != want || len(got.Stats.Sorters) == 0 {
				t.Fatalf("%s gave %.200s with the kernels %v: %v", use.sql, got.Rows, got.Stats.Sorters, err)
			}
			for _, kernel := range got.Stats.Sorters {
				if !strings.HasSuffix(kernel, suffix) {
					t.Errorf("%s used %s, want a %s", use.sql, kernel, suffix)
				}
			}
		}
	}
}
