package sqldriver_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	_ "github.com/flottdb/flott/pkg/sqldriver"
)

func Example() {
	address, stop := clustertest.Serve(nil) // stands in for your JobManager
	err := printTotal(context.Background(), "flott://"+address+"?execution.timeout=1min")
	if stop(); err != nil {
		log.Fatal(err)
	}
	// Output: 2 14.75
}

func printTotal(ctx context.Context, dsn string) error {
	db, err := sql.Open("flott", dsn)
	if err != nil {
		return err
	}
	defer db.Close()

	var count int
	var total string
	err = db.QueryRowContext(ctx, `
		SELECT COUNT(*), SUM(price) FROM (VALUES ('north', 4.50), ('south', 8.00), ('north', 10.25)) AS sales(region, price)
		WHERE region = ?`, "north").Scan(&count, &total)
	if err != nil {
		return err
	}
	fmt.Println(count, total)
	return nil
}
