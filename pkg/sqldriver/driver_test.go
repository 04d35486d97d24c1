package sqldriver_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	"github.com/flottdb/flott/pkg/client"
	"github.com/flottdb/flott/pkg/sqldriver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open returns a pool of one connection, whose first address is dead.
func open(t *testing.T, rest string) *sql.DB {
	address, stop := clustertest.Serve(nil)
	t.Cleanup(stop)
	db := must(sql.Open("flott", "flott://"+clustertest.DeadAddress()+","+address+rest))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func wantError(t *testing.T, err error, kind client.Kind, text string) {
	t.Helper()
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Kind != kind || !strings.Contains(e.Message, text) {
		t.Errorf("got %#v, want %s with %q", err, kind, text)
	}
}

func TestColumnsScanIntoTheirScanTypes(t *testing.T) {
	instant := time.Date(2024, 2, 29, 1, 2, 3, 4000, time.UTC)
	rows := must(open(t, "").QueryContext(t.Context(), "SELECT ?, ?, ?, ?, ?, ?, ?, ?, TIME '01:00:00', ARRAY[1], MAP['a', 1], CAST(NULL AS ROW<a INT>)",
		true, int64(math.MinInt64), float32(0.5), client.Decimal("-1.50"), sql.NullString{String: "é", Valid: true}, []byte{0xff}, &instant, nil))
	defer rows.Close()
	var got []string
	var targets []any
	columns := must(rows.ColumnTypes())
	for _, column := range columns {
		targets = append(targets, reflect.New(column.ScanType()).Interface())
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		for i, target := range targets {
			got = append(got, fmt.Sprint(columns[i].DatabaseTypeName(), " ", reflect.ValueOf(target).Elem()))
		}
	}
	want := []string{
		"BOOLEAN {true true}", "BIGINT {-9223372036854775808 true}", "FLOAT {0.5 true}", "DECIMAL {-1.50 true}", "STRING {é true}", "BYTES [255]",
		"TIMESTAMP_LTZ {2024-02-29 01:02:03.000004 +0000 UTC true}", "NULL <nil>", "TIME {1h0m0s true}", "ARRAY {[1] true}", "MAP {[{a 1}] true}", "ROW {[] false}",
	}
	if diff := cmp.Diff(want, got); rows.Err() != nil || diff != "" {
		t.Error(rows.Err(), diff)
	}
	if precision, scale, ok := columns[3].DecimalSize(); precision != 3 || scale != 2 || !ok {
		t.Error("the decimal's size is ", precision, scale, ok)
	}
}

func TestPreparedWritesCountTheirRows(t *testing.T) {
	db, ctx := open(t, ""), t.Context()
	must(db.ExecContext(ctx, fmt.Sprintf("CREATE TABLE t (n INT) WITH ('path' = '%s', 'format' = 'csv')", t.TempDir())))
	insert := must(db.PrepareContext(ctx, "INSERT INTO t VALUES (?), (?)"))
	defer insert.Close()
	for i := range 2 {
		if n := must(must(insert.ExecContext(ctx, i, 10)).RowsAffected()); n != 2 {
			t.Errorf("%d rows were affected", n)
		}
	}
	if n := must(must(db.ExecContext(ctx, "SELECT COUNT(*) AS `rows` FROM t")).RowsAffected()); n != 0 {
		t.Errorf("a query affected %d rows", n)
	}
	var sum int
	if err := db.QueryRowContext(ctx, "SELECT SUM(n) FROM t").Scan(&sum); err != nil || sum != 21 {
		t.Error(sum, err)
	}
}

func TestSessionEndsWhenItsConnectionIsReturned(t *testing.T) {
	db, ctx := open(t, "/shop"), t.Context()
	must(db.ExecContext(ctx, "CREATE DATABASE shop"))
	conn := must(db.Conn(ctx))
	must(conn.ExecContext(ctx, "USE default_database"))
	var held, pooled string
	err := errors.Join(conn.QueryRowContext(ctx, "SHOW CURRENT DATABASE").Scan(&held), conn.Close(), db.QueryRowContext(ctx, "SHOW CURRENT DATABASE").Scan(&pooled))
	if err != nil || held != "default_database" || pooled != "shop" {
		t.Error(held, pooled, err)
	}
}

func TestOnlyAPinnedConnectionChangesItsSession(t *testing.T) {
	db, ctx := open(t, ""), t.Context()
	for _, statement := range []string{
		"USE information_schema", "SET 'parallelism.default' = '2'", "RESET", "CREATE TEMPORARY VIEW IF NOT EXISTS v AS SELECT 1",
		"CREATE TEMPORARY TABLE IF NOT EXISTS t (n INT) WITH ('connector' = 'blackhole')",
	} {
		_, err := db.ExecContext(ctx, statement)
		wantError(t, err, client.Invalid, "sql.Conn")
		wantError(t, db.QueryRowContext(ctx, statement).Err(), client.Invalid, "sql.Conn")
		prepared, err := db.PrepareContext(ctx, statement)
		if wantError(t, err, client.Invalid, "sql.Conn"); err == nil {
			_ = prepared.Close()
		}

		conn := must(db.Conn(ctx))
		must(conn.ExecContext(ctx, statement))
		prepared = must(conn.PrepareContext(ctx, statement))
		must(prepared.ExecContext(ctx))
		if err := errors.Join(conn.QueryRowContext(ctx, statement).Scan(new(string)), prepared.Close(), conn.Close()); err != nil {
			t.Error(statement, err)
		}
	}
	must(db.ExecContext(ctx, "SET")) // only lists the keys
}

func TestResultThatIsCutShortIsAnError(t *testing.T) {
	db := open(t, "?parallelism.default=1")
	must(db.ExecContext(t.Context(), clustertest.Endless))
	read := func(ctx context.Context, query string, each func()) error {
		rows, err := db.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			each()
		}
		return rows.Err()
	}
	wantError(t, read(t.Context(), "SELECT n, 1 / (n - 300000) FROM numbers", func() {}), client.Invalid, "zero")
	ctx, cancel := context.WithCancel(t.Context())
	if err := read(ctx, "SELECT n FROM numbers", cancel); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if err := db.PingContext(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	db, ctx := open(t, ""), t.Context()
	_, err := db.BeginTx(ctx, nil)
	wantError(t, err, client.Invalid, "no transactions")
	_, err = db.ExecContext(ctx, "SELECT ?", sql.Named("n", 1))
	wantError(t, err, client.Invalid, "by position")
	_, err = db.ExecContext(ctx, "SELECT ?", time.Second)
	wantError(t, err, client.Invalid, "time.Duration")
	_, err = db.ExecContext(ctx, "SELECT ?")
	wantError(t, err, client.Invalid, "number of parameters")

	dead := sql.OpenDB(must(sqldriver.NewConnector(client.Options{Addresses: []string{clustertest.DeadAddress()}})))
	defer dead.Close()
	wantError(t, dead.PingContext(ctx), client.Unavailable, "no JobManager")
}
