//go:build deploy

package deploy

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/flottdb/flott/test/harness"
)

// archive returns a path in the unpacked archive.
func archive(t *testing.T, path string) string {
	t.Helper()
	dir := os.Getenv("DEPLOY_TEST_ARCHIVE")
	if dir == "" {
		t.Fatal("DEPLOY_TEST_ARCHIVE must name an unpacked archive: run .ci/test-deploy")
	}
	return filepath.Join(dir, path)
}

// run returns the output of a command that must succeed.
func run(t *testing.T, command ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, output)
	}
	return string(output)
}

// background runs a server until the test ends, and shows its log if that failed.
func background(t *testing.T, environ []string, command ...string) {
	t.Helper()
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	ctx, stop := context.WithCancel(context.Background())
	server := exec.CommandContext(ctx, command[0], command[1:]...)
	server.Env, server.Dir, server.Stdout, server.Stderr = append([]string{}, environ...), "/", log, log
	server.Cancel, server.WaitDelay = func() error { return server.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	t.Cleanup(stop)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		_ = server.Wait()
		if status := server.ProcessState.ExitCode(); status != 0 || t.Failed() {
			t.Errorf("%s ended with status %d:\n%s", command[0], status, read(t, log.Name()))
		}
	})
}

var portsTried atomic.Int32

// freePort never returns a port twice, nor one that the system hands out by itself.
func freePort(t *testing.T) string {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(11000 + os.Getpid()%8000 + int(portsTried.Add(1)))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return ""
}

// machine is a directory into which install.sh has staged Flott. Every deployment uses the same paths, so it runs any.
type machine struct {
	t       *testing.T
	root    string
	rpcPort string
	http    *http.Client
}

func install(t *testing.T, layout string) *machine {
	t.Helper()
	m := &machine{t: t, root: t.TempDir(), rpcPort: freePort(t), http: &http.Client{}}
	m.install(layout)
	return m
}

func (m *machine) install(layout string) {
	m.t.Helper()
	run(m.t, "env", "DESTDIR="+m.root, archive(m.t, "deploy/install.sh"), layout)
}

func (m *machine) write(path, text string) {
	m.t.Helper()
	if err := os.WriteFile(m.root+path, []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) token(caller string) string {
	return matches(`(?m)^`+caller+` \w+ (\w+)$`, read(m.t, m.root+"/etc/flott/tokens"))[0]
}

// start runs a daemon with its paths under the root, on free loopback ports, and returns the address of its /metrics.
func (m *machine) start(d daemon, defines ...string) string {
	m.t.Helper()
	paths := regexp.MustCompile(`/(etc|opt|srv|var/lib|var/cache)/flott`)
	move := func(text string) string { return paths.ReplaceAllString(text, m.root+"$0") }
	port := freePort(m.t)
	command := []string{m.root + "/opt/flott/bin/" + d.program, "--config", writeTemp(m.t, "flott.yaml", move(d.file))}
	for _, key := range []string{"rest.bind-address", "jobmanager.bind-host", "jobmanager.rpc.address", "taskmanager.bind-host", "taskmanager.host"} {
		command = append(command, "-D", key+"=127.0.0.1")
	}
	for _, define := range append([]string{
		"rest.port=" + port, "taskmanager.metrics.port=" + port, "jobmanager.rpc.port=" + m.rpcPort, "flight-sql.port=0", "taskmanager.data.port=0",
	}, defines...) {
		command = append(command, "-D", define)
	}
	var environ []string
	for _, variable := range d.environ {
		environ = append(environ, move(variable))
	}
	background(m.t, environ, command...)
	return "127.0.0.1:" + port
}

// call sends a GET, or a POST if there is a body. The status is 0 if the request failed.
func (m *machine) call(url, token, body string) (status int, answer string) {
	request := must(http.NewRequestWithContext(m.t.Context(), http.MethodGet, url, strings.NewReader(body)))
	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := m.http.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

// awaitOK waits until each URL answers a request without a token, as a probe's is.
func (m *machine) awaitOK(urls ...string) {
	m.t.Helper()
	for _, url := range urls {
		harness.Eventually(m.t, url, func() bool {
			status, _ := m.call(url, "", "")
			return status == http.StatusOK
		})
	}
}

// createNumbers returns the statements for a table t in which i counts from 1, and s is i as 60 digits.
func (m *machine) createNumbers(rows int) []string {
	return []string{
		fmt.Sprintf(`CREATE TABLE g (i BIGINT) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '%d')`, rows),
		`CREATE TABLE t WITH ('connector' = 'filesystem', 'path' = '` + m.root + `/srv/flott/tables/t', 'format' = 'parquet')
			AS SELECT i, LPAD(CAST(i AS STRING), 60, '0') AS s FROM g`,
	}
}
