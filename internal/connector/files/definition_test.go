package files

import (
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

func TestDefinitionHasTheStoredForm(t *testing.T) {
	const want = `{"format":"csv","options":{"csv.header":"true"},"columns":[{"name":"n","type":{"kind":"INT"}}]}`
	got, err := encodeDefinition(&pb.Table{
		Name: "t", Path: "/data/t", Format: "CSV", Options: map[string]string{"csv.header": "true", "csv.ignore-parse-errors": "true"},
		Columns: jobgraph.FieldsProto([]types.Field{{Name: "n", Type: types.Of(types.Int)}}),
	})
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestDamagedDefinitionIsRefused(t *testing.T) {
	for _, text := range []string{`7`, `{"format":"csv"}`, `{"format":"csv","columns":[{"name":"n"}]}`, `{"format":"xls","columns":[{"name":"n","type":{"kind":"INT"}}]}`} {
		if _, err := parseDefinition("damaged", []byte(text), "/data/t"); err == nil || !strings.Contains(err.Error(), "/data/t: the definition") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWiderTypeHoldsBoth(t *testing.T) {
	of, none := types.Of, types.Type{}
	for _, c := range [][3]types.Type{
		{of(types.SmallInt), of(types.BigInt), of(types.BigInt)},
		{of(types.Int), of(types.Double), of(types.Double)},
		{of(types.Int), types.DecimalOf(5, 2), types.DecimalOf(12, 2)},
		{types.DecimalOf(10, 0), types.DecimalOf(4, 4), types.DecimalOf(14, 4)},
		{of(types.BigInt), of(types.Double), none},
		{of(types.Int), of(types.Float), none},
		{types.DecimalOf(38, 0), types.DecimalOf(2, 1), none},
		{types.DecimalOf(20, 2), of(types.Double), none},
		{of(types.Timestamp), of(types.TimestampLTZ), none},
		{of(types.String), of(types.Bytes), none},
	} {
		for first := range 2 {
			if got, ok := widerOf(c[first], c[1-first]); ok == c[2].Equal(none) || ok && !got.Equal(c[2]) {
				t.Errorf("%s and %s: got %s, %t", c[first], c[1-first], got, ok)
			}
		}
	}
}
