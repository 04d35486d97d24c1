package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

func TestBadRequests(t *testing.T) {
	c := harness.Start(t, 0, "rest.server.max-content-length=4kb")
	const protobuf, jsonType = "application/x-protobuf", "application/json"
	for _, r := range []struct {
		method, path, contentType, body string
		status                          int
		message                         string
	}{
		{"GET", "/v2/overview", "", "", 404, "no route"},
		{"DELETE", "/overview", "", "", 404, "no route"},
		{"GET", "/v1/jobs/xyz", "", "", 400, "32 hexadecimal"},
		{"PATCH", "/v1/jobs/" + strings.Repeat("0", 32) + "?mode=cancel", jsonType, "{}", 404, "no job"},
		{"GET", "/v1/taskmanagers/none", "", "", 404, "no TaskManager"},
		{"GET", "/readyz", "", "", 503, "no TaskManager"},
		{"POST", "/v1/query", jsonType, "SELECT 1", 400, "malformed request"},
		{"POST", "/v1/query", jsonType, `{"query": "SELECT 1"}`, 400, `unknown field "query"`},
		{"POST", "/v1/query", jsonType, `{"sql": "SELECT 1"} {}`, 400, "more after"},
		{"POST", "/v1/query", jsonType, `{"sql": "SELECT 1", "config": {"rest.port": 1}}`, 400, "cluster-level"},
		{"POST", "/v1/query", jsonType, harness.QueryBody(strings.Repeat(" ", 5000)), 413, "max-content-length"},
		{"POST", "/v1/jobs", "text/plain", "", 415, protobuf},
		{"POST", "/v1/jobs", protobuf, "\xff\xff\xff", 400, "malformed job graph"},
		{"POST", "/v1/jobs", protobuf, "", 400, "malformed job graph"},
		{"POST", "/v1/jobs", jsonType, `{"version": 1, "vertices": [{"parallelism": 1, "input": {"edges": [3]}}]}`, 400, "malformed job graph"},
		{"POST", "/v1/jobs", "multipart/form-data; boundary=b", "--b--\r\n", 400, "no file"},
	} {
		if got := c.Call(r.method, r.path, r.body, "Content-Type", r.contentType); got.Status != r.status || !strings.Contains(got.Errors(), r.message) {
			t.Errorf("%s %s %.40q: got %+v, want %d with %q", r.method, r.path, r.body, got, r.status, r.message)
		}
	}
}

func TestMonitoringRoutes(t *testing.T) {
	c := harness.Start(t, 1)
	c.Rows("SELECT region, COUNT(*) FROM sales GROUP BY region", spread)
	finished := c.AwaitJob("FINISHED")
	c.Query("SELECT MAX(1 / id) FROM sales")
	failed := c.AwaitJob("FAILED")
	for path, parts := range map[string][]string{
		"/overview":                         {`"jobs-finished":1`, `"jobs-failed":1`, `"taskmanagers":1`},
		"/config":                           {`"web-cancel":true`},
		"/jobmanager/config":                {`{"key":"heartbeat.timeout","value":"10s"}`},
		"/jobs":                             {`{"id":"` + failed + `","status":"FAILED"}`},
		"/jobs/overview":                    {`"jid":"` + finished, `"pending-operators":0`, `"total":`},
		"/jobs/" + finished:                 {`"state":"FINISHED"`, `"ship_strategy":"HASH"`, `"write-records":4,`},
		"/jobs/" + finished + "/status":     {`{"status":"FINISHED"}`},
		"/jobs/" + finished + "/exceptions": {`"entries":[]`},
		"/jobs/" + finished + "/execution-result": {`"application-status":"SUCCEEDED"`},
		"/jobs/" + finished + "/profile":          {`"name":"plan"`, `"rows":100000`},
		"/jobs/" + failed + "/exceptions":         {"division by zero"},
		"/jobs/" + failed + "/execution-result":   {`"application-status":"FAILED"`, "division by zero"},
		"/taskmanagers":                           {`"freeSlots":`, `"metricsPort":`},
	} {
		for _, prefix := range []string{"", "/v1"} {
			got := c.Call(http.MethodGet, prefix+path, "{}")
			for _, part := range parts {
				if got.Status != http.StatusOK || !json.Valid([]byte(got.Body)) || !strings.Contains(got.Body, part) {
					t.Errorf("%s: got %+v, want %s", prefix+path, got, part)
				}
			}
		}
	}
	if got := c.Call(http.MethodPatch, "/jobs/"+finished+"?mode=cancel", "{}"); got.Status != http.StatusConflict || got.Errors() == "" {
		t.Errorf("cancelling a finished job: %+v", got)
	}

	var list struct{ TaskManagers []struct{ MetricsPort int } }
	c.Get("/taskmanagers", &list)
	for _, path := range []string{"/metrics", "/healthz", "/readyz"} {
		for _, address := range []string{c.Address, fmt.Sprint("127.0.0.1:", list.TaskManagers[0].MetricsPort)} {
			answer, err := http.Get("http://" + address + path)
			if err != nil {
				t.Fatal(err)
			}
			if answer.Body.Close(); answer.StatusCode != http.StatusOK {
				t.Errorf("%s%s: %s", address, path, answer.Status)
			}
		}
	}
}
