// Package harness gives tests the built programs, and clusters of real daemons on free loopback ports.
package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/launch/localcluster"
	"github.com/flottdb/flott/internal/launch/sample"
)

const patience = 30 * time.Second

// programs is the directory that Main built into.
var programs string

// Main builds the programs once and runs the tests. Call it from TestMain.
func Main(m *testing.M) int {
	var err error
	if programs, err = os.MkdirTemp("", "flott-programs-*"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(programs)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", programs, "github.com/flottdb/flott/cmd/...")
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building the programs: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// DependOnSources makes `go test` run a package's tests again when the programs' sources change, which it otherwise
// cannot know: it watches only imports and the files that a running test looks at. One test a package must call it.
func DependOnSources(t *testing.T) {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"api", "cmd", "internal"} {
		root := filepath.Join(filepath.Dir(string(bytes.TrimSpace(module))), dir)
		if err := filepath.WalkDir(root, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
}

// Program returns the path of one of the programs.
func Program(name string) string { return filepath.Join(programs, name) }

// Command returns a command for one of the programs, which ends with the test.
func Command(t *testing.T, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), Program(program), args...)
}

// Outcome is how a program ended.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Run runs one of the programs to its end.
func Run(t *testing.T, program string, args ...string) Outcome {
	t.Helper()
	return Begin(t, program, args...)()
}

// Begin starts one of the programs, and returns a function that waits for its end.
func Begin(t *testing.T, program string, args ...string) (wait func() Outcome) {
	t.Helper()
	var stdout, stderr strings.Builder
	command := Command(t, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return func() Outcome {
		t.Helper()
		if err := command.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
		return Outcome{Status: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	}
}

// Eventually waits until the condition holds, and fails the test if it never does.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s for %s", patience, what)
		}
	}
}

// Cluster is a running cluster in which the sample's tables are declared.
type Cluster struct {
	*localcluster.Cluster
	// Dir holds the sample's files and the daemons' logs.
	Dir string
	// Tables are the statements that declare the sample.
	Tables []string

	t *testing.T
	// secure is nil unless the cluster has TLS and tokens.
	secure *http.Client
}

// Start starts a cluster with the given key=value settings. It stops with the test, and shows its logs if that failed.
func Start(t *testing.T, taskManagers int, defines ...string) *Cluster {
	t.Helper()
	return start(t, localcluster.Options{TaskManagers: taskManagers, Defines: defines})
}

func start(t *testing.T, options localcluster.Options) *Cluster {
	t.Helper()
	c := &Cluster{Dir: t.TempDir(), t: t}
	if options.Access.TLS != nil {
		c.secure = &http.Client{Transport: &http.Transport{TLSClientConfig: options.Access.TLS}}
		t.Cleanup(c.secure.CloseIdleConnections)
	}
	var err error
	if c.Tables, err = sample.Write(c.Dir); err != nil {
		t.Fatal(err)
	}
	options.Programs, options.Dir = programs, c.Dir
	c.Cluster, err = localcluster.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		c.Stop()
		if t.Failed() {
			t.Log(c.Logs())
		}
	})
	for _, statement := range c.Tables {
		c.Rows(statement)
	}
	return c
}

// Answer is an HTTP response. Err is set if its body broke off.
type Answer struct {
	Status int
	Body   string
	Err    error
}

// Errors returns the messages of a body that has "errors" and nothing else, and "" for any other body.
func (a Answer) Errors() string {
	var body map[string][]string
	if json.Unmarshal([]byte(a.Body), &body) != nil || len(body) != 1 {
		return ""
	}
	return strings.Join(body["errors"], "\n")
}

// Open sends a request with the given pairs of header names and values. The response is closed with the test.
func (c *Cluster) Open(method, path, body string, headers ...string) (status int, content io.ReadCloser, err error) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, "http://"+c.Address+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	via := http.DefaultClient
	if c.secure != nil {
		via, request.URL.Scheme = c.secure, "https"
		request.Header.Set("Authorization", "Bearer "+AdminToken)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := via.Do(request)
	if err != nil {
		return 0, nil, err
	}
	return response.StatusCode, response.Body, nil
}

// Call is Open followed by reading the body. It may be called from any goroutine.
func (c *Cluster) Call(method, path, body string, headers ...string) Answer {
	status, content, err := c.Open(method, path, body, headers...)
	if err != nil {
		return Answer{Err: err}
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	return Answer{Status: status, Body: string(text), Err: err}
}

// QueryBody returns the request for a statement with the given key=value settings.
func QueryBody(sql string, settings ...string) string {
	keys := map[string]string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		keys[key] = value
	}
	body, _ := json.Marshal(map[string]any{"sql": sql, "config": keys})
	return string(body)
}

// Query posts a statement.
func (c *Cluster) Query(sql string, settings ...string) Answer {
	return c.Call(http.MethodPost, "/v1/query", QueryBody(sql, settings...))
}

// Rows returns the JSON of the rows of a statement that must succeed.
func (c *Cluster) Rows(sql string, settings ...string) string {
	c.t.Helper()
	answer := c.Query(sql, settings...)
	var body struct{ Rows, Stats json.RawMessage }
	if json.Unmarshal([]byte(answer.Body), &body) != nil || body.Stats == nil {
		c.t.Fatalf("%s: %d %.2000s %v", sql, answer.Status, answer.Body, answer.Err)
	}
	return string(body.Rows)
}

// Get decodes the JSON of a route that must succeed.
func (c *Cluster) Get(path string, answer any) {
	c.t.Helper()
	if err := c.Client.Get(c.t.Context(), path, answer); err != nil {
		c.t.Fatalf("GET %s: %v", path, err)
	}
}

// Metric returns the JobManager's sample with that name and labels.
func (c *Cluster) Metric(series string) float64 {
	c.t.Helper()
	return c.MetricAt(c.Address, series)
}

// MetricAt is Metric for the daemon at an address.
func (c *Cluster) MetricAt(address, series string) float64 {
	c.t.Helper()
	_, rest, _ := strings.Cut(c.GetAt(address, "/metrics").Body, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		c.t.Fatalf("no sample %s", series)
	}
	return value
}

// GetAt gets a path from the daemon at an address.
func (c *Cluster) GetAt(address, path string) Answer {
	return c.At(address).Call(http.MethodGet, path, "")
}

// At returns a view of the cluster whose Open, Call, Query and Rows go to the daemon at an address.
func (c *Cluster) At(address string) *Cluster {
	return &Cluster{Cluster: &localcluster.Cluster{Address: address}, t: c.t, secure: c.secure}
}

// TaskManagerAddress returns where the first TaskManager serves its metrics.
func (c *Cluster) TaskManagerAddress() string {
	c.t.Helper()
	var list struct{ TaskManagers []struct{ MetricsPort int } }
	c.Get("/v1/taskmanagers", &list)
	return fmt.Sprint("127.0.0.1:", list.TaskManagers[0].MetricsPort)
}

// AwaitJob returns the id of a job once there is one in that state.
func (c *Cluster) AwaitJob(state string) (id string) {
	c.t.Helper()
	Eventually(c.t, "a job that is "+state, func() bool {
		jobs, _ := c.Client.Jobs(c.t.Context())
		for _, job := range jobs {
			if job.State == state {
				id = job.ID
				return true
			}
		}
		return false
	})
	return id
}

// AwaitIdle waits until no job runs and every slot is free.
func (c *Cluster) AwaitIdle() {
	c.t.Helper()
	Eventually(c.t, "every slot to be free", func() bool {
		var overview map[string]any
		c.Get("/v1/overview", &overview)
		return overview["jobs-running"] == 0.0 && overview["slots-available"] == overview["slots-total"]
	})
}
