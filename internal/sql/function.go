package sql

import (
	"strings"

	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// functionDatabase returns the database of a function's name, as binder.Environment.DatabaseOf does.
func functionDatabase(env *binder.Environment, name syntax.Name, system bool) (database string, missing bool, err error) {
	if !system {
		return env.DatabaseOf(name)
	}
	if len(name) > 1 {
		return "", false, syntax.Errorf(name.Position(), "a SYSTEM function belongs to no database, so its name has one part")
	}
	return catalog.System, false, nil
}

func (r *run) createFunction(s *syntax.CreateFunction) (Outcome, error) {
	key := strings.Clone(binder.FunctionKey(s.Name.Last().Text))
	if binder.IsBuiltIn(strings.ToUpper(key)) {
		return Outcome{}, syntax.Errorf(s.Name.Position(), "%s is a built-in function; choose another name", strings.ToUpper(key))
	}
	return r.apply(s.Temporary, func(env *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error) {
		database, _, err := functionDatabase(env, s.Name, s.System)
		switch exists := from.Functions(database).Get(key) != nil; {
		case err != nil:
			return nil, err
		case database == catalog.InformationSchema:
			return nil, readOnly(s.Name)
		case exists && s.IfNotExists:
			return from, nil
		case exists:
			return nil, syntax.Errorf(s.Name.Position(), "function %q already exists", key)
		}
		f, err := binder.DefineFunction(s, env)
		if err != nil {
			return nil, err
		}
		return from.WithFunction(database, key, f), nil
	})
}

// dropFunction drops a temporary function before the one that it hides, as dropRelation does.
func (r *run) dropFunction(s *syntax.Drop) (Outcome, error) {
	if s.Cascade {
		return Outcome{}, binder.Unsupported(s, "DROP FUNCTION with CASCADE")
	}
	database, missing, err := functionDatabase(&r.env, s.Name, s.System)
	if missing && s.IfExists {
		return acknowledged(), nil
	} else if err != nil {
		return Outcome{}, err
	}
	key := binder.FunctionKey(s.Name.Last().Text)
	temporary := s.Temporary || r.env.FunctionIn(database, key).Temporary
	return r.apply(temporary, func(env *binder.Environment, from *catalog.Snapshot) (*catalog.Snapshot, error) {
		switch at := s.Name.Position(); {
		case from.Functions(database).Get(key) != nil && temporary:
			return from.WithFunction(database, key, nil).WithoutEmpty(database), nil
		case from.Functions(database).Get(key) != nil:
			return from.WithFunction(database, key, nil), nil
		case s.IfExists:
			return from, nil
		case env.FunctionIn(database, key).Function != nil:
			return nil, syntax.Errorf(at, "function %q is not temporary", key)
		case env.FunctionIn(catalog.System, key).Function != nil:
			return nil, syntax.Errorf(at, "%q is a system function; use DROP SYSTEM FUNCTION", key)
		default:
			return nil, env.NoFunction(s.Name, database)
		}
	})
}
