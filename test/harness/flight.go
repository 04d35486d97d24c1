package harness

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// Flight returns a Flight SQL client with a connection of its own, which is closed with the test.
func (c *Cluster) Flight(middleware ...flight.ClientMiddleware) *flightsql.Client {
	c.t.Helper()
	client, err := flightsql.NewClient(c.JobManager.FlightSQL, nil, middleware, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = client.Close() })
	return client
}

// FlightRows returns the rows of a statement that must succeed over Flight SQL, as Fetch does.
func (c *Cluster) FlightRows(sql string) [][]any {
	c.t.Helper()
	client := c.Flight()
	info, err := client.Execute(c.t.Context(), sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	rows, err := Fetch(c.t.Context(), client, info)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

// Fetch reads a result, as ReadRecords does.
func Fetch(ctx context.Context, client *flightsql.Client, info *flight.FlightInfo) ([][]any, error) {
	reader, err := client.DoGet(ctx, info.GetEndpoint()[0].GetTicket())
	if err != nil {
		return nil, err
	}
	return ReadRecords(reader)
}

// ReadRecords uses up a reader. NULL is nil, a number or BOOLEAN has its Go type, BYTES are []byte, a nested value is
// a json.RawMessage, and the others are Arrow's text for them.
func ReadRecords(reader array.RecordReader) (rows [][]any, err error) {
	defer reader.Release()
	for reader.Next() {
		for i := range int(reader.RecordBatch().NumRows()) {
			var row []any
			for _, column := range reader.RecordBatch().Columns() {
				row = append(row, column.GetOneForMarshal(i))
			}
			rows = append(rows, row)
		}
	}
	return rows, reader.Err()
}
