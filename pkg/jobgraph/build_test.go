package jobgraph_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	"github.com/flottdb/flott/pkg/client"
	jg "github.com/flottdb/flott/pkg/jobgraph"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ordersFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "orders.csv")
	if err := os.WriteFile(path, []byte("id,customer,price\n1,1,1.50\n2,1,2.50\n3,2,7.00\n4,9,\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGraphsRun(t *testing.T) {
	address, stop := clustertest.Serve(nil)
	defer stop()
	cluster, err := client.New(client.Options{Addresses: []string{address}})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()

	id, price, name := jg.Col("id"), jg.Col("price"), jg.Col("name")
	columns := []jg.Column{{Name: "id", Type: "INT"}, {Name: "customer", Type: "INT"}, {Name: "price", Type: "DECIMAL(5,2)"}}
	path := ordersFile(t)
	orders := jg.Scan(jg.Table{Path: path, Columns: columns, Options: map[string]string{"csv.header": "true"}}).As("o")
	customers := jg.Values([]string{"id", "name"}, []any{1, "ann"}, []any{2, "bo"}, []any{3, nil}).As("c")
	on := jg.Col("o", "customer").Eq(jg.Col("c", "id"))
	copied := jg.Table{Path: t.TempDir(), Format: "parquet", Columns: columns, PartitionedBy: []string{"customer"}}
	count := func(r jg.Relation) jg.Relation { return r.Aggregate(nil, jg.Call("count")) }
	for _, test := range []struct {
		relation jg.Relation
		want     string
	}{
		{jg.Scan(jg.Table{Path: path}).Sort(id.Desc()).Limit(1).Limit(5), "[4 9 <nil>]"},
		{orders.Filter(id.Ne(jg.Lit(1))).Filter(price.IsNull().Not().And(id.Le(jg.Lit(2)).Or(id.Ge(jg.Lit(9))))).Project(price.Mul(jg.Lit(2)), id.Sub(jg.Lit(3)).Cast("STRING")), "[5.00 -1]"},
		{orders.Aggregate([]jg.Expr{id.Div(jg.Lit(3)).Cast("INT").Lt(jg.Lit(9)).As("k"), jg.Lit(7)}, jg.Call("COUNT", jg.Col("customer")).Distinct()), "[true 7 3]"},
		{orders.Join(jg.Inner, customers, on).Aggregate([]jg.Expr{name}, jg.Call("SUM", price).As("total")).Sort(jg.Col("total").Desc()), "[bo 7.00][ann 4.00]"},
		{orders.Join(jg.Left, customers.Filter(name.Like(jg.Lit("b%"))), on).Project(jg.Col("o", "id"), name).Sort(id.Desc()).Limit(2), "[4 <nil>][3 bo]"},
		{count(orders.Join(jg.Right, customers, on)), "[4]"},
		{count(orders.Join(jg.Full, customers, on)), "[5]"},
		{count(orders.Join(jg.Semi, customers, on)), "[3]"},
		{orders.Join(jg.Anti, customers, on), "[4 9 <nil>]"},
		{count(orders.Join(jg.Inner, orders.As("p"), jg.Col("o", "id").Add(jg.Lit(1)).Eq(jg.Col("p", "id")))), "[3]"},
		{count(orders.Sort(id.Asc()).Limit(2).Filter(id.Gt(jg.Lit(1)))), "[1]"},
		{count(orders.Filter(jg.Lit(false))), "[0]"},
		{orders.Overwrite(copied), "[4]"},
		{orders.Filter(id.Eq(jg.Lit(1))).Insert(copied), "[1]"},
		{count(jg.Scan(copied)), "[5]"},
	} {
		graph, err := test.relation.Build(t.Context(), jg.Options{Parallelism: 3})
		if err != nil {
			t.Errorf("want %s, got %v", test.want, err)
			continue
		}
		rows, err := cluster.Submit(t.Context(), client.Job{Graph: graph})
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for rows.Next() {
			fmt.Fprint(&got, rows.Values())
		}
		if rows.Err() != nil || got.String() != test.want {
			t.Errorf("got %s, %v; want %s", &got, rows.Err(), test.want)
		}
	}
}

func TestOptionsReachTheGraph(t *testing.T) {
	serialized, err := jg.Scan(jg.Table{Path: ordersFile(t)}).Build(t.Context(), jg.Options{Name: "n", Parallelism: 3, Settings: map[string]string{"execution.timeout": "5s"}})
	g := &pb.JobGraph{}
	if err != nil || proto.Unmarshal(serialized, g) != nil {
		t.Fatal(err)
	}
	if g.GetName() != "n" || g.GetVertices()[0].GetParallelism() != 3 || g.GetConfig()["execution.timeout"] != "5s" {
		t.Error(g)
	}
}

func TestMistakesNameTheirStep(t *testing.T) {
	orders, id := jg.Scan(jg.Table{Path: ordersFile(t)}), jg.Col("id")
	deep := id
	for range 2000 {
		deep = deep.Add(id)
	}
	hole := jg.Table{Columns: []jg.Column{{Name: "n", Type: "INT"}}, Options: map[string]string{"connector": "blackhole"}}
	for want, relation := range map[string]jg.Relation{
		`^Filter at build_test.go:\d+: .*did you mean "price"`: orders.Filter(jg.Col("prize").IsNull()).Project(id),
		`^Filter at .*BOOLEAN`:                                 orders.Filter(id),
		`^Project at .*ARRAY`:                                  orders.Project(id.Add(jg.Call("ARRAY", id))),
		`^Project at .*INTT`:                                   orders.Project(id.Cast("ARRAY<INTT>")),
		`^Project at .*no SQL type`:                            orders.Project(jg.Lit(t)),
		`^Project at .*Expr is empty`:                          orders.Project(jg.Expr{}),
		`^Project at .*needs a column`:                         orders.Project(),
		`^Project at .*sort last`:                              orders.Sort(id.Asc()).Project(id),
		`^Project at .*deep`:                                   orders.Project(deep),
		`^Aggregate at .*"id"`:                                 orders.Aggregate(nil, id),
		`^Join at .*ambiguous`:                                 orders.Join(jg.Inner, orders, id.Eq(id)),
		`^Join at .*Relation is empty`:                         orders.Join(jg.Inner, jg.Relation{}, id),
		`^Values at .*row 1 has 2`:                             jg.Values([]string{"a"}, []any{1, 2}),
		`^Scan at .*missing.csv`:                               jg.Scan(jg.Table{Path: filepath.Join(t.TempDir(), "missing.csv")}),
		`^Insert at .*column`:                                  orders.Insert(hole),
		`^Limit at .*can follow a write`:                       orders.Project(id).Insert(hole).Limit(1),
	} {
		if _, err := relation.Build(t.Context(), jg.Options{}); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
