package sql

import (
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// createTableAs plans the job that fills the table, and says which entry to make when its files are committed.
func (r *run) createTableAs(s *syntax.CreateTable) (Outcome, error) {
	place := placement{name: s.Name, temporary: s.Temporary, ifNotExists: s.IfNotExists}
	database, err := place.check(&r.env)
	if database == "" {
		return acknowledged(), err
	}
	p, relation, err := binder.CreateTableAs(r.ctx, s, r.env)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	if s.Temporary {
		created, err := r.put(place, relation)
		if err != nil {
			return Outcome{}, err
		}
		outcome.sessionAfterJob = created.Session
	}
	outcome.Creates = &catalog.Entry{
		Database: database, Name: s.Name.Last().Text, Relation: relation, Temporary: s.Temporary, IfNotExists: s.IfNotExists, At: s.Name.Position(),
	}
	outcome.Graph, err = r.fragment(p)
	return outcome, err
}
