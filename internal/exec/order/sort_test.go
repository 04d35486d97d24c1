package order

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
)

var (
	columns        = []types.Type{types.Of(types.String), types.Of(types.Int)}
	descendingKeys = []*pb.SortKey{{Column: 1, Descending: true, NullsLast: true}}
)

// countdown returns rows in the order of descendingKeys.
func countdown(n int) (rows []operatortest.Row) {
	for i := n - 1; i > 0; i-- {
		rows = append(rows, operatortest.Row{{Text: string(rune('a' + i%26))}, {Int: int64(i)}})
	}
	return append(rows, operatortest.Row{{Text: "none"}, {Null: true}})
}

func TestSort(t *testing.T) {
	want := countdown(3000)
	input := slices.Concat(want[1000:], want[:1000])
	for name, c := range map[string]struct {
		limit           *uint64
		enough, rows    int
		generic, spills bool
	}{
		"all":                 {rows: 3000},
		"generic":             {rows: 3000, generic: true},
		"spilled":             {rows: 3000, spills: true},
		"top 3":               {rows: 3, limit: new(uint64(3))},
		"top 0":               {rows: 0, limit: new(uint64(0))},
		"huge limit":          {rows: 3000, limit: new(^uint64(0))},
		"consumer has enough": {rows: 100, enough: 100, spills: true},
	} {
		t.Run(name, func(t *testing.T) {
			budget, kernel := int64(1<<30), "LongFullyDeterminedKeySorter"
			if c.spills {
				budget = 32 << 10
			}
			step, out := operatortest.NewStep(t, columns, columns, 100, budget)
			out.Limit = c.enough
			var err error
			if c.generic {
				kernel = "NormalizedKeySorter"
				if step.Config, err = step.Config.WithJob(map[string]string{config.SorterCodeGeneration.Name(): "false"}); err != nil {
					t.Fatal(err)
				}
			}
			op, err := NewSort(step, &pb.Sort{Keys: descendingKeys, Limit: c.limit})
			if err == nil {
				err = operatortest.Drive(t.Context(), op, operatortest.Batches(columns, input, 64, true))
			}
			if err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(want[:c.rows], out.Rows, slices.Equal) {
				t.Error(cmp.Diff(want[:c.rows], out.Rows))
			}
			if !slices.Equal(step.Stats.Sorters, []string{kernel}) || (step.Stats.SpilledBytes > 0) != c.spills {
				t.Errorf("the statistics are %v", step.Stats)
			}
		})
	}
}
