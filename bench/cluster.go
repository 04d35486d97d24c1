package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flottdb/flott/internal/client"
)

const (
	loopback     = "127.0.0.1:"
	startTimeout = 20 * time.Second
	maxClients   = 256
)

// cluster is a JobManager and its TaskManagers, as processes on loopback.
type cluster struct {
	bin, dir  string
	address   string
	api       *client.Client
	transport *http.Transport
	processes []*exec.Cmd
}

// startCluster returns once the TaskManagers have registered. Settings are written key=value.
func startCluster(ctx context.Context, bin string, taskManagers int, settings ...string) (_ *cluster, err error) {
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	c := &cluster{bin: bin, address: loopback + ports[0], transport: &http.Transport{MaxIdleConnsPerHost: maxClients}}
	if c.api, err = client.New([]string{c.address}); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "flott-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.stop()
		}
	}()
	args := defines(append([]string{"rest.port=" + ports[0], "jobmanager.rpc.port=" + ports[1], "cluster.data-dir=" + filepath.Join(c.dir, "data"), "flight-sql.port=0", "log.level=error"}, settings...))
	if err := c.spawn(filepath.Join(bin, "jobmanager"), args...); err != nil {
		return nil, err
	}
	// A TaskManager, which takes any free ports, could otherwise take the JobManager's.
	if err := await(ctx, "the JobManager", func() error { return c.api.Get(ctx, "/healthz", &struct{}{}) }); err != nil {
		return nil, err
	}
	for range taskManagers {
		if err := c.spawn(filepath.Join(bin, "taskmanager"), args...); err != nil {
			return nil, err
		}
	}
	return c, await(ctx, "the cluster", func() error {
		var overview struct{ TaskManagers int }
		if err := c.api.Get(ctx, "/v1/overview", &overview); err != nil || overview.TaskManagers == taskManagers {
			return err
		}
		return fmt.Errorf("%d of %d TaskManagers have registered", overview.TaskManagers, taskManagers)
	})
}

func defines(settings []string) (args []string) {
	for _, setting := range settings {
		args = append(args, "-D", setting)
	}
	return args
}

func (c *cluster) spawn(program string, args ...string) error {
	process := exec.Command(program, args...)
	process.Stderr = os.Stderr
	if err := process.Start(); err != nil {
		return err
	}
	c.processes = append(c.processes, process)
	return nil
}

func (c *cluster) stop() {
	c.api.Close()
	c.transport.CloseIdleConnections()
	for _, process := range c.processes {
		// Neither error matters: the process has ended, by this signal or before it.
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	os.RemoveAll(c.dir)
}

// post sends a statement to /v1/query, and returns the body of a successful answer.
func (c *cluster) post(ctx context.Context, address, statement string) ([]byte, error) {
	body, err := json.Marshal(struct {
		SQL string `json:"sql"`
	}{statement})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/v1/query", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, err
}

// runClient runs the client program, and returns its standard output.
func (c *cluster) runClient(ctx context.Context, args ...string) ([]byte, error) {
	var messages bytes.Buffer
	process := exec.CommandContext(ctx, filepath.Join(c.bin, "client"), args...)
	process.Stderr = &messages
	output, err := process.Output()
	if err != nil {
		return nil, fmt.Errorf("client %q: %w: %s", args, err, &messages)
	}
	return output, nil
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", loopback+"0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func await(ctx context.Context, what string, ready func() error) error {
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := ready()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || time.Since(began) > startTimeout {
			return fmt.Errorf("%s did not start: %w", what, err)
		}
	}
}
