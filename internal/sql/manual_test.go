package sql

import (
	"testing"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func TestExamplesOfTheFunctionManual(t *testing.T) {
	e := NewEngine(catalog.New(), config.Default())
	for _, chapter := range function.Chapters() {
		for _, manual := range chapter.Entries {
			t.Run(manual.Example, func(t *testing.T) {
				job := prepare(t, e, "VALUES (COALESCE(CAST(("+manual.Example+") AS STRING), 'NULL'))").Graph
				got, err := expr.Fold(job.GetVertices()[0].GetValues().GetRows()[0].GetValues()[0], expr.Env{})
				if err != nil || got.Text != manual.Result {
					t.Errorf("%s gives %q, %v; the manual says %q", manual.Example, got.Text, err, manual.Result)
				}
			})
		}
	}
}
