package catalog

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/flottdb/flott/internal/sql/syntax"
)

// Entry is a relation with its place. A job that is to create a table stores one with its plan.
type Entry struct {
	Database, Name string
	Relation       *Relation
	// The rest is not stored. A Temporary entry is its session's to make, and At is where the statement has the name.
	Temporary, IfNotExists bool
	At                     syntax.Pos
	// resumed marks an entry that was read from a stored plan, and that an earlier JobManager may have made.
	resumed bool
}

// vacant reports whether the entry is to be made. False without an error means that there is nothing to do.
func (e *Entry) vacant(current *Snapshot) (bool, error) {
	switch old := current.Relations(e.Database).Get(e.Name); {
	case current.Databases.Get(e.Database) == nil:
		return false, e.errorf("the database %q no longer exists", e.Database)
	case old == nil, e.resumed && reflect.DeepEqual(old, e.Relation):
		return true, nil
	case e.IfNotExists:
		return false, nil
	case e.resumed:
		return false, e.errorf("a table or view %q already exists", e.Name)
	case old.View != nil:
		return false, e.errorf("view %q already exists", e.Name)
	default:
		return false, e.errorf("table %q already exists", e.Name)
	}
}

func (e *Entry) errorf(format string, args ...any) error {
	if e.resumed {
		return fmt.Errorf(format, args...)
	}
	return syntax.Errorf(e.At, format, args...)
}

// Encode returns the record of a catalog that has only the entry.
func (e *Entry) Encode() ([]byte, error) {
	return seal(wholeVersion, empty().WithDatabase(e.Database, &Database{}).WithRelation(e.Database, e.Name, e.Relation))
}

// DecodeEntry reads what Encode wrote.
func DecodeEntry(record []byte) (*Entry, error) {
	e, err := unseal(record)
	if err != nil {
		return nil, err
	}
	s, err := e.whole()
	if err != nil {
		return nil, err
	}
	for database := range s.Databases.All() {
		for name, relation := range s.Relations(database).All() {
			return &Entry{Database: database, Name: name, Relation: relation, resumed: true}, nil
		}
	}
	return nil, errors.New("it names no table")
}
