package jobgraph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	"github.com/flottdb/flott/pkg/client"
	jg "github.com/flottdb/flott/pkg/jobgraph"
)

func Example() {
	address, stop := clustertest.Serve(nil) // stands in for your JobManager
	err := printTotals(context.Background(), address)
	if stop(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// north 14
	// south 8
}

func printTotals(ctx context.Context, address string) error {
	graph, err := jg.Values([]string{"region", "price"}, []any{"north", 4}, []any{"south", 8}, []any{"north", 10}, []any{"south", 1}).
		Filter(jg.Col("price").Gt(jg.Lit(1))).
		Aggregate([]jg.Expr{jg.Col("region")}, jg.Call("SUM", jg.Col("price")).As("total")).
		Sort(jg.Col("total").Desc()).
		Build(ctx, jg.Options{Name: "totals"})
	if err != nil {
		return err
	}

	cluster, err := client.New(client.Options{Addresses: []string{address}})
	if err != nil {
		return err
	}
	defer cluster.Close()
	rows, err := cluster.Submit(ctx, client.Job{Graph: graph})
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		fmt.Println(rows.Values()...)
	}
	return rows.Err()
}
