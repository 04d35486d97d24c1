package optimizer

import (
	"testing"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func TestRandomValuesAreDrawnWhereTheyWereWritten(t *testing.T) {
	double, nowhere := types.Of(types.Double), syntax.Pos{}
	p := &plan.Plan{Config: config.Default()}
	a, b, r := p.NewColumn("a", double), p.NewColumn("b", double), p.NewColumn("r", double)
	random, half := plan.Call("RAND", double, nowhere), plan.Literal(types.Value{Float: 0.5}, double)
	p.Root = &plan.Filter{
		Conditions: []*plan.Expr{
			plan.Predicate("<", nowhere, p.Ref(r), half),
			plan.Predicate("<", nowhere, p.Ref(a), random),
			plan.Predicate("<", nowhere, p.Ref(b), half),
		},
		Input: &plan.Compute{
			Assignments: []plan.Assignment{{Column: r, Expr: random}},
			Input:       &plan.Join{Left: &plan.Values{Columns: []plan.ColumnID{a}}, Right: &plan.Values{Columns: []plan.ColumnID{b}}},
		},
	}
	p.Output, p.Names = []plan.ColumnID{r}, []string{"r"}

	pushFilters(p)

	want := `Output r
└─ Filter r < 0.5
   └─ Compute r := RAND()
      └─ Filter a < RAND()
         └─ Join CROSS
            ├─ Values [a] no rows
            └─ Filter b < 0.5
               └─ Values [b] no rows
`
	if got := p.Format(func(plan.Node) string { return "" }); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
