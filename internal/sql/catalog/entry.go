package catalog

import "errors"

// Entry is a relation with its place. A job that is to create a table stores one with its plan.
type Entry struct {
	Database, Name string
	Relation       *Relation
}

// Encode returns the record of a catalog that has only the entry.
func (e Entry) Encode() ([]byte, error) {
	return encode(New().Snapshot().WithDatabase(e.Database, &Database{}).WithRelation(e.Database, e.Name, e.Relation))
}

// DecodeEntry reads what Encode wrote.
func DecodeEntry(record []byte) (Entry, error) {
	s, err := decode(record)
	if err != nil {
		return Entry{}, err
	}
	for database := range s.Databases {
		for name, relation := range s.Relations(database) {
			return Entry{Database: database, Name: name, Relation: relation}, nil
		}
	}
	return Entry{}, errors.New("it names no table")
}
