package test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-adbc/go/adbc"
	adbcflight "github.com/apache/arrow-adbc/go/adbc/driver/flightsql"
	adbcsql "github.com/apache/arrow-adbc/go/adbc/sqldriver"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flottdb/flott/test/harness"
)

// adbcClient is a connection of Apache's ADBC driver, which is also what Python's adbc_driver_flightsql loads.
type adbcClient struct {
	checker
	adbc.Connection
}

func openADBC(t *testing.T, uri string, options map[string]string) (adbcClient, error) {
	all := map[string]string{adbc.OptionKeyURI: uri, adbcflight.OptionCookieMiddleware: adbc.OptionValueEnabled}
	maps.Copy(all, options)
	a := adbcClient{checker: checker{t, t.Context()}}
	db, err := adbcflight.NewDriver(memory.DefaultAllocator).NewDatabase(all)
	a.must(err)
	t.Cleanup(func() { a.must(db.Close()) })
	if a.Connection, err = db.Open(a.ctx); err == nil {
		t.Cleanup(func() { a.must(a.Close()) })
	}
	return a, err
}

func (a adbcClient) statement(text string) adbc.Statement {
	a.t.Helper()
	statement, err := a.NewStatement()
	a.must(err)
	a.t.Cleanup(func() { a.must(statement.Close()) })
	a.must(statement.SetSqlQuery(text))
	return statement
}

// prepared takes the parameters as a JSON object for each row.
func (a adbcClient) prepared(text, rows string, fields ...arrow.Field) adbc.Statement {
	a.t.Helper()
	statement := a.statement(text)
	a.must(statement.Prepare(a.ctx))
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	a.must(err)
	a.must(statement.Bind(a.ctx, record))
	return statement
}

func (a adbcClient) rows(reader array.RecordReader, err error) [][]any {
	a.t.Helper()
	a.must(err)
	rows, err := harness.ReadRecords(reader)
	a.must(err)
	return rows
}

func (a adbcClient) fetch(statement adbc.Statement) ([][]any, error) {
	reader, _, err := statement.ExecuteQuery(a.ctx)
	if err != nil {
		return nil, err
	}
	return harness.ReadRecords(reader)
}

func (a adbcClient) run(statement adbc.Statement) [][]any {
	a.t.Helper()
	rows, err := a.fetch(statement)
	a.must(err)
	return rows
}

func (a adbcClient) query(text string) [][]any {
	a.t.Helper()
	return a.run(a.statement(text))
}

func (a adbcClient) update(statement adbc.Statement) int64 {
	a.t.Helper()
	count, err := statement.ExecuteUpdate(a.ctx)
	a.must(err)
	return count
}

func (a adbcClient) refused(err error, code adbc.Status, message string) {
	a.t.Helper()
	if got, _ := errors.AsType[adbc.Error](err); got.Code != code || !strings.Contains(got.Msg, message) {
		a.t.Errorf("got %v, want %s with %q", err, code, message)
	}
}

func TestADBC(t *testing.T) {
	c := harness.Start(t, 2)
	for name, test := range map[string]func(adbcClient, *harness.Cluster){
		"queries": adbcQueries, "writes": adbcWrites, "cancel": adbcCancel, "session": adbcSession, "catalog": adbcCatalog, "database/sql": adbcDriver,
	} {
		t.Run(name, func(t *testing.T) {
			a, err := openADBC(t, "grpc://"+c.JobManager.FlightSQL, nil)
			a.must(err)
			test(a, c)
		})
	}
	c.AwaitIdle()
}

func adbcQueries(a adbcClient, c *harness.Cluster) {
	const grouped = "SELECT quantity, COUNT(*) FROM sales GROUP BY quantity ORDER BY quantity"
	a.is(a.query(grouped), strings.ReplaceAll(c.Rows(grouped), ",", " "))
	a.is(len(a.query("SELECT * FROM sales")), "100000")
	a.is(a.query("SELECT id FROM sales WHERE id < 0"), "[]")
	typed, err := json.Marshal(a.query(`SELECT 1.25, DATE '2024-02-29', TIME '01:02:03', TIMESTAMP '2024-02-29 01:02:03.12', ARRAY['a'], MAP['k', 1], ROW(1)`))
	a.must(err)
	a.is(string(typed), `[["1.25","2024-02-29","01:02:03","2024-02-29T01:02:03.12",["a"],[{"key":"k","value":1}],{"EXPR$0":1}]]`)
	a.refused(errorOf(a.fetch(a.statement("SELECT idd FROM sales"))), adbc.StatusInvalidArgument, `line 1, column 8: no column "idd"`)
	a.refused(errorOf(a.fetch(a.statement("SELECT 1 / (id - 99999) FROM sales"))), adbc.StatusInvalidArgument, "by zero")

	schema, err := a.statement(grouped).(adbc.StatementExecuteSchema).ExecuteSchema(a.ctx)
	a.must(err)
	a.is(arrowTypes(schema), "[int32 int64]")
	_, partitions, _, err := a.statement("SELECT 7").ExecutePartitions(a.ctx)
	a.must(err)
	a.is(a.rows(a.ReadPartition(a.ctx, partitions.PartitionIDs[0])), "[[7]]")

	// Python names its parameters so, and gives every integer 64 bits.
	statement := a.prepared("SELECT COUNT(*) FROM products WHERE id < ?", `[{"0": 3}]`, arrow.Field{Name: "0", Type: arrow.PrimitiveTypes.Int64})
	a.is([]any{a.run(statement), a.run(statement)}, "[[[3]] [[3]]]")
	schema, err = statement.GetParameterSchema()
	a.must(err)
	a.is(arrowTypes(schema), "[int64]")
}

func adbcWrites(a adbcClient, _ *harness.Cluster) {
	a.update(a.statement(flightTable(a.t, "written (n INT, s STRING)")))
	a.is(a.update(a.statement("INSERT INTO written VALUES (1, 'a')")), "1")
	a.is(a.query("INSERT INTO written VALUES (2, 'b')"), "[[1]]")
	a.is(a.update(a.prepared("INSERT INTO written VALUES (?, ?)", `[{"n": 3, "s": "it's"}, {"n": 4}]`,
		arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}, arrow.Field{Name: "s", Type: arrow.BinaryTypes.String, Nullable: true})), "2")
	a.is(a.query("SELECT * FROM written ORDER BY n"), "[[1 a] [2 b] [3 it's] [4 <nil>]]")
	a.update(a.statement(flightTable(a.t, "fine (ns TIMESTAMP(9))")))
	a.update(a.prepared("INSERT INTO fine VALUES (?)", `[{"ns": 1000000001}]`, arrow.Field{Name: "ns", Type: &arrow.TimestampType{Unit: arrow.Nanosecond}}))
	a.is(a.query("SELECT CAST(ns AS STRING) FROM fine"), "[[1970-01-01 00:00:01.000000001]]")
	a.refused(a.Connection.(adbc.PostInitOptions).SetOption(adbc.OptionKeyAutoCommit, adbc.OptionValueDisabled), adbc.StatusNotImplemented, "transaction")
}

func adbcCancel(a adbcClient, c *harness.Cluster) {
	ctx, cancel := context.WithCancel(a.ctx)
	defer cancel()
	reader, _, err := a.statement(flood).ExecuteQuery(ctx)
	a.must(err)
	a.is(reader.Next(), "true")
	cancel()
	a.refused(errorOf(harness.ReadRecords(reader)), adbc.StatusCancelled, "")
	c.AwaitIdle()
}

func adbcSession(a adbcClient, _ *harness.Cluster) {
	a.update(a.statement("CREATE TEMPORARY VIEW mine AS SELECT 7"))
	a.is(a.query("SELECT * FROM mine"), "[[7]]")
	a.update(a.statement("CREATE DATABASE elsewhere"))
	options := a.Connection.(adbc.GetSetOptions)
	a.must(options.SetOption(adbc.OptionKeyCurrentDbSchema, "elsewhere"))
	a.must(options.SetOption(adbcflight.OptionSessionOptionPrefix+"parallelism.default", "3"))
	a.is(a.query("SHOW CURRENT DATABASE"), "[[elsewhere]]")
	for key, want := range map[string]string{
		adbc.OptionKeyCurrentCatalog: "default_catalog", adbc.OptionKeyCurrentDbSchema: "elsewhere", adbcflight.OptionSessionOptionPrefix + "parallelism.default": "3",
	} {
		got, err := options.GetOption(key)
		a.must(err)
		a.is(got, want)
	}
}

func adbcCatalog(a adbcClient, _ *harness.Cluster) {
	a.update(a.statement("CREATE DATABASE shop"))
	a.update(a.statement(flightTable(a.t, "shop.prices (k INT NOT NULL, d DECIMAL(9,3))")))
	schema, err := a.GetTableSchema(a.ctx, nil, new("shop"), "prices")
	a.must(err)
	a.is(arrowTypes(schema), "[int32 decimal(9, 3)]")
	a.refused(errorOf(a.GetTableSchema(a.ctx, nil, nil, "missing")), adbc.StatusNotFound, "")
	a.is(a.rows(a.GetTableTypes(a.ctx)), "[[LOCAL TEMPORARY] [SYSTEM TABLE] [TABLE] [VIEW]]")
	a.is(a.rows(a.GetInfo(a.ctx, []adbc.InfoCode{adbc.InfoVendorName, adbc.InfoVendorSql})), "[[0 [0 Flott]] [3 [1 true]]]")

	catalogs := a.rows(a.GetObjects(a.ctx, adbc.ObjectDepthAll, nil, new("shop"), nil, nil, nil))
	var databases []struct {
		Name   string `json:"db_schema_name"`
		Tables []struct {
			Name    string `json:"table_name"`
			Columns []struct {
				Name string `json:"column_name"`
				Type string `json:"xdbc_type_name"`
			} `json:"table_columns"`
		} `json:"db_schema_tables"`
	}
	a.must(json.Unmarshal(catalogs[0][1].(json.RawMessage), &databases))
	a.is([]any{len(catalogs), catalogs[0][0], databases}, "[1 default_catalog [{shop [{prices [{k INT} {d DECIMAL}]}]}]]")
}

func adbcDriver(a adbcClient, c *harness.Cluster) {
	connector, err := adbcsql.Driver{Driver: adbcflight.NewDriver(memory.DefaultAllocator)}.OpenConnector("uri=grpc://" + c.JobManager.FlightSQL)
	a.must(err)
	db := sql.OpenDB(connector)
	defer db.Close()
	var count int
	// That driver binds arguments only to a statement that was prepared.
	statement, err := db.PrepareContext(a.ctx, "SELECT COUNT(*) FROM products WHERE name <> ? AND id < ?")
	a.must(err)
	defer statement.Close()
	a.must(statement.QueryRowContext(a.ctx, "none", int64(3)).Scan(&count))
	a.is(count, "3")

	// It takes only the announced type, and cannot send a decimal.
	priced, err := db.PrepareContext(a.ctx, "SELECT CAST(CAST(0.1 AS DECIMAL(8,2)) + ? AS STRING)")
	a.must(err)
	defer priced.Close()
	var sum string
	a.must(priced.QueryRowContext(a.ctx, 0.2).Scan(&sum))
	a.is(sum, "0.30")
}

func TestADBCOnASecuredCluster(t *testing.T) {
	c := harness.StartSecured(t, 1)
	authority, err := os.ReadFile(c.Authority.File)
	if err != nil {
		t.Fatal(err)
	}
	open := func(options map[string]string) (adbcClient, error) {
		options[adbcflight.OptionSSLRootCerts] = string(authority)
		return openADBC(t, "grpc+tls://"+c.JobManager.FlightSQL, options)
	}
	for _, options := range []map[string]string{
		{adbcflight.OptionAuthorizationHeader: "Bearer " + harness.QueryToken},
		{adbc.OptionKeyUsername: "anybody", adbc.OptionKeyPassword: harness.QueryToken},
	} {
		a, err := open(options)
		a.must(err)
		a.is(a.query(countProducts), c.Rows(countProducts))
		a.refused(errorOf(a.statement("DROP TABLE products").ExecuteUpdate(a.ctx)), adbc.StatusUnauthorized, "admin")
	}
	a, err := open(map[string]string{adbc.OptionKeyUsername: "anybody", adbc.OptionKeyPassword: unknownToken})
	a.refused(err, adbc.StatusUnauthenticated, "token")
}
