package catalog

import (
	"bytes"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/data/types"
)

// golden uses every field of format version 1.
func golden() *Snapshot {
	tags := types.Nested(types.Array, types.Field{Name: "element", Type: types.Type{Kind: types.String, Precision: 3, Padded: true}})
	return &Snapshot{Revision: 3, SystemFunctions: map[string]*Function{"twice": {Bundle: "maths.bundle", Export: "double"}}, Databases: map[string]*Database{
		DefaultDatabase: {Functions: map[string]*Function{"add_one": {Bundle: "example.bundle", Export: "add_one"}}},
		"shop": {Comment: "Sales <é>", Options: map[string]string{"owner": "finance"}, Relations: map[string]*Relation{
			"orders": {Comment: "One row an order", Table: &Table{
				Path: "/data/orders", Format: "csv", Options: map[string]string{"csv.field-delimiter": "|"},
				PrimaryKey: []string{"id"}, PartitionedBy: []string{"id"},
				Columns: []Column{
					{Name: "id", Type: Type{types.Of(types.BigInt)}, NotNull: true},
					{Name: "total", Type: Type{types.DecimalOf(15, 2)}, Comment: "In euros"},
					{Name: "tags", Type: Type{tags}},
				},
			}},
			"totals": {View: &View{Query: "SELECT total FROM `shop`.orders", Columns: []string{"amount"}, Renamed: []string{"total"}}},
		}},
	}}
}

// The file is never rewritten: users have ones like it. A new version adds a file.
func TestFormatVersion1(t *testing.T) {
	record, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := decode(record)
	if diff := cmp.Diff(golden(), decoded, cmp.Comparer(func(a, b Type) bool { return a.Equal(b.Type) })); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if encoded, err := encode(golden()); err != nil || !bytes.Equal(encoded, record) {
		t.Errorf("got %v\n%s", err, encoded)
	}
}

func TestEveryCutAndFlippedBitIsNoticed(t *testing.T) {
	record, err := encode(golden())
	if err != nil {
		t.Fatal(err)
	}
	for i := range len(record) - 1 {
		flipped := bytes.Clone(record)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{record[:i], flipped} {
			if _, err := decode(damaged); err == nil {
				t.Errorf("accepted %s", damaged)
			}
		}
	}
}
