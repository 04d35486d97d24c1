package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
)

// The kinds of stored entry.
const (
	kindDatabase = "database"
	kindRelation = "relation"
	kindFunction = "function"
)

// key identifies a stored entry. That of a database has no Name, and that of a system function no Database.
type key struct {
	Kind     string `json:"kind"`
	Database string `json:"database,omitempty"`
	Name     string `json:"name,omitempty"`
}

// change is the new value of one entry, in the field of its kind. Without a value, it removes the entry.
// Its JSON form is a line of a page.
type change struct {
	key
	// Properties is a database without its relations and functions.
	Properties *Database `json:"properties,omitempty"`
	Relation   *Relation `json:"relation,omitempty"`
	Function   *Function `json:"function,omitempty"`
}

func (c change) removes() bool { return c.Properties == nil && c.Relation == nil && c.Function == nil }

// changes returns the entries that differ between two snapshots. It does not visit those that the two share.
func changes(old, next *Snapshot) (found []change) {
	functions := func(database string, old, next Map[Function]) {
		diff(old.root, next.root, func(name string, _, f *Function) {
			found = append(found, change{key: key{kindFunction, database, name}, Function: f})
		})
	}
	diff(old.Databases.root, next.Databases.root, func(database string, was, is *Database) {
		before, after := cmp.Or(was, &Database{}), cmp.Or(is, &Database{})
		if own := (key{Kind: kindDatabase, Database: database}); is == nil {
			found = append(found, change{key: own})
		} else if was == nil || was.Comment != is.Comment || !maps.Equal(was.Options, is.Options) {
			found = append(found, change{key: own, Properties: &Database{Comment: is.Comment, Options: is.Options}})
		}
		diff(before.Relations.root, after.Relations.root, func(name string, _, r *Relation) {
			found = append(found, change{key: key{kindRelation, database, name}, Relation: r})
		})
		functions(database, before.Functions, after.Functions)
	})
	functions(System, old.SystemFunctions, next.SystemFunctions)
	return found
}

// assemble returns the snapshot that has the default database and some entries, which may come in any order.
func assemble(entries []change) (*Snapshot, error) {
	s := empty()
	for _, e := range entries {
		if e.Kind == kindDatabase && e.Properties != nil {
			s = s.WithDatabase(e.Database, e.Properties)
		}
	}
	for _, e := range entries {
		switch {
		case e.Database != System && s.Databases.Get(e.Database) == nil:
			return nil, fmt.Errorf("it lacks the database %.200q", e.Database)
		case e.Kind == kindRelation && e.Relation != nil:
			s = s.WithRelation(e.Database, e.Name, e.Relation)
		case e.Kind == kindFunction && e.Function != nil:
			s = s.WithFunction(e.Database, e.Name, e.Function)
		case e.Kind != kindDatabase || e.Properties == nil:
			return nil, errors.New("an entry has no value of its kind")
		}
	}
	return s, s.Validate()
}
