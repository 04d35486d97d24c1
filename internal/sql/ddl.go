package sql

import (
	"strings"

	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// change derives the next catalog, or the next temporary objects, from the ones that env has.
type change func(env *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error)

// apply makes a change to the session or to the catalog. The latter's is decided on the latest snapshot,
// which may be newer than the statement's.
func (r *run) apply(temporary bool, derive change) (Outcome, error) {
	if !temporary {
		if err := r.caller.MustBeAdmin(r.action); err != nil {
			return Outcome{}, err
		}
		return acknowledged(), r.catalog.UpdateInTurn(r.ctx, func(current *catalog.Snapshot) (*catalog.Snapshot, error) {
			env := r.env
			env.Catalog = current
			return derive(&env, current)
		})
	}
	objects, err := derive(&r.env, &r.env.Temporary)
	if err != nil {
		return Outcome{}, err
	}
	next := r.session
	next.Temporary = *objects
	return sessionChanged(next), nil
}

// placement says where a new table or view goes, and what happens to one that is there.
type placement struct {
	name                              syntax.Name
	temporary, ifNotExists, orReplace bool
}

// check returns the database to put the relation in, or "" if there is nothing to do.
func (p placement) check(env *binder.Environment) (database string, err error) {
	if database, _, err = env.DatabaseOf(p.name); err != nil {
		return "", err
	}
	old := binder.Object{Name: p.name.Last().Text}
	if old.Relation = env.Catalog.Relations(database).Get(old.Name); p.temporary {
		old.Relation = env.Temporary.Relations(database).Get(old.Name)
	}
	switch {
	case database == catalog.InformationSchema:
		return "", readOnly(p.name)
	case old.Relation == nil, p.orReplace && old.View != nil:
		return database, nil
	case p.ifNotExists:
		return "", nil
	default:
		return "", syntax.Errorf(p.name.Position(), "%s %q already exists", old.Kind(), old.Name)
	}
}

func readOnly(at syntax.Node) error {
	return syntax.Errorf(at.Position(), "%s cannot be changed", catalog.InformationSchema)
}

func (r *run) put(p placement, relation *catalog.Relation) (Outcome, error) {
	return r.apply(p.temporary, func(env *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error) {
		database, err := p.check(env)
		if database == "" {
			return from, err
		}
		return from.WithRelation(database, p.name.Last().Text, relation), nil
	})
}

func (r *run) createTable(s *syntax.CreateTable) (Outcome, error) {
	relation, err := binder.DefineTable(s)
	if err != nil {
		return Outcome{}, err
	}
	if path := relation.Table.Path; path != "" {
		if err := r.env.Files.Permit(path); err != nil {
			return Outcome{}, syntax.Errorf(s.Name.Position(), "%v", err)
		}
	}
	return r.put(placement{name: s.Name, temporary: s.Temporary, ifNotExists: s.IfNotExists}, relation)
}

// createView binds the query before it takes the catalog's lock, since binding may read files.
func (r *run) createView(s *syntax.CreateView) (Outcome, error) {
	p := placement{name: s.Name, temporary: s.Temporary, ifNotExists: s.IfNotExists, orReplace: s.OrReplace}
	database, err := p.check(&r.env)
	if database == "" {
		return acknowledged(), err
	}
	relation, err := binder.DefineView(r.ctx, s, database, r.env)
	if err != nil {
		return Outcome{}, err
	}
	return r.put(p, relation)
}

// dropRelation drops what the name means in a query, so a temporary object before the one that it hides.
func (r *run) dropRelation(s *syntax.Drop) (Outcome, error) {
	if s.Cascade {
		return Outcome{}, binder.Unsupported(s, "DROP "+string(s.Kind)+" with CASCADE")
	}
	seen, _, _ := r.env.Find(s.Name)
	return r.apply(s.Temporary || seen.Temporary, func(env *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error) {
		o, missing, err := env.Find(s.Name)
		switch {
		case s.IfExists && (missing || err == nil && s.Temporary && !o.Temporary):
			return from, nil
		case err != nil:
			return nil, err
		case o.Database == catalog.InformationSchema:
			return nil, readOnly(s.Name)
		case !strings.EqualFold(o.Kind(), string(s.Kind)):
			return nil, syntax.Errorf(s.Name.Position(), "%q is a %s; use DROP %s", o.Name, o.Kind(), strings.ToUpper(o.Kind()))
		case s.Temporary && !o.Temporary:
			return nil, syntax.Errorf(s.Name.Position(), "%s %q is not temporary", o.Kind(), o.Name)
		}
		if o.Temporary {
			return from.WithRelation(o.Database, o.Name, nil).WithoutEmpty(o.Database), nil
		}
		return from.WithRelation(o.Database, o.Name, nil), nil
	})
}

func (r *run) createDatabase(s *syntax.CreateDatabase) (Outcome, error) {
	if err := binder.CheckDatabaseName(s.Name); err != nil {
		return Outcome{}, err
	}
	name, database := s.Name.Last().Text, &catalog.Database{Comment: s.Comment, Options: map[string]string{}}
	for _, option := range s.Options {
		database.Options[option.Key] = option.Value
	}
	return r.apply(false, func(_ *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error) {
		switch {
		case from.Databases.Get(name) == nil && !strings.EqualFold(name, catalog.InformationSchema):
			return from.WithDatabase(name, database), nil
		case s.IfNotExists:
			return from, nil
		default:
			return nil, syntax.Errorf(s.Name.Position(), "database %q already exists", name)
		}
	})
}

func (r *run) dropDatabase(s *syntax.Drop) (Outcome, error) {
	var dropped string
	outcome, err := r.apply(false, func(env *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error) {
		name, missing, err := env.FindDatabase(s.Name)
		switch at := s.Name.Position(); {
		case missing && s.IfExists:
			return from, nil
		case err != nil:
			return nil, err
		case name == catalog.DefaultDatabase || name == catalog.InformationSchema:
			return nil, syntax.Errorf(at, "%s cannot be dropped", name)
		case name == env.CurrentDatabase():
			return nil, syntax.Errorf(at, "database %q is the current one; choose another with USE first", name)
		case !s.Cascade && len(env.Objects(name))+len(env.FunctionNames(name)) > 0:
			return nil, syntax.Errorf(at, "database %q is not empty; add CASCADE to drop its tables, views and functions too", name)
		}
		dropped = name
		return from.WithDatabase(name, nil), nil
	})
	if err != nil || r.session.Temporary.Databases.Get(dropped) == nil {
		return outcome, err
	}
	next := r.session
	next.Temporary = *next.Temporary.WithDatabase(dropped, nil)
	return sessionChanged(next), nil
}
