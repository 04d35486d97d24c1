package minicluster_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/flottdb/flott/pkg/minicluster"
)

// endless yields more rows than anybody reads.
const endless = "WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9), h AS (SELECT a.n FROM d a, d b, d c) SELECT a.n FROM h a, h b, h c, h e"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T, settings map[string]string) *minicluster.Cluster {
	t.Helper()
	c, err := minicluster.Start(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func lastRow(t *testing.T, c *minicluster.Cluster, statement string, params ...any) (row []any, err error) {
	rows, err := c.Query(t.Context(), statement, params...)
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		row = rows.Values()
	}
	return row, rows.Err()
}

func TestValuesKeepTheirTypes(t *testing.T) {
	c := start(t, map[string]string{"table.local-time-zone": "Europe/Berlin"})
	// Berlin's clocks showed this time twice.
	ambiguous := time.Date(2024, 10, 27, 1, 30, 0, 123456000, time.UTC)
	for _, value := range []any{
		nil, true, int64(math.MinInt64), 0.1, math.Inf(-1), minicluster.Decimal("-12345678901234567890123.50"), "it's é", []byte{0, 255}, ambiguous,
	} {
		if row, err := lastRow(t, c, "SELECT ?", value); err != nil || !cmp.Equal(row, []any{value}) {
			t.Errorf("%#v came back as %#v, %v", value, row, err)
		}
	}
	row, err := lastRow(t, c, "SELECT DATE '1969-12-31', TIMESTAMP '2024-02-29 01:02:03', TIME '01:00:00', INTERVAL '1' YEAR, INTERVAL '2' HOUR, ?", float32(0.5))
	want := []any{time.Unix(-86400, 0), time.Date(2024, 2, 29, 1, 2, 3, 0, time.UTC), time.Hour, int64(12), 2 * time.Hour, 0.5}
	if diff := cmp.Diff(want, row); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestParameterKeepsNanosecondsWhereTheyAreHeld(t *testing.T) {
	c := start(t, map[string]string{"table.local-time-zone": "UTC"})
	fine := time.Date(2024, 5, 1, 9, 30, 0, 123456789, time.UTC)
	row, err := lastRow(t, c, `SELECT ?, CAST(? AS TIMESTAMP(9)),
		? = TIMESTAMP '2024-05-01 09:30:00.123456789', ? = TIMESTAMP '2024-05-01 09:30:00.123456'`, fine, fine, fine, fine)
	if diff := cmp.Diff([]any{fine.Truncate(time.Microsecond), fine, true, true}, row); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := lastRow(t, c, "CREATE TABLE t (ns TIMESTAMP(9), us TIMESTAMP) WITH ('format' = 'parquet', 'path' = '"+t.TempDir()+"')"); err != nil {
		t.Fatal(err)
	}
	if _, err := lastRow(t, c, "INSERT INTO t VALUES (?, ?)", fine, fine); err != nil {
		t.Fatal(err)
	}
	row, err = lastRow(t, c, "SELECT * FROM t")
	if diff := cmp.Diff([]any{fine, fine.Truncate(time.Microsecond)}, row); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestStatementsShareASession(t *testing.T) {
	c := start(t, nil)
	for _, step := range [][2]string{
		{"CREATE TEMPORARY VIEW v AS SELECT FROM_UNIXTIME(0)", "OK"},
		{"SET 'table.local-time-zone' = 'Asia/Tokyo'", "OK"},
		{"SELECT * FROM v", "1970-01-01 09:00:00"},
		{"EXPLAIN ANALYZE SELECT * FROM v", "Phases: plan"},
	} {
		if row, err := lastRow(t, c, step[0]); err != nil || !strings.Contains(row[0].(string), step[1]) {
			t.Errorf("%s: %v, %v", step[0], row, err)
		}
	}
}

func TestWriteRunsOnceBesideChangesOfTheSession(t *testing.T) {
	c, done := start(t, nil), make(chan struct{})
	var setter sync.WaitGroup
	defer setter.Wait()
	defer close(done)
	setter.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if _, err := lastRow(t, c, "SET 'parallelism.default' = '1'"); err != nil {
				t.Error(err)
			}
		}
	})
	for i := range 5 {
		if _, err := lastRow(t, c, fmt.Sprintf("CREATE TEMPORARY TABLE t%d WITH ('format' = 'csv', 'path' = '%s') AS SELECT 1 AS n", i, t.TempDir())); err != nil {
			t.Fatal(err)
		}
		if row, err := lastRow(t, c, fmt.Sprint("SELECT COUNT(*) FROM t", i)); err != nil || row[0] != int64(1) {
			t.Error(row, err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	if _, err := minicluster.Start(t.Context(), map[string]string{"rest.prot": "1"}); err == nil || !strings.Contains(err.Error(), "rest.port") {
		t.Errorf("an unknown key: %v", err)
	}
	c := start(t, nil)
	for want, param := range map[string]any{"division by zero": 0, "parameter 1: a struct {}": struct{}{}, "not valid UTF-8": "\xff"} {
		if _, err := lastRow(t, c, "SELECT 1 / ?", param); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryWayToEndAQueryFreesItsSlot(t *testing.T) {
	c := start(t, map[string]string{"taskmanager.numberOfTaskSlots": "1"})
	open := func(ctx context.Context) *minicluster.Rows {
		rows, err := c.Query(ctx, endless)
		if err != nil || !rows.Next() || rows.Columns()[0] != (minicluster.Column{Name: "n", Type: "INT"}) {
			t.Fatal(err, rows)
		}
		return rows
	}
	if rows := open(t.Context()); rows.Close() != nil || rows.Next() || rows.Err() != nil {
		t.Errorf("after Close: %v", rows.Err())
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := open(ctx)
	cancel()
	orphaned := open(t.Context())
	if cancelled.Next() || !errors.Is(cancelled.Err(), context.Canceled) {
		t.Errorf("after the context ended: %v", cancelled.Err())
	}
	if c.Close() != nil || orphaned.Next() || !errors.Is(orphaned.Err(), minicluster.ErrClosed) {
		t.Errorf("after the cluster closed: %v", orphaned.Err())
	}
	if _, err := c.Query(t.Context(), "SHOW TABLES"); !errors.Is(err, minicluster.ErrClosed) {
		t.Errorf("on a closed cluster: %v", err)
	}
}

func TestHostIsLeftAlone(t *testing.T) {
	settings := func() [3]uint64 {
		samples := []metrics.Sample{{Name: "/gc/gogc:percent"}, {Name: "/gc/gomemlimit:bytes"}}
		metrics.Read(samples)
		return [3]uint64{samples[0].Value.Uint64(), samples[1].Value.Uint64(), uint64(runtime.GOMAXPROCS(0))}
	}
	before := settings()
	if _, err := lastRow(t, start(t, map[string]string{"taskmanager.memory.managed.size": "32mb"}), "SELECT 1"); err != nil || settings() != before {
		t.Errorf("the runtime's settings went from %v to %v: %v", before, settings(), err)
	}
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pprof/", nil)); pattern != "" {
		t.Error("the profiler is on the host's default mux")
	}
}
