// Package localcluster runs a JobManager and TaskManagers as child processes on loopback, for `make run` and for tests.
package localcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
)

const (
	startTimeout = 30 * time.Second
	checkPause   = 5 * time.Millisecond
)

// Options say what to start.
type Options struct {
	// Programs is the directory that holds jobmanager and taskmanager.
	Programs string
	// Dir takes the daemons' logs and data.
	Dir          string
	TaskManagers int
	// Defines are key=value settings for every daemon. The ports are free ones unless they are set here.
	Defines []string
	// Access is what Client needs if the Defines secure the cluster.
	Access client.Access
}

// Cluster is a set of running daemons.
type Cluster struct {
	// Address is the HOST:PORT of the REST API.
	Address      string
	Client       *client.Client
	JobManager   *Daemon
	TaskManagers []*Daemon

	options Options
	daemons []*Daemon
}

// Start returns once every TaskManager has registered.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	options.Defines = append([]string{
		config.RestPort.Name() + "=0", config.JobManagerRPCPort.Name() + "=0", config.FlightSQLPort.Name() + "=0",
		config.DataDir.Name() + "=" + filepath.Join(options.Dir, "data"),
	}, options.Defines...)
	c := &Cluster{options: options}
	err := c.StartJobManager(ctx)
	for i := 0; err == nil && i < options.TaskManagers; i++ {
		err = c.StartTaskManager()
	}
	if err == nil {
		err = c.AwaitTaskManagers(ctx, options.TaskManagers)
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// StartJobManager starts the JobManager, or another on the ports of one that has ended.
func (c *Cluster) StartJobManager(ctx context.Context) (err error) {
	if c.JobManager, err = c.spawn("jobmanager"); err != nil {
		return err
	}
	rpc, err := c.awaitListening(ctx, c.JobManager)
	if err != nil {
		return err
	}
	_, restPort, _ := net.SplitHostPort(c.JobManager.Address)
	_, rpcPort, _ := net.SplitHostPort(rpc)
	c.options.Defines = append(c.options.Defines, config.RestPort.Name()+"="+restPort, config.JobManagerRPCPort.Name()+"="+rpcPort)
	return c.TurnTo(c.JobManager)
}

// StartStandby adds a JobManager that shares no port and no data directory with the others, as on another machine.
func (c *Cluster) StartStandby(ctx context.Context) (*Daemon, error) {
	dataDir := filepath.Join(c.options.Dir, fmt.Sprint("data-", len(c.daemons)))
	standby, err := c.spawn("jobmanager", config.RestPort.Name()+"=0", config.JobManagerRPCPort.Name()+"=0",
		config.FlightSQLPort.Name()+"=0", config.DataDir.Name()+"="+dataDir)
	if err == nil {
		_, err = c.awaitListening(ctx, standby)
	}
	return standby, err
}

// TurnTo makes a JobManager the one of JobManager, Address and Client.
func (c *Cluster) TurnTo(jobManager *Daemon) (err error) {
	if c.Client != nil {
		c.Client.Close()
	}
	c.JobManager, c.Address = jobManager, jobManager.Address
	c.Client, err = client.NewWith([]string{c.Address}, c.options.Access)
	return err
}

// awaitListening sets a JobManager's addresses, and returns that of its RPC port.
func (c *Cluster) awaitListening(ctx context.Context, jobManager *Daemon) (rpc string, err error) {
	var listening struct{ Rest, RPC, FlightSQL string }
	err = c.await(ctx, jobManager, "the JobManager to listen", func(context.Context) bool {
		for line := range bytes.Lines(jobManager.Log()) {
			if json.Unmarshal(line, &listening) == nil && listening.Rest != "" {
				return true
			}
		}
		return false
	})
	jobManager.Address, jobManager.FlightSQL = listening.Rest, listening.FlightSQL
	return listening.RPC, err
}

// StartTaskManager adds a TaskManager with further key=value settings, and does not wait for it to register.
func (c *Cluster) StartTaskManager(defines ...string) error {
	daemon, err := c.spawn("taskmanager", defines...)
	if err == nil {
		c.TaskManagers = append(c.TaskManagers, daemon)
	}
	return err
}

// AwaitTaskManagers waits until exactly so many are registered.
func (c *Cluster) AwaitTaskManagers(ctx context.Context, count int) error {
	return c.await(ctx, c.JobManager, fmt.Sprintf("%d TaskManagers to register", count), func(ctx context.Context) bool {
		var overview struct{ TaskManagers int }
		return c.Client.Get(ctx, "/v1/overview", &overview) == nil && overview.TaskManagers == count
	})
}

func (c *Cluster) await(ctx context.Context, jobManager *Daemon, what string, done func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !done(ctx) {
		select {
		case <-time.After(checkPause):
		case <-jobManager.exited:
			return fmt.Errorf("the JobManager exited\n%s", c.Logs())
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w\n%s", what, ctx.Err(), c.Logs())
		}
	}
	return nil
}

// Logs returns what every daemon has written.
func (c *Cluster) Logs() string {
	var all []byte
	for _, d := range c.daemons {
		all = fmt.Appendf(all, "== %s\n%s", filepath.Base(d.logPath), d.Log())
	}
	return string(all)
}

// Stop ends every daemon that was started, and waits for it.
func (c *Cluster) Stop() {
	if c.Client != nil {
		c.Client.Close()
	}
	for _, d := range slices.Backward(c.daemons) {
		d.Stop(syscall.SIGTERM)
	}
}

func (c *Cluster) spawn(program string, defines ...string) (*Daemon, error) {
	logPath := filepath.Join(c.options.Dir, fmt.Sprintf("%d-%s.log", len(c.daemons), program))
	d, err := StartDaemon(logPath, []string{filepath.Join(c.options.Programs, program)}, slices.Concat(c.options.Defines, defines))
	if err == nil {
		c.daemons = append(c.daemons, d)
	}
	return d, err
}
