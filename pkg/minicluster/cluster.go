// Package minicluster runs a Flott cluster inside the calling program, to query files with SQL.
// It is the daemons' own code. It opens no socket, logs nothing, and leaves the settings of the Go runtime alone.
package minicluster

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/data/govalue"
	embedded "github.com/flottdb/flott/internal/launch/minicluster"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// ErrClosed is the error of a query on a cluster that has been closed.
var ErrClosed = errors.New("the mini cluster is closed")

// Cluster is a JobManager and a TaskManager. It is safe for concurrent use.
// It is one session: SET, USE and temporary objects hold for every later query.
type Cluster struct {
	cluster *embedded.Cluster
	session atomic.Pointer[sql.Session]
	// changing is held by a statement that may change the session, so that it runs once and no change is lost.
	changing chan struct{}
	closed   atomic.Bool
}

// Start returns a running cluster, which must be closed. The context bounds only this call.
// The settings are configuration keys, applied on top of the olap profile, and may be nil.
func Start(ctx context.Context, settings map[string]string) (*Cluster, error) {
	cfg, err := embedded.Defaults().With(settings)
	if err != nil {
		return nil, err
	}
	cluster, err := embedded.Start(ctx, cfg, zap.NewNop())
	if err != nil {
		return nil, err
	}
	return &Cluster{cluster: cluster, changing: make(chan struct{}, 1)}, nil
}

// Query runs one statement, with a value for each ? in it. The job is cancelled if ctx ends before the rows have been read.
//
// A parameter is nil, a bool, an integer, a float, a [Decimal], a string, a []byte or a [time.Time], which is a TIMESTAMP_LTZ.
func (c *Cluster) Query(ctx context.Context, statement string, params ...any) (*Rows, error) {
	request := sql.Request{SQL: statement, Params: make([]sql.Param, len(params))}
	for i, param := range params {
		value, err := govalue.ParamOf(param)
		if err != nil {
			return nil, fmt.Errorf("parameter %d: %w", i+1, err)
		}
		request.Params[i] = sql.Param{Type: value.Type, Text: value.Text, Null: value.Null}
	}
	if err := c.interruption(ctx); err != nil {
		return nil, err
	}
	if mayChangeSession(statement) {
		select {
		case c.changing <- struct{}{}:
			defer func() { <-c.changing }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	request.Session = c.session.Load()
	result, err := c.cluster.Execute(ctx, request)
	if err != nil {
		return nil, err
	}
	if result.Session != nil {
		c.session.Store(result.Session)
	}
	return &Rows{ctx: ctx, cluster: c, result: result}, nil
}

// mayChangeSession holds for any DROP, since only its name tells whether the object is temporary.
func mayChangeSession(statement string) bool {
	parsed, _ := syntax.Parse(statement)
	_, drops := parsed.(*syntax.Drop)
	return drops || sql.EffectsOfParsed(parsed).Session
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
