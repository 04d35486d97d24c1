package minicluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/flottdb/flott/pkg/minicluster"
)

func Example() {
	if err := printTotals(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// north 2 14.75
	// south 1 8.00
}

func printTotals(ctx context.Context) error {
	cluster, err := minicluster.Start(ctx, map[string]string{"taskmanager.memory.managed.size": "256mb"})
	if err != nil {
		return err
	}
	defer cluster.Close()

	rows, err := cluster.Query(ctx, `
		SELECT region, COUNT(*), SUM(price)
		FROM (VALUES ('north', 4.50), ('south', 8.00), ('north', 10.25), ('south', 0.99)) AS sales(region, price)
		WHERE price > ? GROUP BY region ORDER BY region`, 1)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		row := rows.Values()
		fmt.Println(row[0].(string), row[1].(int64), row[2].(minicluster.Decimal))
	}
	return rows.Err()
}
