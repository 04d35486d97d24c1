package catalog

import (
	"errors"
	"fmt"
)

// Snapshot is a set of databases at one moment: the cluster's, or the temporary objects of a session.
// Nothing that it refers to may be changed.
type Snapshot struct {
	// Revision counts the changes that a Catalog has published.
	Revision        uint64        `json:"revision,omitempty"`
	Databases       Map[Database] `json:"databases,omitzero"`
	SystemFunctions Map[Function] `json:"systemFunctions,omitzero"`
}

// Database is a namespace, which tables and views share. Functions have one of their own.
type Database struct {
	Comment   string            `json:"comment,omitempty"`
	Options   map[string]string `json:"options,omitempty"`
	Relations Map[Relation]     `json:"relations,omitzero"`
	Functions Map[Function]     `json:"functions,omitzero"`
}

// empty returns a catalog to which nothing was added.
func empty() *Snapshot { return Snapshot{}.WithDatabase(DefaultDatabase, &Database{}) }

// Relations returns the tables and views of a database by name, and none if there is no such database.
func (s Snapshot) Relations(database string) Map[Relation] {
	return s.database(database).Relations
}

// CountRelations returns the number of tables and views in all databases.
func (s Snapshot) CountRelations() (count int) {
	for _, d := range s.Databases.All() {
		count += d.Relations.Len()
	}
	return count
}

// database returns a copy of a database, which is empty if there is none.
func (s Snapshot) database(name string) Database {
	if d := s.Databases.Get(name); d != nil {
		return *d
	}
	return Database{}
}

// WithDatabase returns a copy of s in which name stands for d or, if that is nil, for nothing.
func (s Snapshot) WithDatabase(name string, d *Database) *Snapshot {
	s.Databases = s.Databases.With(name, d)
	return &s
}

// WithRelation is WithDatabase for a table or view. It adds the database if that is missing.
func (s Snapshot) WithRelation(database, name string, r *Relation) *Snapshot {
	d := s.database(database)
	d.Relations = d.Relations.With(name, r)
	return s.WithDatabase(database, &d)
}

// Validate checks the shape of a snapshot that was decoded.
func (s Snapshot) Validate() error {
	for database, d := range s.Databases.All() {
		if database == "" || d == nil {
			return errors.New("a database lacks its name or its content")
		}
		if err := validateFunctions(d.Functions); err != nil {
			return err
		}
		for name, r := range d.Relations.All() {
			if name == "" || r == nil || (r.Table == nil) == (r.View == nil) {
				return fmt.Errorf("%.200q in %.200q needs a name and either a table or a view", name, database)
			}
		}
	}
	return validateFunctions(s.SystemFunctions)
}
