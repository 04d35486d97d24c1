package client_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	rest "github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	"github.com/flottdb/flott/pkg/client"
	"github.com/flottdb/flott/pkg/minicluster"
)

const someJobID = "0123456789abcdef0123456789abcdef"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t *testing.T, wrap func(http.Handler) http.Handler) string {
	address, stop := clustertest.Serve(wrap)
	t.Cleanup(stop)
	return address
}

func connect(t *testing.T, settings map[string]string, addresses ...string) *client.Client {
	t.Helper()
	c, err := client.New(client.Options{Addresses: addresses, Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func all[R interface {
	Next() bool
	Values() []any
	Err() error
}](rows R, err error) (result [][]any, _ error) {
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		result = append(result, rows.Values())
	}
	return result, rows.Err()
}

func mustExec(t *testing.T, c *client.Client, sql string) {
	t.Helper()
	if _, err := c.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func wantKind(t *testing.T, err error, kind client.Kind, text string) {
	t.Helper()
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Kind != kind || !strings.Contains(e.Message, text) {
		t.Errorf("got %#v, want %s with %q", err, kind, text)
	}
}

func eachDelivery(t *testing.T, test func(t *testing.T, c *client.Client, address string)) {
	for _, delivery := range []string{"push", "poll"} {
		t.Run(delivery, func(t *testing.T) {
			address := serve(t, nil)
			c := connect(t, map[string]string{"client.result.delivery": delivery, "table.local-time-zone": "Europe/Berlin"}, address)
			mustExec(t, c, clustertest.Endless)
			test(t, c, address)
		})
	}
}

func TestValuesAreThoseOfTheMiniCluster(t *testing.T) {
	const query = `SELECT NULL, TRUE, CAST(-128 AS TINYINT), 9007199254740993, CAST(0.1 AS FLOAT), CAST('NaN' AS DOUBLE),
		CAST('-Infinity' AS FLOAT), 1234567890123456789012345678.0123456789, 'null', '', X'00FF', X'', DATE '0001-01-01',
		TIME '23:59:59.999999', TIMESTAMP '9999-12-31 23:59:59.000001', INTERVAL '-1-2' YEAR TO MONTH, INTERVAL '-1 02:03:04.5' DAY TO SECOND,
		ARRAY[ARRAY[1.5, NULL], ARRAY[], NULL], MAP[X'01', 'a'], MAP['null', 1, 'a\":,', NULL], MAP[DATE '2024-02-29', MAP[1.5, TRUE]],
		CAST(ROW(1, NULL) AS ROW<"n, >" INT, r ROW<s STRING>>), ?, ?, ?, ?, ?, ?, ?, ?, ?, ARRAY[?]`
	// Berlin's clocks show 02:30 at both.
	first := time.Date(2024, 10, 27, 0, 30, 0, 1000, time.UTC)
	second := first.Add(time.Hour)
	params := []any{nil, false, uint64(math.MaxUint64), math.Copysign(0, -1), client.Decimal("-0.10"), "é\"\\\x00", []byte{0xff}, first, second, second}
	embedded, err := minicluster.Start(t.Context(), map[string]string{"table.local-time-zone": "Europe/Berlin"})
	if err != nil {
		t.Fatal(err)
	}
	defer embedded.Close()
	want, err := all(embedded.Query(t.Context(), query, params...))
	if err != nil {
		t.Fatal(err)
	}
	exactly := cmp.Options{
		cmp.Comparer(func(a, b float64) bool { return fmt.Sprint(a) == fmt.Sprint(b) }),
		cmp.Comparer(func(a, b time.Time) bool { return a.String() == b.String() }),
	}
	eachDelivery(t, func(t *testing.T, c *client.Client, _ string) {
		got, err := all(c.Query(t.Context(), query, params...))
		if diff := cmp.Diff(want, got, exactly); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		if instant := got[0][len(got[0])-2].(time.Time); !instant.Equal(second) {
			t.Errorf("got %v, want %v", instant, second)
		}
	})
}

func awaitCancelled(t *testing.T, address, id string) {
	t.Helper()
	api, err := rest.New([]string{address})
	if err != nil {
		t.Fatal(err)
	}
	defer api.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for job := (struct{ Status string }{}); job.Status != "CANCELED"; time.Sleep(time.Millisecond) {
		if err := api.Get(ctx, "/v1/jobs/"+id+"/status", &job); err != nil {
			t.Fatal(job.Status, err)
		}
	}
}

func TestEveryWayToStopCancelsTheJob(t *testing.T) {
	eachDelivery(t, func(t *testing.T, c *client.Client, address string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		start := func() *client.Rows {
			rows, err := c.Query(ctx, "SELECT n FROM numbers")
			if err != nil || !rows.Next() {
				t.Fatal("no first row: ", err)
			}
			return rows
		}
		rows := start()
		if _ = rows.Close(); rows.Next() || rows.Err() != nil {
			t.Error("closed rows go on: ", rows.Err())
		}
		awaitCancelled(t, address, rows.JobID())

		rows = start()
		_, err := all(rows, c.Cancel(ctx, rows.JobID()))
		wantKind(t, err, client.Conflict, "cancel")

		rows = start()
		cancel()
		awaitCancelled(t, address, rows.JobID())
		if rows.Next() || !errors.Is(rows.Err(), context.Canceled) {
			t.Error("got ", rows.Err())
		}
	})
}

func TestFailureAfterTheFirstRowsKeepsItsKind(t *testing.T) {
	eachDelivery(t, func(t *testing.T, c *client.Client, _ string) {
		rows, err := all(c.Run(t.Context(), client.Statement{
			SQL:      "SELECT REPEAT('x', 100) || CAST(n AS STRING), 1 / (n - 300000) FROM numbers",
			Settings: map[string]string{"parallelism.default": "1"},
		}))
		if wantKind(t, err, client.Invalid, "zero"); len(rows) == 0 {
			t.Error("no row came first")
		}
	})
}

func TestSessionsAreApart(t *testing.T) {
	c := connect(t, nil, serve(t, nil))
	mustExec(t, c, "CREATE DATABASE shop")
	session := c.NewSession()
	for _, sql := range []string{"USE shop", "SET 'table.local-time-zone' = 'Asia/Tokyo'", "CREATE TEMPORARY VIEW v AS SELECT CURRENT_TIMESTAMP"} {
		_, err := c.Exec(t.Context(), sql)
		wantKind(t, err, client.Invalid, "need a session")
		rows, err := session.Query(t.Context(), sql)
		if err != nil {
			t.Fatal(err)
		}
		_ = rows.Close()
	}
	for zone, settings := range map[string]map[string]string{"Asia/Tokyo": nil, "+08:00": {"table.local-time-zone": "+08:00"}} {
		rows, err := all(session.Run(t.Context(), client.Statement{SQL: "SELECT * FROM shop.v", Settings: settings}))
		if err != nil || rows[0][0].(time.Time).Location().String() != zone {
			t.Errorf("got %v, %v; want a time in %s", rows, err, zone)
		}
	}
	_, err := c.Exec(t.Context(), "SELECT * FROM shop.v")
	wantKind(t, err, client.Invalid, `"v"`)
}

func TestJobRunsOnce(t *testing.T) {
	c := connect(t, nil, serve(t, nil))
	mustExec(t, c, fmt.Sprintf("CREATE TABLE t (n INT) WITH ('path' = '%s', 'format' = 'parquet')", t.TempDir()))
	insert := client.Statement{SQL: "INSERT INTO t VALUES (1), (?)", Params: []any{2}, JobID: someJobID}
	for _, statement := range []client.Statement{insert, insert, {SQL: "SELECT COUNT(*) FROM t"}} {
		if rows, err := all(c.Run(t.Context(), statement)); err != nil || fmt.Sprint(rows) != "[[2]]" {
			t.Errorf("%s: got %v, %v", statement.SQL, rows, err)
		}
	}
	insert.Params = []any{3}
	_, err := c.Run(t.Context(), insert)
	wantKind(t, err, client.Conflict, "was used for another statement")
	wantKind(t, c.Cancel(t.Context(), someJobID), client.Conflict, "")
}

func TestDeadAddresses(t *testing.T) {
	live, dead := serve(t, nil), clustertest.DeadAddress()
	mustExec(t, connect(t, nil, dead, live), "CREATE DATABASE d")
	wantKind(t, connect(t, nil, dead).Ping(t.Context()), client.Unavailable, dead)
	_, err := connect(t, nil, dead).Exec(t.Context(), "CREATE DATABASE d")
	wantKind(t, err, client.Unavailable, dead)
}

func TestAnswersThatBreakOff(t *testing.T) {
	var statements atomic.Int32
	c := connect(t, nil, serve(t, func(cluster http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodPost {
				cluster.ServeHTTP(w, r)
				return
			}
			statements.Add(1)
			whole := httptest.NewRecorder()
			cluster.ServeHTTP(whole, r)
			w.WriteHeader(whole.Code)
			head, _, _ := strings.Cut(whole.Body.String(), `,"stats"`)
			_, _ = w.Write([]byte(head))
		})
	}))
	_, err := c.Exec(t.Context(), "CREATE DATABASE d")
	if wantKind(t, err, client.Uncertain, "may or may not"); statements.Load() != 1 {
		t.Errorf("the change was sent %d times", statements.Load())
	}
	_, err = c.Exec(t.Context(), "SHOW DATABASES")
	wantKind(t, err, client.Unavailable, "broke off")
}

func TestMistakes(t *testing.T) {
	address := serve(t, nil)
	c := connect(t, nil, address)
	for text, statement := range map[string]client.Statement{
		"line 1":          {SQL: "SELEC 1"},
		"parameter 1":     {SQL: "SELECT ?", Params: []any{struct{}{}}},
		"bad job id":      {SQL: "SELECT 1", JobID: "7"},
		"no.such.setting": {SQL: "SELECT 1", Settings: map[string]string{"no.such.setting": "1"}},
	} {
		_, err := c.Run(t.Context(), statement)
		wantKind(t, err, client.Invalid, text)
	}
	_, err := c.Submit(t.Context(), client.Job{Graph: []byte("SELECT 1")})
	wantKind(t, err, client.Invalid, "job graph")
	_, err = client.New(client.Options{Addresses: []string{address}, Settings: map[string]string{"rest.port": "1"}})
	wantKind(t, err, client.Invalid, "rest.port")

	mustExec(t, c, clustertest.Endless)
	_, err = all(c.Run(t.Context(), client.Statement{SQL: "SELECT MAX(n) FROM numbers", Settings: map[string]string{"execution.timeout": "10ms"}}))
	wantKind(t, err, client.TimedOut, "")
}

func TestDriversLinkNoEngine(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../sqldriver").Output()
	if err != nil {
		t.Fatal(err)
	}
	engine := regexp.MustCompile(`.*(flott/internal/(exec|compute|connector|cluster|sql/binder)|wazero|parquet|arrow).*`)
	if linked := engine.FindAllString(string(packages), -1); linked != nil {
		t.Error(linked)
	}
}
