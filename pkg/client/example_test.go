package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	"github.com/flottdb/flott/pkg/client"
)

func Example() {
	address, stop := clustertest.Serve(nil) // stands in for your JobManager
	err := printTotals(context.Background(), address)
	if stop(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// north 14.75
	// south 8.00
}

func printTotals(ctx context.Context, address string) error {
	cluster, err := client.New(client.Options{Addresses: []string{address}})
	if err != nil {
		return err
	}
	defer cluster.Close()

	rows, err := cluster.Query(ctx, `
		SELECT region, SUM(price)
		FROM (VALUES ('north', 4.50), ('south', 8.00), ('north', 10.25), ('south', 0.99)) AS sales(region, price)
		WHERE price > ? GROUP BY region ORDER BY region`, 1)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		row := rows.Values()
		fmt.Println(row[0].(string), row[1].(client.Decimal))
	}
	return rows.Err()
}
