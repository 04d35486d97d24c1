package functions

import (
	"testing"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
)

func TestExamplesOfTheManual(t *testing.T) {
	c := start(t, "UTC")
	for _, chapter := range function.Chapters() {
		for _, e := range chapter.Entries {
			c.expect(e.Example, "", e.Result)
		}
	}
	const from = "FROM (VALUES (1), (2), (2), (7), (NULL)) AS t(x)"
	for _, e := range aggregate.Manual() {
		c.expect(e.Example, from, e.Result)
	}
	for _, e := range aggregate.WindowManual() {
		c.expect("v", "FROM (SELECT "+e.Example+" AS v, ROW_NUMBER() OVER (ORDER BY x) AS n "+from+") ORDER BY n", e.Result)
	}
}
