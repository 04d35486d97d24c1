package catalog

import "fmt"

// System stands in for the database of a system function, which belongs to none.
const System = ""

// Function names a function of a bundle. Its signature is the one in the bundle when a query is planned.
type Function struct {
	Bundle string `json:"bundle"`
	Export string `json:"export"`
}

// Functions returns the functions of a database, or of System, by their names in lower case.
func (s Snapshot) Functions(database string) Map[Function] {
	if database == System {
		return s.SystemFunctions
	}
	return s.database(database).Functions
}

// WithFunction is WithRelation for a function.
func (s Snapshot) WithFunction(database, name string, f *Function) *Snapshot {
	if database == System {
		s.SystemFunctions = s.SystemFunctions.With(name, f)
		return &s
	}
	d := s.database(database)
	d.Functions = d.Functions.With(name, f)
	return s.WithDatabase(database, &d)
}

// WithoutEmpty returns s without a database that has no table, view or function. It is for a session's snapshot,
// whose databases exist only to hold those.
func (s Snapshot) WithoutEmpty(database string) *Snapshot {
	if s.Relations(database).Len() > 0 || s.Functions(database).Len() > 0 || database == System {
		return &s
	}
	return s.WithDatabase(database, nil)
}

func validateFunctions(functions Map[Function]) error {
	for name, f := range functions.All() {
		if name == "" || f == nil || f.Bundle == "" || f.Export == "" {
			return fmt.Errorf("function %.200q needs a name, a bundle and an export", name)
		}
	}
	return nil
}
