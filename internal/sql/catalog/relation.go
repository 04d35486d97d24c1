package catalog

import (
	"encoding/json"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
)

// Relation is either a table or a view.
type Relation struct {
	Comment string `json:"comment,omitempty"`
	Table   *Table `json:"table,omitempty"`
	View    *View  `json:"view,omitempty"`
}

// Table declares files. Where Format or Columns is empty, each query infers it from the files as they are then.
type Table struct {
	Path          string            `json:"path"`
	Format        string            `json:"format,omitempty"`
	Options       map[string]string `json:"options,omitempty"`
	Columns       []Column          `json:"columns,omitempty"`
	PrimaryKey    []string          `json:"primaryKey,omitempty"`
	PartitionedBy []string          `json:"partitionedBy,omitempty"`
}

// Column describes a column. NotNull is enforced on writing, and is only the user's word for other programs' files.
type Column struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	NotNull bool   `json:"notNull,omitempty"`
	Comment string `json:"comment,omitempty"`
}

// View is a named query.
type View struct {
	// Query names the database of every table and user function in it, so it means the same in every session.
	Query string `json:"query"`
	// Columns, if any, rename the query's. Renamed has the names that those had when the view was made.
	Columns []string `json:"columns,omitempty"`
	Renamed []string `json:"renamed,omitempty"`
}

// Type is a type with a JSON form.
type Type struct{ types.Type }

// storedType names its kind as the job graph does.
type storedType struct {
	Name      string       `json:"name,omitempty"` // of a field
	Kind      string       `json:"kind"`
	Precision int32        `json:"precision,omitempty"`
	Scale     int16        `json:"scale,omitempty"`
	Padded    bool         `json:"padded,omitempty"`
	Fields    []storedType `json:"fields,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (t Type) MarshalJSON() ([]byte, error) { return json.Marshal(storeType("", t.Type)) }

// UnmarshalJSON implements json.Unmarshaler, and refuses a type that is not valid.
func (t *Type) UnmarshalJSON(text []byte) (err error) {
	var stored storedType
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if t.Type, err = stored.load(); err != nil {
		return err
	}
	return t.Validate()
}

func storeType(name string, t types.Type) storedType {
	stored := storedType{Name: name, Kind: pb.Type_Kind_name[int32(t.Kind)], Precision: t.Precision, Scale: t.Scale, Padded: t.Padded}
	for _, f := range t.Fields() {
		stored.Fields = append(stored.Fields, storeType(f.Name, f.Type))
	}
	return stored
}

func (s storedType) load() (t types.Type, err error) {
	kind, ok := pb.Type_Kind_value[s.Kind]
	if !ok {
		return t, fmt.Errorf("unknown kind of type %.100q", s.Kind)
	}
	if len(s.Fields) == 0 {
		return types.Type{Kind: types.Kind(kind), Precision: s.Precision, Scale: s.Scale, Padded: s.Padded}, nil
	}
	fields := make([]types.Field, len(s.Fields))
	for i, f := range s.Fields {
		fields[i].Name = f.Name
		if fields[i].Type, err = f.load(); err != nil {
			return t, err
		}
	}
	return types.Nested(types.Kind(kind), fields...), nil
}
