//go:build invariants

package sql

import (
	"errors"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func TestInvalidPlannedGraphIsThePlannersFault(t *testing.T) {
	g := prepare(t, NewEngine(catalog.New(), config.Default()), "SELECT 1").Graph
	g.Columns = append(g.Columns, g.Columns[0])
	if err := validate(g); !errors.Is(err, ErrInternal) {
		t.Errorf("got %v", err)
	}
}
