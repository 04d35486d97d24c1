package fragmenter_test

import (
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// stages plans a query over a table t(a, b, x) for two tasks a stage. It lists the vertices' costly steps and outgoing edges.
func stages(t *testing.T, query string) string {
	t.Helper()
	cfg, err := config.Default().With(map[string]string{"parallelism.default": "2"})
	if err != nil {
		t.Fatal(err)
	}
	query = strings.Replace(query, "FROM t", "FROM (VALUES (1, 2, 3), (4, 5, 6), (7, 8, 9)) t(a, b, x)", 1)
	outcome, err := sql.NewEngine(catalog.New(), cfg).Prepare(t.Context(), auth.Admin, sql.Request{SQL: query})
	if err != nil {
		t.Fatal(err)
	}
	var steps []string
	for i, vertex := range outcome.Graph.GetVertices() {
		for _, op := range vertex.GetOperators() {
			switch op := op.GetOp().(type) {
			case *pb.Operator_Sort:
				steps = append(steps, "sort")
			case *pb.Operator_Window:
				steps = append(steps, "window")
			case *pb.Operator_Expand:
				steps = append(steps, "expand")
			case *pb.Operator_Aggregate:
				steps = append(steps, strings.ToLower(op.Aggregate.GetPhase().String()))
			}
		}
		for _, edge := range outcome.Graph.GetEdges() {
			if int(edge.GetFrom()) == i {
				steps = append(steps, edge.GetDistribution().String())
			}
		}
	}
	return strings.Join(steps, " ")
}

func TestWindowsShareSortsAndShuffles(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT RANK() OVER w, SUM(b) OVER (w ROWS 1 PRECEDING) FROM t WINDOW w AS (PARTITION BY a ORDER BY x)": "HASH sort window",
		"SELECT SUM(x) OVER (PARTITION BY a), SUM(x) OVER (PARTITION BY b, a ORDER BY x) FROM t":                "HASH sort window window",
		"SELECT RANK() OVER (PARTITION BY a ORDER BY b), RANK() OVER (PARTITION BY a ORDER BY x) FROM t":        "HASH sort window sort window",
		"SELECT SUM(x) OVER (), RANK() OVER (ORDER BY x) FROM t":                                                "sort MERGE window window",
		"SELECT RANK() OVER (PARTITION BY a ORDER BY SUM(x)) FROM t GROUP BY a":                                 "partial HASH final sort window",
	} {
		if got := stages(t, query); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}
