package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/launch/localcluster"
)

const (
	loopback     = "127.0.0.1:"
	startTimeout = 20 * time.Second
	maxClients   = 256
)

// cluster is a JobManager and its TaskManagers, as processes on loopback.
type cluster struct {
	*localcluster.Cluster
	bin, dir  string
	transport *http.Transport
}

// startCluster returns once the TaskManagers have registered. Settings are written key=value.
func startCluster(ctx context.Context, bin string, taskManagers int, settings ...string) (*cluster, error) {
	dir, err := os.MkdirTemp("", "flott-bench-")
	if err != nil {
		return nil, err
	}
	// The JobManager tells its ports in its log.
	daemons, err := localcluster.Start(ctx, localcluster.Options{Programs: bin, Dir: dir, TaskManagers: taskManagers, Defines: append(slices.Clip(settings), "log.level=info")})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &cluster{Cluster: daemons, bin: bin, dir: dir, transport: &http.Transport{MaxIdleConnsPerHost: maxClients}}, nil
}

// stop shows the errors that the daemons have logged.
func (c *cluster) stop() {
	for line := range strings.Lines(c.Logs()) {
		if strings.Contains(line, `"level":"error"`) || strings.HasPrefix(line, "panic: ") {
			fmt.Fprint(os.Stderr, line)
		}
	}
	c.transport.CloseIdleConnections()
	c.Stop()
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

// startServer runs a command line with its log in dir, and returns once it answers GET /health at the address.
func startServer(ctx context.Context, dir, address string, command []string) (*localcluster.Daemon, error) {
	server, err := localcluster.StartDaemon(filepath.Join(dir, "server.log"), command, nil)
	if err != nil {
		return nil, err
	}
	server.Address = address
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < startTimeout; time.Sleep(10 * time.Millisecond) {
		if response, err := http.Get("http://" + address + "/health"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return server, nil
			}
		}
	}
	server.Stop(os.Kill)
	return nil, fmt.Errorf("%s did not start:\n%s", command[0], server.Log())
}
