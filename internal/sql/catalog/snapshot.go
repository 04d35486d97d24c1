package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Snapshot is a set of databases at one moment: the cluster's, or the temporary objects of a session.
// Nothing that it refers to may be changed. Its JSON form is the stored one.
type Snapshot struct {
	// Revision counts the changes that a Catalog has published.
	Revision        uint64               `json:"revision,omitempty"`
	Databases       map[string]*Database `json:"databases,omitempty"`
	SystemFunctions map[string]*Function `json:"systemFunctions,omitempty"`
}

// Database is a namespace, which tables and views share. Functions have one of their own.
type Database struct {
	Comment   string               `json:"comment,omitempty"`
	Options   map[string]string    `json:"options,omitempty"`
	Relations map[string]*Relation `json:"relations,omitempty"`
	Functions map[string]*Function `json:"functions,omitempty"`
}

// Relations returns the tables and views of a database by name, and none if there is no such database.
func (s Snapshot) Relations(database string) map[string]*Relation {
	return s.database(database).Relations
}

// database returns a copy of a database, which is empty if there is none.
func (s Snapshot) database(name string) Database {
	if d := s.Databases[name]; d != nil {
		return *d
	}
	return Database{}
}

// WithDatabase returns a copy of s in which name stands for d or, if that is nil, for nothing.
func (s Snapshot) WithDatabase(name string, d *Database) *Snapshot {
	s.Databases = with(s.Databases, name, d)
	return &s
}

// WithRelation is WithDatabase for a table or view. It adds the database if that is missing.
func (s Snapshot) WithRelation(database, name string, r *Relation) *Snapshot {
	d := s.database(database)
	d.Relations = with(d.Relations, name, r)
	return s.WithDatabase(database, &d)
}

func with[T any](old map[string]*T, name string, value *T) map[string]*T {
	next := make(map[string]*T, len(old)+1)
	maps.Copy(next, old)
	if next[name] = value; value == nil {
		delete(next, name)
	}
	return next
}

// Validate checks the shape of a snapshot that was decoded.
func (s Snapshot) Validate() error {
	for database, d := range s.Databases {
		if database == "" || d == nil {
			return errors.New("a database lacks its name or its content")
		}
		if err := validateFunctions(d.Functions); err != nil {
			return err
		}
		for name, r := range d.Relations {
			if name == "" || r == nil || (r.Table == nil) == (r.View == nil) {
				return fmt.Errorf("%.200q in %.200q needs a name and either a table or a view", name, database)
			}
		}
	}
	return validateFunctions(s.SystemFunctions)
}

// Match returns name if one of the maps has that key and otherwise, sorted, their keys that differ from it
// in letter case alone.
func Match[T any](name string, among ...map[string]*T) []string {
	for _, m := range among {
		if m[name] != nil {
			return []string{name}
		}
	}
	return slices.DeleteFunc(Names(among...), func(other string) bool { return !strings.EqualFold(other, name) })
}

// Names returns the distinct keys of the maps, sorted.
func Names[T any](among ...map[string]*T) []string {
	var names []string
	for _, m := range among {
		names = slices.AppendSeq(names, maps.Keys(m))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
