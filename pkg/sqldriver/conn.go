package sqldriver

import (
	"context"
	"database/sql/driver"
	"fmt"
	"time"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/pkg/client"
)

// conn is a session, and has no socket of its own that could go bad. It never returns driver.ErrBadConn,
// on which database/sql would repeat a statement that may have had its effect.
type conn struct {
	client     *client.Client
	session    *client.Session
	ownsClient bool
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if err := checkSessionLasts(query); err != nil {
		return nil, err
	}
	result, err := c.session.Query(ctx, query, params(args)...)
	if err != nil {
		return nil, err
	}
	return &rows{result: result, columns: result.Columns()}, nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if err := checkSessionLasts(query); err != nil {
		return nil, err
	}
	written, err := c.session.Exec(ctx, query, params(args)...)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(written), nil
}

func params(args []driver.NamedValue) []any {
	return xslices.Map(args, func(arg driver.NamedValue) any { return arg.Value })
}

// CheckNamedValue keeps the types that the default conversion would change or refuse.
func (*conn) CheckNamedValue(arg *driver.NamedValue) error {
	if arg.Name != "" {
		return unsupported(fmt.Sprintf("the parameter %q has a name, but Flott's are ? and go by position", arg.Name))
	}
	switch arg.Value.(type) {
	case client.Decimal, float32, uint, uint64:
		return nil
	case time.Duration:
		return unsupported("a time.Duration has no SQL type; pass a number, as in ? * INTERVAL '1' SECOND")
	}
	return driver.ErrSkip
}

// ResetSession keeps one user of the pool from seeing another's session.
func (c *conn) ResetSession(context.Context) error {
	c.session = c.client.NewSession()
	return nil
}

func (c *conn) Ping(ctx context.Context) error { return c.client.Ping(ctx) }

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	if err := checkSessionLasts(query); err != nil {
		return nil, err
	}
	return stmt{c, query}, nil
}

func (*conn) Begin() (driver.Tx, error) {
	return nil, unsupported("Flott has no transactions; each statement commits by itself")
}

func (c *conn) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return c.Begin() }

func (c *conn) Close() error {
	if c.ownsClient {
		return c.client.Close()
	}
	return nil
}

func unsupported(message string) error { return &client.Error{Kind: client.Invalid, Message: message} }

// stmt is only a text: the JobManager caches plans by itself, and checks the number of parameters.
type stmt struct {
	conn  *conn
	query string
}

func (stmt) NumInput() int { return -1 }

func (stmt) Close() error { return nil }

func (s stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (s stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), positional(args))
}

func (s stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), positional(args))
}

func positional(values []driver.Value) []driver.NamedValue {
	args := make([]driver.NamedValue, len(values))
	for i, value := range values {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	return args
}
