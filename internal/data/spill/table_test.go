package spill

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestATableFindsEveryRowWithinItsBudget(t *testing.T) {
	const rows, limit = 20_000, 64 << 10
	store, budget, text := &Store{Dirs: []string{t.TempDir()}}, memory.NewBudget(limit), types.Of(types.String)
	table := store.NewTable([]types.Type{text}, budget.NewAccount().Reserve("the table"))
	for table.Len() < rows {
		values := make([]types.Value, 100)
		for i := range values {
			values[i].Text = strconv.Itoa(table.Len() + i)
		}
		err := table.Add(&vector.Batch{Cols: []*vector.Vector{vector.FromValues(text, values...)}, Len: len(values)})
		if err != nil || budget.Used() > limit {
			t.Fatalf("%d bytes are held: %v", budget.Used(), err)
		}
	}
	for _, row := range rand.New(rand.NewPCG(1, 2)).Perm(rows) {
		page, err := table.Page(int32(row))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(page.Cols[0].Bytes(row - int(page.First))); got != strconv.Itoa(row) {
			t.Fatalf("row %d is %q", row, got)
		}
	}
	if spilled := table.Clear(); spilled == 0 || store.Open() != 0 || budget.Used() != 0 {
		t.Errorf("%d bytes were spilled; %d files and %d bytes are left", spilled, store.Open(), budget.Used())
	}
}
