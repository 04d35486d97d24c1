package fragmenter

import (
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/optimizer"
	"github.com/flottdb/flott/internal/sql/plan"
)

func TestSharedSubplanRunsOnce(t *testing.T) {
	p := &plan.Plan{Config: config.Default(), Names: []string{"a", "b"}}
	columns := func() (ids []plan.ColumnID) {
		for range 3 {
			ids = append(ids, p.NewColumn("", types.Of(types.Boolean)))
		}
		return ids
	}
	values := &plan.Values{Columns: columns(), Rows: [][]*plan.Expr{{plan.Bool(true), plan.Bool(false), plan.Bool(true)}}}
	shared := &plan.Shared{Name: "both", Root: values}
	left := &plan.Reuse{Shared: shared, Columns: columns(), From: values.Columns}
	right := &plan.Reuse{Shared: shared, Columns: columns(), From: values.Columns}
	p.Shared, p.Root = []*plan.Shared{shared}, &plan.Join{Kind: pb.Join_INNER, Left: left, Right: right}
	p.Output = []plan.ColumnID{left.Columns[0], right.Columns[2]}
	if err := optimizer.Optimize(t.Context(), p); err != nil {
		t.Fatal(err)
	}

	g := Fragment(p, Options{Parallelism: 2, TaskManagers: 1, Cores: 1})
	if got := len(g.GetVertices()[0].GetValues().GetTypes()); got != 2 || len(g.GetVertices()) != 3 {
		t.Fatalf("want 3 vertices, the first with the 2 columns that are used; got %v", g)
	}
	for _, edge := range g.GetEdges() {
		if edge.GetBlocking() != (edge.GetFrom() == 0) || edge.GetTo() <= edge.GetFrom() {
			t.Errorf("wrong edge %v", edge)
		}
	}
}
