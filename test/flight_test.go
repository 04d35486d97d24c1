package test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	_ "github.com/apache/arrow-go/v18/arrow/flight/flightsql/driver"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/test/harness"
)

type checker struct {
	t   *testing.T
	ctx context.Context
}

func (c checker) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c checker) is(got any, want string) {
	c.t.Helper()
	if text := fmt.Sprint(got); text != want {
		c.t.Errorf("got %.1000s, want %s", text, want)
	}
}

// flier is a client whose methods fail the test on an error.
type flier struct {
	checker
	*flightsql.Client
}

func fly(t *testing.T, c *harness.Cluster) flier {
	return flier{checker{t, t.Context()}, c.Flight(flight.NewClientCookieMiddleware())}
}

func (f flier) rows(info *flight.FlightInfo, err error) [][]any {
	f.t.Helper()
	f.must(err)
	rows, err := harness.Fetch(f.ctx, f.Client, info)
	f.must(err)
	return rows
}

func (f flier) query(text string) [][]any {
	f.t.Helper()
	return f.rows(f.Execute(f.ctx, text))
}

func (f flier) update(text string) int64 {
	f.t.Helper()
	count, err := f.ExecuteUpdate(f.ctx, text)
	f.must(err)
	return count
}

func (f flier) prepare(text string) *flightsql.PreparedStatement {
	f.t.Helper()
	statement, err := f.Prepare(f.ctx, text)
	f.must(err)
	return statement
}

// bind takes each column of parameters as JSON.
func (f flier) bind(statement *flightsql.PreparedStatement, t []arrow.DataType, columns ...string) *flightsql.PreparedStatement {
	f.t.Helper()
	fields, arrays := make([]arrow.Field, len(t)), make([]arrow.Array, len(t))
	for i, text := range columns {
		var err error
		fields[i] = arrow.Field{Name: fmt.Sprint(i), Type: t[i], Nullable: true}
		arrays[i], _, err = array.FromJSON(memory.DefaultAllocator, t[i], strings.NewReader(text))
		f.must(err)
	}
	statement.SetParameters(array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, -1))
	return statement
}

func (f flier) refused(err error, code codes.Code, message string) {
	f.t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), message) {
		f.t.Errorf("got %v, want %s with %q", err, code, message)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func arrowTypes(schema *arrow.Schema) (names []string) {
	for _, field := range schema.Fields() {
		names = append(names, field.Type.String())
	}
	return names
}

func flightTable(t *testing.T, declaration string) string {
	return fmt.Sprintf("CREATE TABLE %s WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'parquet')", declaration, t.TempDir())
}

func TestFlightSQL(t *testing.T) {
	c := harness.Start(t, 2)
	for name, test := range map[string]func(flier, *harness.Cluster){
		"queries": flightQueries, "writes": flightWrites, "parameters": flightParameters, "cancels": flightCancels,
		"sessions": flightSessions, "as JDBC": flightAsJDBC, "nanoseconds": flightNanoseconds, "catalog": flightCatalog, "driver": flightDriver,
	} {
		t.Run(name, func(t *testing.T) { test(fly(t, c), c) })
	}
	c.AwaitIdle()
}

func flightQueries(f flier, c *harness.Cluster) {
	var overview map[string]any
	c.Get("/v1/overview", &overview)
	f.is(fmt.Sprint("127.0.0.1:", overview["flight-sql-port"]), c.JobManager.FlightSQL)
	f.must(errorOf(f.Client.Client.AuthenticateBasicToken(f.ctx, "anybody", "anything")))

	const grouped = "SELECT quantity, COUNT(*) FROM sales GROUP BY quantity ORDER BY quantity"
	f.is(c.FlightRows(grouped), strings.ReplaceAll(c.Rows(grouped), ",", " "))
	f.is(f.query("SELECT id FROM sales WHERE id < 0"), "[]")
	// One batch of these is larger than a message may be.
	f.is(len(f.query("SELECT id, REPEAT(region, 2000) FROM sales ORDER BY id LIMIT 1000")), "1000")
	f.refused(errorOf(f.Execute(f.ctx, "SELECT idd FROM sales")), codes.InvalidArgument, `line 1, column 8: no column "idd"`)
	f.refused(errorOf(f.Execute(f.ctx, "")), codes.InvalidArgument, "")
	f.refused(errorOf(f.BeginTransaction(f.ctx)), codes.Unimplemented, "auto-commit")

	path := filepath.Join(f.t.TempDir(), "late.csv")
	f.must(os.WriteFile(path, []byte(strings.Repeat("1234567\n", 3_000_000)+"oops\n"), 0o600))
	f.update("SET 'parallelism.default' = '1'")
	f.update("CREATE TEMPORARY TABLE late (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '" + path + "')")
	info, err := f.Execute(f.ctx, "SELECT n, n + 1, n + 2, n + 3 FROM late")
	f.must(err)
	reader, err := f.DoGet(f.ctx, info.GetEndpoint()[0].GetTicket())
	f.must(err)
	records := 0
	for reader.Next() {
		records++
	}
	f.is(records > 0, "true")
	f.refused(reader.Err(), codes.InvalidArgument, "oops")
}

func flightWrites(f flier, _ *harness.Cluster) {
	create := f.prepare(flightTable(f.t, "written (n INT, s STRING)"))
	f.is(create.DatasetSchema().NumFields(), "0")
	f.is(f.query("SHOW TABLES LIKE 'written'"), "[]")
	f.must(errorOf(create.ExecuteUpdate(f.ctx)))
	f.is(f.update("INSERT INTO written VALUES (1, 'a'), (2, 'b')"), "2")

	info, err := f.Execute(f.ctx, "INSERT INTO written VALUES (3, 'c')")
	f.is(f.query("SELECT COUNT(*) FROM written"), "[[3]]")
	f.is(f.rows(info, err), "[[1]]")
	f.refused(errorOf(harness.Fetch(f.ctx, f.Client, info)), codes.NotFound, "fetched before")

	both := []arrow.DataType{arrow.PrimitiveTypes.Int64, arrow.BinaryTypes.String}
	for _, text := range []string{"INSERT INTO written VALUES (?, ?); -- joined", "INSERT INTO written SELECT ?, ?"} {
		insert := f.prepare(text)
		f.is(arrowTypes(insert.ParameterSchema()), "[int64 utf8]")
		count, err := f.bind(insert, both, `[4, 5, null]`, `["it's", null, "?"]`).ExecuteUpdate(f.ctx)
		f.must(err)
		f.is(count, "3")
	}
	f.is(f.query("SELECT COUNT(*), SUM(n), COUNT(s) FROM written"), "[[9 24 7]]")
	bad := func(text string) error {
		return errorOf(f.bind(f.prepare(text), both[1:], `["6", "x"]`).ExecuteUpdate(f.ctx))
	}
	f.refused(bad("INSERT INTO written (n) VALUES (CAST(? AS INT))"), codes.InvalidArgument, "cannot cast 'x'")
	f.is(f.query("SELECT COUNT(*) FROM written"), "[[9]]")
	f.refused(bad("INSERT INTO written (n) SELECT CAST(? AS INT)"), codes.InvalidArgument, "row 2 of the parameters failed")
	f.is(f.update(flightTable(f.t, "copied")+" AS SELECT * FROM written"), "10")
}

func flightParameters(f flier, _ *harness.Cluster) {
	f.must(errorOf(f.prepare("SET 'table.local-time-zone' = 'Asia/Tokyo'").ExecuteUpdate(f.ctx)))
	for _, c := range []struct {
		t           arrow.DataType
		value, want string
	}{
		{arrow.FixedWidthTypes.Boolean, `true`, "TRUE"},
		{arrow.PrimitiveTypes.Int8, `-128`, "-128"},
		{arrow.PrimitiveTypes.Int64, `9007199254740993`, "9007199254740993"},
		{arrow.PrimitiveTypes.Uint64, `18446744073709551615`, "18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, `0.1`, "0.1"},
		{arrow.PrimitiveTypes.Float64, `"-Inf"`, "-Infinity"},
		{&arrow.Decimal128Type{Precision: 38, Scale: 2}, `"-123456789012345678901234567890123456.70"`, "-123456789012345678901234567890123456.70"},
		{arrow.BinaryTypes.LargeString, `" ' é "`, " ' é "},
		{arrow.BinaryTypes.Binary, `"aGk="`, "hi"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `"a"`, "a"},
		{arrow.FixedWidthTypes.Date32, `"2024-02-29"`, "2024-02-29"},
		{arrow.FixedWidthTypes.Time64ns, `"01:02:03.123456789"`, "01:02:03.123456"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `"1969-12-31 23:59:59.123456789"`, "1969-12-31 23:59:59.123456"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"}, `86400`, "1970-01-02 09:00:00.000000"},
		{arrow.FixedWidthTypes.Duration_s, `90`, "+0 00:01:30"},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `{"months": 14, "days": 0, "nanoseconds": 0}`, "+1-02"},
		{arrow.Null, `null`, "<nil>"},
	} {
		statement := f.prepare("SELECT CAST(? AS STRING)")
		f.is(f.rows(f.bind(statement, []arrow.DataType{c.t}, "["+c.value+"]").Execute(f.ctx)), "[["+c.want+"]]")
		f.is(f.rows(f.bind(statement, []arrow.DataType{c.t}, "[null]").Execute(f.ctx)), "[[<nil>]]")
	}

	statement := f.prepare("SELECT id, price FROM products WHERE id > ? ORDER BY id LIMIT ?")
	f.is(arrowTypes(statement.DatasetSchema()), "[int32 decimal(8, 2)]")
	f.refused(errorOf(statement.Execute(f.ctx)), codes.InvalidArgument, "the statement has 2 and the request gives 0")
	two := []arrow.DataType{arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64}
	f.is(f.rows(f.bind(statement, two, "[2]", "[1]").Execute(f.ctx))[0][0], "3")
	f.refused(errorOf(f.bind(statement, two, "[1, 2]", "[1, 2]").Execute(f.ctx)), codes.InvalidArgument, "one row of parameters")
	f.refused(errorOf(f.bind(statement, two[:1], "[1]").Execute(f.ctx)), codes.InvalidArgument, "gives 1")
	two[0] = arrow.ListOf(two[0])
	f.refused(errorOf(f.bind(statement, two, "[[1]]", "[1]").Execute(f.ctx)), codes.InvalidArgument, "parameter 1: the Arrow type list")
	handle := statement.Handle()
	f.must(statement.Close(f.ctx))
	f.refused(errorOf(flightsql.NewPreparedStatement(f.Client, handle).Execute(f.ctx)), codes.NotFound, "prepare it again")
}

func flightCancels(f flier, c *harness.Cluster) {
	info, err := f.Execute(f.ctx, busy)
	f.must(err)
	fetched := make(chan error)
	go func() { fetched <- errorOf(harness.Fetch(f.ctx, f.Client, info)) }()
	c.AwaitJob("RUNNING")
	answer, err := f.CancelFlightInfo(f.ctx, &flight.CancelFlightInfoRequest{Info: info})
	f.must(err)
	f.is(answer.GetStatus(), flight.CancelStatusCancelled.String())
	f.refused(<-fetched, codes.Canceled, "cancelled")

	info, err = f.Execute(f.ctx, flood)
	f.must(err)
	reading, hangUp := context.WithCancel(f.ctx)
	defer hangUp()
	f.must(errorOf(f.DoGet(reading, info.GetEndpoint()[0].GetTicket())))
	hangUp()
	c.AwaitIdle()
}

func flightSessions(f flier, c *harness.Cluster) {
	f.update("CREATE DATABASE elsewhere")
	f.refused(errorOf(f.ExecuteUpdate(f.ctx, "USE elsewhere")), codes.FailedPrecondition, "run any query first")
	f.query("SELECT 1")
	f.update("USE elsewhere")
	f.update("CREATE TEMPORARY VIEW mine AS SELECT 7")
	f.is(f.query("SELECT * FROM mine"), "[[7]]")
	f.update("CREATE TEMPORARY VIEW dropped AS SELECT 8")
	f.update("DROP VIEW dropped")
	f.refused(errorOf(f.Execute(f.ctx, "SELECT * FROM dropped")), codes.InvalidArgument, "no table")
	fly(f.t, c).update("DROP TEMPORARY VIEW IF EXISTS mine")
	f.is(fly(f.t, c).query("SHOW CURRENT DATABASE"), "[[default_database]]")

	options, err := flight.NewSessionOptionValues(map[string]any{"schema": "default_database", "parallelism.default": int64(3), "rest.port": "1", "catalog": "other"})
	f.must(err)
	set, err := f.SetSessionOptions(f.ctx, &flight.SetSessionOptionsRequest{SessionOptions: options})
	f.must(err)
	f.is([]any{len(set.GetErrors()), set.GetErrors()["rest.port"].GetValue(), set.GetErrors()["catalog"].GetValue()}, "[2 INVALID_NAME INVALID_VALUE]")
	got, err := f.GetSessionOptions(f.ctx, &flight.GetSessionOptionsRequest{})
	f.must(err)
	f.is(got.GetSessionOptions()["schema"].GetStringValue()+got.GetSessionOptions()["parallelism.default"].GetStringValue(), "default_database3")
	f.must(errorOf(f.CloseSession(f.ctx, &flight.CloseSessionRequest{})))
	f.refused(errorOf(f.Execute(f.ctx, "SELECT * FROM elsewhere.mine")), codes.InvalidArgument, "no table")

	first := fly(f.t, c)
	f.must(errorOf(first.SetSessionOptions(f.ctx, &flight.SetSessionOptionsRequest{SessionOptions: options})))
	f.is(strings.Contains(fmt.Sprint(first.query("SET")), "[parallelism.default 3]"), "true")

	f.Client = c.Flight()
	f.query("SELECT 1")
	f.refused(errorOf(f.SetSessionOptions(f.ctx, &flight.SetSessionOptionsRequest{SessionOptions: options})), codes.FailedPrecondition, "returns cookies")
	f.refused(errorOf(f.ExecuteUpdate(f.ctx, "USE elsewhere")), codes.FailedPrecondition, "returns cookies")
}

func flightCatalog(f flier, _ *harness.Cluster) {
	f.update("CREATE DATABASE shop")
	f.update(flightTable(f.t, "shop.a_b (k INT NOT NULL, d DECIMAL(9,3), PRIMARY KEY (k) NOT ENFORCED)"))
	f.update("CREATE VIEW shop.axb AS SELECT d FROM shop.a_b")
	gone := filepath.Join(f.t.TempDir(), "gone.csv")
	f.must(os.WriteFile(gone, []byte("a\n1\n"), 0o600))
	f.update("CREATE TABLE shop.gone WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '" + gone + "')")
	f.must(os.Remove(gone))

	f.is(f.rows(f.GetCatalogs(f.ctx)), "[[default_catalog]]")
	f.is(f.rows(f.GetTableTypes(f.ctx)), "[[LOCAL TEMPORARY] [SYSTEM TABLE] [TABLE] [VIEW]]")
	f.is(f.rows(f.GetDBSchemas(f.ctx, &flightsql.GetDBSchemasOpts{DbSchemaFilterPattern: new("s%")})), "[[default_catalog shop]]")
	f.is(f.rows(f.GetTables(f.ctx, &flightsql.GetTablesOpts{Catalog: new("other")})), "[]")
	f.is(f.rows(f.GetTables(f.ctx, &flightsql.GetTablesOpts{TableNameFilterPattern: new(`a\_b`)})), "[[default_catalog shop a_b TABLE]]")
	f.is(f.rows(f.GetTables(f.ctx, &flightsql.GetTablesOpts{TableNameFilterPattern: new("a_b"), TableTypes: []string{"VIEW"}})), "[[default_catalog shop axb VIEW]]")
	var described []any
	for _, row := range f.rows(f.GetTables(f.ctx, &flightsql.GetTablesOpts{DbSchemaFilterPattern: new("shop"), IncludeSchema: true})) {
		schema, err := flight.DeserializeSchema(row[4].([]byte), memory.DefaultAllocator)
		f.must(err)
		described = append(described, row[2], arrowTypes(schema))
	}
	f.is(described, "[a_b [int32 decimal(9, 3)] axb [decimal(9, 3)] gone []]")
	table := flightsql.TableRef{Table: "a_b"}
	f.is(f.rows(f.GetPrimaryKeys(f.ctx, table)), "[[default_catalog shop a_b k 1 <nil>]]")
	f.is(f.rows(f.GetImportedKeys(f.ctx, table)), "[]")
	f.is(f.rows(f.GetExportedKeys(f.ctx, table)), "[]")
	f.is(f.rows(f.GetCrossReference(f.ctx, table, table)), "[]")
	f.is(f.rows(f.GetXdbcTypeInfo(f.ctx, new(int32(3))))[0][:3], "[DECIMAL 3 38]")
	for _, row := range f.rows(f.GetXdbcTypeInfo(f.ctx, nil)) {
		f.query(fmt.Sprintf("SELECT CAST(NULL AS %s)", row[0]))
	}
	f.is(f.rows(f.GetSqlInfo(f.ctx, []flightsql.SqlInfo{flightsql.SqlInfoFlightSqlServerName, 99999})), "[[0 [0 Flott]]]")
	f.is(len(f.rows(f.GetSqlInfo(f.ctx, nil))) > 80, "true")
}

func flightDriver(f flier, c *harness.Cluster) {
	db, err := sql.Open("flightsql", "flightsql://someone:secret@"+c.JobManager.FlightSQL)
	f.must(err)
	defer db.Close()
	var count int
	f.must(db.QueryRowContext(f.ctx, "SELECT COUNT(*) FROM products WHERE name <> ? AND id < ?", "none", 3).Scan(&count))
	f.is(count, "3")
}

func TestFlightSQLForgetsClientsThatLeave(t *testing.T) {
	c := harness.Start(t, 1, "rest.result.idle-timeout=1s", "flight-sql.idle-timeout=500ms")
	f, other := fly(t, c), fly(t, c)
	other.query("SELECT 1")
	other.update("USE information_schema")
	statement := f.prepare("SELECT 1")
	unread, err := f.Execute(f.ctx, flood)
	f.must(err)
	stalled, err := f.Execute(f.ctx, flood)
	f.must(err)
	reader, err := f.DoGet(f.ctx, stalled.GetEndpoint()[0].GetTicket())
	f.must(err)
	c.AwaitIdle()
	for _, info := range []*flight.FlightInfo{unread, stalled} {
		harness.Eventually(t, "a ticket to be forgotten", func() bool {
			return status.Code(errorOf(f.CancelFlightInfo(f.ctx, &flight.CancelFlightInfoRequest{Info: info}))) == codes.NotFound
		})
	}
	for reader.Next() {
		reader.RecordBatch()
	}
	f.refused(reader.Err(), codes.Canceled, "read nothing")
	f.refused(errorOf(statement.Execute(f.ctx)), codes.NotFound, "has expired")
	f.refused(errorOf(other.Execute(f.ctx, "SELECT 1")), codes.NotFound, "the session has expired")
}
