package daemon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/launch/jobmanager"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/bundletest"
)

func loadOpenAPI(t *testing.T) *openapi3.T {
	spec, err := openapi3.NewLoader().LoadFromFile("../../../api/openapi.yaml")
	if err == nil {
		err = spec.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

var pathParameter = regexp.MustCompile(`\{\w+\}|\*`)

// routeName is the same under every version, and whatever its parameters are called.
func routeName(method, path string) string {
	return method + " " + pathParameter.ReplaceAllString(regexp.MustCompile(`^/v\d/`).ReplaceAllString(path, "/"), "{}")
}

func TestOpenAPIHasEveryRoute(t *testing.T) {
	// The daemon itself adds these two.
	served := []string{"GET /leader", "GET /debug/pprof/{}"}
	m := jobmanager.New(config.Default(), catalog.New(), zap.NewNop(), prometheus.NewRegistry())
	defer m.Close()
	err := chi.Walk(m.Handler.(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method != http.MethodHead {
			served = append(served, routeName(method, route))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var described []string
	for path, item := range loadOpenAPI(t).Paths.Map() {
		for method := range item.Operations() {
			described = append(described, routeName(method, path))
		}
	}
	if diff := cmp.Diff(slices.Compact(slices.Sorted(slices.Values(served))), slices.Sorted(slices.Values(described))); diff != "" {
		t.Errorf("-served +described:\n%s", diff)
	}
}

// contract sends requests, and checks them and their answers against the description.
type contract struct {
	*testing.T
	spec    *openapi3.T
	address string
	// values fill the parameters of paths.
	values    map[string]string
	succeeded map[*openapi3.Operation]bool
}

// call takes a request as "METHOD /path/{parameter}?query", and returns the answer's object if it is JSON.
func (c *contract) call(line, body string, status int, headers ...string) (answer map[string]any) {
	c.Helper()
	method, target, _ := strings.Cut(line, " ")
	path, _, _ := strings.Cut(target, "?")
	target = pathParameter.ReplaceAllStringFunc(target, func(name string) string { return c.values[strings.Trim(name, "{}")] })
	newRequest := func() *http.Request {
		request, err := http.NewRequestWithContext(c.Context(), method, "http://"+c.address+target, strings.NewReader(body))
		c.check(line, err)
		request.Header.Set("Content-Type", "application/json")
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		return request
	}
	item := c.spec.Paths.Value(path)
	route := &routers.Route{Spec: c.spec, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	input := &openapi3filter.RequestValidationInput{
		Request: newRequest(), PathParams: c.values, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if status < http.StatusBadRequest {
		c.check(line, openapi3filter.ValidateRequest(c.Context(), input))
		c.succeeded[route.Operation] = true
	}
	response, err := http.DefaultClient.Do(newRequest())
	c.check(line, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	c.check(line, err)
	contentType := response.Header.Get("Content-Type")
	described := route.Operation.Responses.Status(status)
	if status >= http.StatusBadRequest {
		described = route.Operation.Responses.Default()
	}
	if response.StatusCode != status || described == nil || len(content) > 0 && described.Value.Content.Get(contentType) == nil {
		c.Fatalf("%s: got %d of %s, want a described %d: %.300s", line, response.StatusCode, contentType, status, content)
	}
	if strings.HasPrefix(contentType, "application/json") {
		c.check(line, openapi3filter.ValidateResponse(c.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: status, Header: response.Header, Body: io.NopCloser(bytes.NewReader(content)),
		}))
		_ = json.Unmarshal(content, &answer) // an array has nothing that a later request needs
	}
	return answer
}

func (c *contract) check(line string, err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("%s: %.1500v", line, err)
	}
}

func (c *contract) getAll(paths ...string) {
	c.Helper()
	for _, path := range paths {
		c.call("GET "+path, "", http.StatusOK)
	}
}

func TestOpenAPIDescribesRealAnswers(t *testing.T) {
	cluster := newCluster(t)
	cluster.settings["cluster.profile"] = "olap"
	m := cluster.startJobManager()
	cluster.startTaskManager()
	m.answers("SELECT 1", "[[1]]")
	c := &contract{T: t, spec: loadOpenAPI(t), address: m.address, values: map[string]string{"token": "0"}, succeeded: map[*openapi3.Operation]bool{}}

	c.queriesAndJobs()
	c.bundles()
	c.gateway()
	c.getAll("/v1/overview", "/v1/caller", "/v1/catalog", "/v1/config", "/v1/jobmanager/config", "/v1/leader", "/metrics", "/healthz", "/readyz")
	c.values["id"] = c.call("GET /v1/taskmanagers", "", http.StatusOK)["taskmanagers"].([]any)[0].(map[string]any)["id"].(string)
	c.getAll("/v1/taskmanagers/{id}")
	c.console()

	for path, item := range c.spec.Paths.Map() {
		for method, operation := range item.Operations() {
			if !c.succeeded[operation] && operation.OperationID != "getGoProfile" {
				t.Errorf("%s %s was not tried", method, path)
			}
		}
	}
}

func (c *contract) queriesAndJobs() {
	const query = "POST /v1/query"
	for _, format := range []string{"application/json", "text/csv", "application/x-ndjson", "application/vnd.apache.arrow.stream"} {
		c.call(query, `{"sql": "SELECT ?, ?, ARRAY[1]", "params": [null, {"type": "DATE", "value": "2024-02-29"}]}`, http.StatusOK, "Accept", format)
	}
	session, err := json.Marshal(c.call(query, `{"sql": "CREATE TEMPORARY TABLE endless (i INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000000')"}`, http.StatusOK)["session"])
	c.check(query, err)
	c.call(query, `{"sql": "SELEC"}`, http.StatusBadRequest)

	describeJob := func() {
		c.getAll("/v1/jobs", "/v1/jobs/overview", "/v1/jobs/{id}", "/v1/jobs/{id}/status", "/v1/jobs/{id}/progress", "/v1/jobs/{id}/exceptions",
			"/v1/jobs/{id}/execution-result", "/v1/jobs/{id}/checkpoints", "/v1/jobs/{id}/profile")
	}
	running := fmt.Sprintf(`{"sql": "SELECT MAX(i) FROM endless", "paged": true, "config": {"parallelism.default": 2}, "session": %s}`, session)
	c.values["id"] = c.call(query, running, http.StatusAccepted)["jobid"].(string)
	describeJob()
	c.getAll("/v1/jobs/{id}/result/{token}")
	c.call("PATCH /v1/jobs/{id}?mode=cancel", "", http.StatusAccepted)

	c.values["id"] = strings.Repeat("a", 32)
	c.call("GET /v1/jobs/{id}", "", http.StatusNotFound)
	c.call(query, `{"sql": "SELECT 1 / x FROM (VALUES (0)) t (x)", "jobId": "`+c.values["id"]+`"}`, http.StatusBadRequest)
	eventually(c.T, "the failure", func() bool { return c.call("GET /v1/jobs/{id}/status", "", http.StatusOK)["status"] == "FAILED" })
	describeJob()

	const graph = `{"version": 1, "columns": [{"name": "n", "type": {"kind": "INT"}}], "vertices": [{"parallelism": 1, "values": {"types": [{"kind": "INT"}]}}]}`
	c.values["id"] = c.call("POST /v1/jobs?jobid="+strings.Repeat("b", 32), graph, http.StatusAccepted)["jobid"].(string)
	c.getAll("/v1/jobs/{id}/stream/{token}", "/v1/jobs/{id}/result/{token}")
	describeJob()
}

func (c *contract) bundles() {
	archive, binary := string(bundletest.Tiny(c, 1)), []string{"Content-Type", "application/octet-stream"}
	c.values["name"] = "tiny.bundle"
	c.call("POST /v1/shared-jars?name={name}", archive, http.StatusCreated, binary...)
	c.call("PUT /v1/shared-jars/{name}", archive, http.StatusOK, binary...)
	c.getAll("/v1/shared-jars", "/v1/shared-jars/{name}")
	c.call("DELETE /v1/shared-jars/{name}", "", http.StatusOK)
	upload := c.call("POST /v1/job-jars?name={name}", archive, http.StatusCreated, binary...)["upload"].(string)
	c.call("POST /v1/query?upload="+upload, `{"sql": "SELECT 1"}`, http.StatusOK)
}

func (c *contract) gateway() {
	const session = "/v1/sessions/{session}"
	const operation = session + "/operations/{operation}"
	c.values["session"] = c.call("POST /v1/sessions", `{"properties": {"a": "b"}}`, http.StatusOK)["sessionHandle"].(string)
	c.getAll("/v1/api_versions", "/v1/info", session)
	c.call("POST "+session+"/heartbeat", "", http.StatusOK)
	c.call("POST "+session+"/configure-session", `{"statement": "SET 'table.dml-sync' = 'true'"}`, http.StatusOK)
	c.call("GET "+session+"/complete-statement", `{"statement": "SEL", "position": 3}`, http.StatusOK)
	c.values["operation"] = c.call("POST "+session+"/statements", `{"statement": "SELECT ARRAY[1.5], NULL"}`, http.StatusOK)["operationHandle"].(string)
	for next := any("/0"); next != nil; next = c.call("GET "+operation+"/result/{token}?rowFormat=JSON", "", http.StatusOK)["nextResultUri"] {
		c.values["token"] = path.Base(next.(string))
	}
	c.getAll(operation + "/status")
	c.call("POST "+operation+"/cancel", "", http.StatusOK)
	c.call("DELETE "+operation+"/close", "", http.StatusOK)
	c.call("DELETE "+session, "", http.StatusOK)
	c.call("GET "+session, "", http.StatusNotFound)
}

func (c *contract) console() {
	for _, c.values["file"] = range []string{"app.js", "base.css", "logo.svg"} {
		c.getAll("/", "/console/{file}")
	}
}
