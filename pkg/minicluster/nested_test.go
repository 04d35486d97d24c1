package minicluster_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/pkg/minicluster"
)

func TestNestedValues(t *testing.T) {
	row, err := lastRow(t, start(t, nil), `SELECT ARRAY[ARRAY[1.5, NULL], ARRAY[], NULL], MAP[X'01', 'a'],
		CAST(ROW(1, NULL) AS ROW<n INT, inner_row ROW<s STRING>>), CAST(NULL AS MAP<INT, INT>)`)
	want := []any{
		[]any{[]any{minicluster.Decimal("1.5"), nil}, []any{}, nil},
		[]minicluster.Entry{{Key: []byte{1}, Value: "a"}},
		[]minicluster.Field{{Name: "n", Value: int64(1)}, {Name: "inner_row"}},
		nil,
	}
	if diff := cmp.Diff(want, row); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
