package order

import (
	"slices"
	"testing"

	"github.com/flottdb/flott/internal/exec/operator/operatortest"
)

func TestMerge(t *testing.T) {
	want := countdown(500)
	for _, producers := range []int{1, 2, 5} {
		dealt := make([][]operatortest.Row, producers)
		for i, row := range want {
			dealt[i*i%producers] = append(dealt[i*i%producers], row) // leaves two of five without rows
		}
		inlet := &operatortest.Inlet{}
		for _, rows := range dealt {
			inlet.Producers = append(inlet.Producers, operatortest.Batches(columns, rows, 30, false))
		}
		step, out := operatortest.NewStep(t, nil, columns, 64, 1<<20)
		source, err := NewMerge(step, inlet, producers, descendingKeys)
		if err != nil {
			t.Fatal(err)
		}
		err = source.Run(t.Context(), out)
		source.Close()
		if err != nil || !slices.EqualFunc(want, out.Rows, slices.Equal) {
			t.Errorf("%d producers gave %v: %v", producers, out.Rows, err)
		}
	}
}
