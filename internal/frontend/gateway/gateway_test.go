package gateway_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/launch/jobmanager"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = map[string]any

// reply has the members of every answer.
type reply struct {
	code int
	body string

	SessionHandle, OperationHandle, Status, ResultType, ResultKind, JobID, NextResultURI string
	IsQueryResult                                                                        bool
	Properties                                                                           map[string]string
	Candidates, Errors                                                                   []string
	Results                                                                              struct {
		Columns []struct {
			Name        string
			LogicalType json.RawMessage
		}
		Data []struct{ Fields json.RawMessage }
	}
}

// client makes the calls of Flink's SQL client.
type client struct {
	*testing.T
	handler http.Handler
	session string
}

func connect(t *testing.T, settings map[string]string, properties object) *client {
	cfg, err := config.Default().With(settings)
	if err != nil {
		t.Fatal(err)
	}
	manager := jobmanager.New(cfg, catalog.New(), zap.NewNop(), prometheus.NewRegistry())
	var worker sync.WaitGroup
	worker.Go(func() { taskmanager.New(cfg, zap.NewNop(), nil).Run(t.Context(), manager.Dispatcher.Connect) })
	t.Cleanup(func() {
		manager.Close()
		worker.Wait()
	})
	c := &client{T: t, handler: manager.Handler}
	c.open(properties)
	return c
}

func (c *client) open(properties object) {
	c.session = "/v3/sessions/" + c.ok(http.MethodPost, "/v3/sessions", object{"sessionName": nil, "properties": properties}).SessionHandle
}

func (c *client) call(method, path string, body object) (r reply) {
	c.Helper()
	encoded, err := json.Marshal(body)
	recorder := httptest.NewRecorder()
	c.handler.ServeHTTP(recorder, httptest.NewRequest(method, path, bytes.NewReader(encoded)))
	if r.code, r.body = recorder.Code, recorder.Body.String(); err == nil {
		err = json.Unmarshal(recorder.Body.Bytes(), &r)
	}
	if err != nil {
		c.Fatalf("%s %s: %v in %.300s", method, path, err, r.body)
	}
	return r
}

func (c *client) ok(method, path string, body object) reply {
	c.Helper()
	r := c.call(method, path, body)
	if r.code != http.StatusOK {
		c.Fatalf("%s %s: %d %s", method, path, r.code, r.body)
	}
	return r
}

func (c *client) refused(r reply, code int, cause string) {
	c.Helper()
	_, shown, _ := strings.Cut(strings.Join(r.Errors, ""), "Caused by: ")
	if r.code != code || !strings.HasPrefix(r.body, `{"errors":[`) || !strings.Contains(shown, cause) {
		c.Errorf("got %d %.300s, want %d with %q", r.code, r.body, code, cause)
	}
}

// submit returns the path of the statement's operation.
func (c *client) submit(statement string) string {
	c.Helper()
	return c.session + "/operations/" + c.ok(http.MethodPost, c.session+"/statements", object{"statement": statement, "executionConfig": nil}).OperationHandle
}

// read returns the last page or the error, and the rows before it.
func (c *client) read(operation, format string) (last reply, rows []string) {
	c.Helper()
	for uri := operation + "/result/0?rowFormat=" + format; uri != ""; uri = last.NextResultURI {
		last = c.call(http.MethodGet, uri, nil)
		for _, row := range last.Results.Data {
			rows = append(rows, string(row.Fields))
		}
	}
	return last, rows
}

func (c *client) run(statement, format string) (reply, []string) {
	c.Helper()
	operation := c.submit(statement)
	defer c.ok(http.MethodDelete, operation+"/close", nil)
	return c.read(operation, format)
}

func (c *client) want(statement, rows string) reply {
	c.Helper()
	last, got := c.run(statement, "JSON")
	if last.ResultType != "EOS" || !strings.HasPrefix(strings.Join(got, ""), rows) {
		c.Fatalf("%s: got %.300v and %.300s, want %s", statement, got, last.body, rows)
	}
	return last
}

func (c *client) await(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("gave up waiting for", what)
		}
	}
}

func (c *client) awaitRunning(jobs int) {
	c.Helper()
	c.await("jobs", func() bool {
		return strings.Contains(c.ok(http.MethodGet, "/overview", nil).body, fmt.Sprintf(`"jobs-running":%d`, jobs))
	})
}

const endless = "CREATE TABLE endless (i INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000000')"

func numbers(count int) string {
	return fmt.Sprintf("CREATE TABLE n (i INT) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '%d')", count)
}

func TestTypesInBothFormats(t *testing.T) {
	c := connect(t, nil, object{"table.local-time-zone": "Europe/Berlin"})
	for _, test := range []struct{ value, logicalType, asJSON, asText string }{
		{"TRUE", `"BOOLEAN","nullable":true`, "true", "TRUE"},
		{"CAST(1 AS TINYINT)", `"TINYINT"`, "1", "1"},
		{"3", `"INTEGER"`, "3", "3"},
		{"9007199254740993", `"BIGINT"`, "9007199254740993", "9007199254740993"},
		{"1.5E-4", `"DOUBLE"`, "1.5E-4", "1.5E-4"},
		{"CAST('-Infinity' AS FLOAT)", `"FLOAT"`, `"-Infinity"`, "-Infinity"},
		{"CAST(1.5 AS DECIMAL(15,2))", `"precision":15,"scale":2`, "1.5", "1.50"},
		{"CAST(-1200 AS DECIMAL(15,2))", `"DECIMAL"`, "-1.2E+3", "-1200.00"},
		{"CAST(100 AS DECIMAL(15,2))", `"DECIMAL"`, "1E+2", "100.00"},
		{"CAST(0 AS DECIMAL(15,2))", `"DECIMAL"`, "0", "0.00"},
		{"0.00000012", `"DECIMAL"`, "1.2E-7", "0.00000012"},
		{"0.050", `"DECIMAL"`, "0.05", "0.050"},
		{`CAST('a"b' AS STRING)`, `"VARCHAR","nullable":true,"length":2147483647`, `"a\"b"`, `a"b`},
		{"CAST('ab' AS CHAR(2))", `"CHAR","nullable":true,"length":2`, `"ab"`, "ab"},
		{"CAST(x'01ff' AS BYTES)", `"VARBINARY"`, `"Af8="`, "x'01ff'"},
		{"DATE '2024-02-29'", `"DATE"`, `"2024-02-29"`, "2024-02-29"},
		{"TIME '01:02:03'", `"TIME_WITHOUT_TIME_ZONE"`, `"01:02:03"`, "01:02:03"},
		{"CAST('2024-02-29 01:02:03.12' AS TIMESTAMP(3))", `"TIMESTAMP_WITHOUT_TIME_ZONE","nullable":true,"precision":3`, `"2024-02-29T01:02:03.12"`, "2024-02-29 01:02:03.120"},
		{"CAST('2024-02-29 01:02:00' AS TIMESTAMP_LTZ(3))", `"TIMESTAMP_WITH_LOCAL_TIME_ZONE"`, `"2024-02-29T01:02:00Z"`, "2024-02-29 01:02:00.000"},
		{"INTERVAL '14' MONTH", `"INTERVAL_YEAR_MONTH"`, "14", "+1-02"},
		{"INTERVAL '2' DAY", `"fractionalPrecision":3`, "172800000", "+2 00:00:00.000"},
		{"ARRAY[1, NULL]", `"elementType":{"type":"INTEGER"`, "[1,null]", "[1, NULL]"},
		{"ARRAY[CAST('' AS STRING), 'a']", `"ARRAY"`, `["","a"]`, "[, a]"},
		{"MAP[1, 'k', 2, 'l']", `"keyType":{"type":"INTEGER"`, `{"1":"k","2":"l"}`, "{1=k, 2=l}"},
		{"ROW(1, 'a')", `"fields":[{"name":"EXPR$0","fieldType":`, `{"EXPR$0":1,"EXPR$1":"a"}`, "(1, a)"},
	} {
		statement := "SELECT " + test.value + " AS v, NULL"
		columns := c.want(statement, "["+test.asJSON+",null]").Results.Columns
		if !strings.Contains(string(columns[0].LogicalType), test.logicalType) || string(columns[1].LogicalType) != `{"type":"NULL"}` {
			t.Errorf("%s has the types %s", statement, columns)
		}
		if _, rows := c.run(statement, "PLAIN_TEXT"); rows[0] != fmt.Sprintf("[%q,null]", test.asText) {
			t.Errorf("%s as text is %s", statement, rows)
		}
	}
}

func TestKindsOfStatement(t *testing.T) {
	c := connect(t, nil, nil)
	for _, test := range []struct{ statement, rows, want string }{
		{"CREATE TABLE t (i INT) WITH ('path' = '" + t.TempDir() + "', 'format' = 'csv');\n", `["OK"]`, "false false SUCCESS result"},
		{"INSERT INTO t VALUES (1), (2)", `["`, "false true SUCCESS_WITH_CONTENT job id"},
		{"-- a comment\nSELECT SUM(i) FROM t", "[3]", "true true SUCCESS_WITH_CONTENT EXPR$0"},
		{"SELECT i FROM t WHERE i > 5", "", "true true SUCCESS_WITH_CONTENT i"},
		{"SHOW TABLES", `["t"]`, "false false SUCCESS_WITH_CONTENT table name"},
		{"SET 'sql-client.verbose' = 'true'", `["OK"]`, "false false SUCCESS result"},
		{"SET", `["execution.runtime-mode","BATCH"]["sql-client.verbose","true"]`, "false false SUCCESS_WITH_CONTENT key"},
	} {
		last := c.want(test.statement, test.rows)
		if got := fmt.Sprint(last.IsQueryResult, " ", len(last.JobID) == 32, " ", last.ResultKind, " ", last.Results.Columns[0].Name); got != test.want {
			t.Errorf("%s: got %s, want %s", test.statement, got, test.want)
		}
		if strings.Contains(last.body, `"jobID":null`) || strings.Contains(last.body, "nextResultUri") {
			t.Errorf("%s ends with %s", test.statement, last.body)
		}
	}
	for statement, cause := range map[string]string{"SELECT j FROM t": `no column "j"`, "SELEC": "line 1", "SELECT i FROM": `Encountered "<EOF>"`, "INSERT INTO t SELECT 1 / (i - 1) FROM t": "division by zero", "SELECT 1 / (i - 1) FROM t": "division by zero"} {
		operation := c.submit(statement)
		last, _ := c.read(operation, "JSON")
		c.refused(last, http.StatusBadRequest, cause)
		if status := c.ok(http.MethodGet, operation+"/status", nil).Status; status != "ERROR" {
			t.Errorf("%s is %s", statement, status)
		}
	}
}

func TestSessionKeepsItsOwnSettings(t *testing.T) {
	c := connect(t, nil, object{"sql-client.verbose": "true", "parallelism.default": "-1", "rest.port": "1", "execution.runtime-mode": "STREAMING"})
	c.ok(http.MethodPost, c.session+"/configure-session", object{"statement": "CREATE TEMPORARY VIEW v AS SELECT CAST(TO_TIMESTAMP_LTZ(0, 3) AS STRING) AS since"})
	c.submit("SET 'sql-client.execution.result-mode' = 'TABLEAU'")
	c.submit("SET 'table.local-time-zone' = 'Asia/Tokyo'")
	c.want("SELECT * FROM v", `["1970-01-01 09:00:00`)
	got := c.ok(http.MethodGet, c.session, nil).Properties
	if got["sql-client.verbose"] != "true" || got["sql-client.execution.result-mode"] != "TABLEAU" || got["execution.runtime-mode"] != "BATCH" {
		t.Error(got)
	}
	last, _ := c.run("SET 'execution.batch-size' = 'many'", "JSON")
	c.refused(last, http.StatusBadRequest, "execution.batch-size")
	c.want("RESET", `["OK"]`)
	c.want("SELECT * FROM v", `["1970-01-01 00:00:00`)
	if got := c.ok(http.MethodGet, c.session, nil).Properties; got["sql-client.verbose"] != "true" || got["table.local-time-zone"] != "" {
		t.Error(got)
	}
	c.want(numbers(1), `["OK"]`)
	if got := c.ok(http.MethodGet, c.session+"/complete-statement", object{"statement": "SELECT '😀', n. FROM n", "position": 15}).Candidates; !slices.Equal(got, []string{"i"}) {
		t.Error(got)
	}

	c.open(nil)
	last, _ = c.run("SELECT * FROM v", "JSON")
	c.refused(last, http.StatusBadRequest, `"v"`)
	c.refused(c.call(http.MethodPost, c.session+"/statements", object{"statement": "SELECT 1", "executionTimeout": 5}), http.StatusBadRequest, "execution.timeout")
	c.refused(c.call(http.MethodPost, c.session+"/statements", object{"statement": 1}), http.StatusBadRequest, "malformed")
}

func TestSettingIsTakenOrRefused(t *testing.T) {
	c := connect(t, nil, object{
		"table.local-time-zone": "GMT+9", "jobmanager.memory.process.size": "1600m", "jobmanager.execution.failover-strategy": "region",
		"execution.target": "remote", "execution.attached": "true", "pipeline.jars": "", "pipeline.classpaths": "", "taskmanager.numberOfTaskSlots": "1",
	})
	c.want("SELECT FROM_UNIXTIME(0)", `["1970-01-01 09:00:00"]`)
	c.want("SET 'table.local-time-zone' = 'default'", `["OK"]`)
	c.want("SELECT FROM_UNIXTIME(0)", `["1970-01-01 00:00:00"]`)
	for _, bad := range []struct {
		key, value, want string
		opens            bool
	}{
		{"table.local-time-zone", "Europe/Berlim", "Europe/Berlim", false},
		{"table.local-timezone", "UTC", "did you mean", false},
		{"table.dml-snyc", "false", "table.dml-sync", false},
		{"table.dml-sync", "no", "true or false", false},
		{"table.sql-dialect", "hive", "default", false},
		{"execution.runtime-mode", "streaming", "batch", true},
		{"table.exec.legacy-cast-behaviour", "enabled", "unknown", true},
		{"client.result.delivery", "poll", "client-level", true},
	} {
		last, _ := c.run(fmt.Sprintf("SET '%s' = '%s'", bad.key, bad.value), "JSON")
		c.refused(last, http.StatusBadRequest, bad.want)
		given := object{bad.key: bad.value}
		c.refused(c.call(http.MethodPost, c.session+"/statements", object{"statement": "SELECT 1", "executionConfig": given}), http.StatusBadRequest, bad.want)
		if bad.opens {
			c.ok(http.MethodPost, "/sessions", object{"properties": given})
		} else {
			c.refused(c.call(http.MethodPost, "/sessions", object{"properties": given}), http.StatusBadRequest, bad.want)
		}
	}
	last, _ := c.run("RESET 'table.local-timezone'", "JSON")
	c.refused(last, http.StatusBadRequest, "did you mean")
}

func TestValueOfAnUnknownKeyIsNotShown(t *testing.T) {
	c := connect(t, nil, object{"fs.azure.account.key.shop": "hidden", "sasl.jaas.config": "hidden", "s3.secret-key": "hidden", "execution.batch-size": "777"})
	_, listed := c.run("SET", "JSON")
	for _, text := range []string{c.ok(http.MethodGet, c.session, nil).body, fmt.Sprintf("%s", listed)} {
		if strings.Contains(text, "hidden") || !strings.Contains(text, "sasl.jaas.config") || !strings.Contains(text, "777") {
			t.Error(text)
		}
	}
}

func TestPagesCanBeFetchedAgain(t *testing.T) {
	const count = 100_000
	c := connect(t, nil, object{"parallelism.default": "1"})
	c.want(numbers(count), `["OK"]`)
	operation, rows, pages := strings.Replace(c.submit("SELECT i, LPAD(CAST(i AS STRING), 40, ' ') FROM n"), "/v3", "/v1", 1), 0, 0
	for uri := operation + "/result/0"; uri != ""; {
		page := c.ok(http.MethodGet, uri, nil)
		if page.ResultType == "NOT_READY" {
			continue
		}
		if again := c.ok(http.MethodGet, uri, nil); again.body != page.body || strings.Contains(page.NextResultURI, "?") {
			t.Fatalf("page %d changed, or leads to %s", pages, page.NextResultURI)
		}
		for _, row := range page.Results.Data {
			if rows++; string(row.Fields) != fmt.Sprintf(`[%d,"%40[1]d"]`, rows) {
				t.Fatalf("row %d is %s", rows, row.Fields)
			}
		}
		uri, pages = page.NextResultURI, pages+1
	}
	if rows != count || pages < 4 {
		t.Errorf("%d rows in %d pages", rows, pages)
	}
	c.refused(c.call(http.MethodGet, operation+"/result/0", nil), http.StatusBadRequest, "page 0 is not available")
	c.refused(c.call(http.MethodGet, fmt.Sprint(operation, "/result/", pages), nil), http.StatusBadRequest, "is not available")
	c.refused(c.call(http.MethodGet, operation+"/result/0?rowFormat=XML", nil), http.StatusBadRequest, "PLAIN_TEXT")
}

func TestLastPageIsForgottenWithItsJob(t *testing.T) {
	c := connect(t, map[string]string{"jobmanager.history.max-jobs": "1"}, nil)
	c.want(numbers(1), `["OK"]`)
	operation := c.submit("SELECT MAX(i) FROM n")
	c.await("the job's end", func() bool { return strings.Contains(c.ok(http.MethodGet, "/overview", nil).body, `"jobs-finished":1`) })
	c.await("the page", func() bool { return c.ok(http.MethodGet, operation+"/result/0", nil).ResultType == "PAYLOAD" })
	c.want("SELECT MIN(i) FROM n", "[1]")
	c.refused(c.call(http.MethodGet, operation+"/result/0", nil), http.StatusBadRequest, "no longer kept")
}

func TestWaitBetweenRowsIsAnEmptyPage(t *testing.T) {
	c := connect(t, nil, object{"parallelism.default": "1"})
	c.want(strings.Replace(numbers(1e15), "INT", "BIGINT", 1), `["OK"]`)
	operation := c.submit("SELECT i FROM n WHERE i <= 100000")
	fetch := func(ctx context.Context, token int) string {
		recorder := httptest.NewRecorder()
		c.handler.ServeHTTP(recorder, httptest.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprint(operation, "/result/", token), nil))
		return recorder.Body.String()
	}
	c.await("the first page", func() bool { return strings.Contains(fetch(t.Context(), 0), "PAYLOAD") })
	gone, leave := context.WithCancel(t.Context())
	leave()
	for token := 1; token < 3; token++ {
		page := fetch(gone, token)
		if !strings.Contains(page, `"data":[]},"nextResultUri"`) || !strings.Contains(page, fmt.Sprint("/result/", token+1)) || fetch(t.Context(), token) != page {
			t.Errorf("page %d is %.300s", token, page)
		}
	}
}

func TestEndingAnOperationStopsAQueryButNotAWrite(t *testing.T) {
	c := connect(t, nil, nil)
	c.want(endless, `["OK"]`)
	c.want("CREATE TABLE hole (i INT) WITH ('connector' = 'blackhole')", `["OK"]`)
	for _, end := range []func(operation string){
		func(operation string) {
			c.ok(http.MethodPost, operation+"/cancel", nil)
			c.refused(c.call(http.MethodGet, operation+"/result/0", nil), http.StatusConflict, "cancelled")
		},
		func(operation string) {
			c.ok(http.MethodDelete, operation+"/close", nil)
			c.refused(c.call(http.MethodGet, operation+"/status", nil), http.StatusNotFound, "operation")
		},
		func(string) { c.ok(http.MethodDelete, c.session, nil) },
	} {
		operation := c.submit("SELECT MAX(i) FROM endless")
		c.awaitRunning(1)
		end(operation)
		c.awaitRunning(0)
	}

	c.open(nil)
	operation := c.submit("INSERT INTO hole SELECT * FROM endless")
	c.awaitRunning(1)
	queued := c.submit("CREATE VIEW never AS SELECT 1")
	done := func(operation string) string { return c.ok(http.MethodPost, operation+"/cancel", nil).Status }
	if statuses := done(queued) + " " + done(operation); statuses != "CANCELED CANCELED" {
		t.Error(statuses)
	}
	c.awaitRunning(0)
	operation = c.submit("INSERT INTO hole VALUES (1)")
	if _, rows := c.read(operation, "JSON"); len(rows) != 1 || done(operation) != "FINISHED" {
		t.Error("a write that has committed was called cancelled")
	}
	if last, _ := c.run("SELECT * FROM never", "JSON"); last.code != http.StatusBadRequest {
		t.Error("a cancelled statement ran")
	}

	c.open(object{"table.dml-sync": "false"})
	job := c.want("INSERT INTO hole SELECT * FROM endless", `["`).JobID
	c.ok(http.MethodDelete, c.session, nil)
	c.open(nil)
	c.want("SELECT 1", "[1]")
	if status := c.ok(http.MethodGet, "/jobs/"+job+"/status", nil).Status; status != "RUNNING" {
		t.Errorf("the write is %s", status)
	}
}

func TestSessionsAndOperationsAreBounded(t *testing.T) {
	c := connect(t, map[string]string{"sql-gateway.session.max-num": "1", "sql-gateway.session.max-operations": "2"}, nil)
	c.refused(c.call(http.MethodPost, "/sessions", nil), http.StatusTooManyRequests, "sql-gateway.session.max-num")
	first := c.submit("SELECT 1")
	c.submit("SELECT 2")
	c.refused(c.call(http.MethodPost, c.session+"/statements", object{"statement": "SELECT 3"}), http.StatusTooManyRequests, "max-operations")
	c.read(first, "JSON")
	c.want("SELECT 3", "[3]")
	// Flink's JDBC driver neither reads such a result to its end nor closes it.
	for range 5 {
		for operation := c.submit("SET 'sql-client.verbose' = 'true'"); c.ok(http.MethodGet, operation+"/result/0", nil).ResultType == "NOT_READY"; {
			continue
		}
	}

	c.want(endless, `["OK"]`)
	c.want("CREATE TABLE hole (i INT) WITH ('connector' = 'blackhole')", `["OK"]`)
	for range 2 {
		c.ok(http.MethodDelete, c.submit("INSERT INTO hole SELECT * FROM endless")+"/close", nil)
	}
	c.refused(c.call(http.MethodPost, c.session+"/statements", object{"statement": "SELECT 3"}), http.StatusTooManyRequests, "wait for their turn")
}

func TestIdleSessionExpires(t *testing.T) {
	c := connect(t, map[string]string{"sql-gateway.session.max-num": "1", "sql-gateway.session.idle-timeout": "20ms"}, nil)
	c.await("room for a session", func() bool { return c.call(http.MethodPost, "/sessions", nil).code == http.StatusOK })
	c.refused(c.call(http.MethodPost, c.session+"/heartbeat", nil), http.StatusNotFound, "expired")
}
