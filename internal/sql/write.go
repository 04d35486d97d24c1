package sql

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// createTableAs plans the job that fills the table. The name is reserved while its files are committed,
// so no other statement can take it before the entry is made.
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
	g, err := r.fragment(p)
	if err != nil {
		return Outcome{}, err
	}
	var rows int64
	var created Outcome
	commit := func(ctx context.Context, commitFiles func() (int64, error)) (err error) {
		fill := func() (err error) {
			rows, err = commitFiles()
			return err
		}
		if s.Temporary {
			if err = fill(); err == nil {
				created, err = r.put(place, relation)
			}
			return err
		}
		if err := auth.From(r.ctx).MustBeAdmin(r.action); err != nil {
			return err
		}
		err = r.catalog.Create(ctx, s.Name.Last().Text, relation, func(current *catalog.Snapshot) (string, error) {
			env := r.env
			env.Catalog = current
			return place.check(&env)
		}, fill)
		if errors.Is(err, catalog.ErrStore) {
			err = fmt.Errorf("the rows are in %s, but no table names them: %w", relation.Table.Path, err)
		}
		return err
	}
	report := func(Profile) Outcome {
		result := tabulate(jobgraph.Fields(g.GetColumns()), [][]types.Value{{{Int: rows}}})
		result.Session = created.Session
		return result
	}
	outcome := Outcome{Graph: g, Commit: commit, Report: report}
	if !s.Temporary {
		outcome.Creates, err = catalog.Entry{Database: database, Name: s.Name.Last().Text, Relation: relation}.Encode()
	}
	return outcome, err
}

// ResumeCreate returns the Commit of an Outcome from its Creates. The JobManager that planned it may have done all of it.
func (e *Engine) ResumeCreate(creates []byte) (commit func(ctx context.Context, commitFiles func() (int64, error)) error, err error) {
	entry, err := catalog.DecodeEntry(creates)
	if err != nil {
		return nil, fmt.Errorf("cannot read the table that it creates: %w", err)
	}
	place := func(current *catalog.Snapshot) (string, error) {
		old := current.Relations(entry.Database)[entry.Name]
		switch {
		case current.Databases[entry.Database] == nil:
			return "", fmt.Errorf("the database %q no longer exists", entry.Database)
		case old != nil && !reflect.DeepEqual(old, entry.Relation):
			return "", fmt.Errorf("a table or view %q already exists", entry.Name)
		}
		return entry.Database, nil
	}
	return func(ctx context.Context, commitFiles func() (int64, error)) error {
		return e.catalog.Create(ctx, entry.Name, entry.Relation, place, func() error {
			_, err := commitFiles()
			return err
		})
	}, nil
}
