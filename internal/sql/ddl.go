package sql

import (
	"errors"

	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (e *Engine) createTable(s *syntax.CreateTable) (Outcome, error) {
	t, err := binder.DefineTable(s)
	if err != nil {
		return Outcome{}, err
	}
	return changed(e.catalog.CreateTable(t), s.Name, s.IfNotExists, catalog.ErrExists)
}

func (e *Engine) drop(s *syntax.Drop) (Outcome, error) {
	if s.Kind != syntax.TableObject {
		return Outcome{}, binder.Unsupported(s, "DROP "+string(s.Kind))
	}
	if s.Temporary {
		return Outcome{}, binder.Unsupported(s, "DROP TEMPORARY TABLE")
	}
	tables := e.catalog.Snapshot()
	t, err := binder.FindTable(s.Name, tables)
	switch {
	case err == nil:
		return changed(e.catalog.DropTable(t.GetName()), s.Name, s.IfExists, catalog.ErrNotFound)
	case s.IfExists && len(tables.Tables(s.Name.Last().Text)) == 0:
		return textResult("OK"), nil
	default:
		return Outcome{}, err
	}
}

// changed reports a change of the catalog. If the statement has IF [NOT] EXISTS, the given refusal is no error.
func changed(err error, name syntax.Name, conditional bool, refusal error) (Outcome, error) {
	if err != nil && (!conditional || !errors.Is(err, refusal)) {
		return Outcome{}, syntax.Errorf(name.Position(), "table %q %v", name.Last().Text, err)
	}
	return textResult("OK"), nil
}
