// Package minicluster runs a Flott cluster inside the calling program, to query files with SQL.
// It is the daemons' own code. It opens no socket, logs nothing, and leaves the settings of the Go runtime alone.
package minicluster

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/govalue"
	embedded "github.com/flottdb/flott/internal/launch/minicluster"
	"github.com/flottdb/flott/internal/sql"
)

// ErrClosed is the error of a query on a cluster that has been closed.
var ErrClosed = errors.New("the mini cluster is closed")

// Cluster is a JobManager and a TaskManager. It is safe for concurrent use.
// It is one session: SET, USE and temporary objects hold for every later query.
type Cluster struct {
	cluster *embedded.Cluster
	closed  atomic.Bool
}

// Start returns a running cluster, which must be closed. The context bounds only this call.
// The settings are configuration keys, applied on top of the olap profile, and may be nil.
func Start(ctx context.Context, settings map[string]string) (*Cluster, error) {
	cfg, err := config.OLAP().With(settings)
	if err != nil {
		return nil, err
	}
	cluster, err := embedded.Start(ctx, cfg, zap.NewNop())
	if err != nil {
		return nil, err
	}
	return &Cluster{cluster: cluster}, nil
}

// Query runs one statement, with a value for each ? in it. The job is cancelled if ctx ends before the rows have been read.
//
// A parameter is nil, a bool, an integer, a float, a [Decimal], a string, a []byte or a [time.Time], which is a TIMESTAMP_LTZ.
func (c *Cluster) Query(ctx context.Context, statement string, params ...any) (*Rows, error) {
	values := make([]sql.Param, len(params))
	for i, param := range params {
		value, err := govalue.ParamOf(param)
		if err != nil {
			return nil, fmt.Errorf("parameter %d: %w", i+1, err)
		}
		values[i] = sql.Param{Type: value.Type, Text: value.Text, Null: value.Null}
	}
	if err := c.interruption(ctx); err != nil {
		return nil, err
	}
	result, err := c.cluster.Execute(ctx, statement, values)
	if err != nil {
		return nil, err
	}
	return &Rows{ctx: ctx, cluster: c, result: result}, nil
}

// interruption returns the reason, if there is one, why a query cannot go on.
func (c *Cluster) interruption(ctx context.Context) error {
	if c.closed.Load() {
		return ErrClosed
	}
	return ctx.Err()
}

// Close ends every query, and returns once the cluster's goroutines have stopped. Closing again does nothing.
func (c *Cluster) Close() error {
	if !c.closed.Swap(true) {
		c.cluster.Close()
	}
	return nil
}
