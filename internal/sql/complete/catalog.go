package complete

import (
	"context"
	"time"

	"github.com/flottdb/flott/internal/base/xslices"
)

const (
	// patience is how long one completion waits for the cluster. A later one finds the answer.
	patience = 400 * time.Millisecond
	// freshFor bounds how long another client's change of the catalog goes unseen.
	freshFor     = time.Minute
	queryTimeout = 30 * time.Second

	tablesQuery    = "SELECT table_schema, table_name FROM information_schema.`tables` ORDER BY table_name"
	columnsQuery   = "SELECT table_schema, table_name, column_name FROM information_schema.`columns` ORDER BY table_name, ordinal_position"
	databasesQuery = "SELECT schema_name FROM information_schema.schemata ORDER BY schema_name"
	currentQuery   = "SHOW CURRENT DATABASE"
	functionsQuery = "SHOW FUNCTIONS"
)

// Query returns the rows of a statement as text. Several run at once, and may outlast the completion that began them.
type Query func(ctx context.Context, sql string) ([][]string, error)

// lookup is a query that runs in the background. Its rows and error may be read once done is closed.
type lookup struct {
	began  time.Time
	cancel context.CancelFunc
	done   chan struct{}
	rows   [][]string
	err    error
}

// Completer completes the statements of one session. It is not safe for concurrent use.
type Completer struct {
	query   Query
	lookups map[string]*lookup
	// deadline and note belong to the completion under way.
	deadline time.Time
	note     string
}

// Reset forgets the catalog, and makes query the way to read it when it is next needed.
func (c *Completer) Reset(query Query) {
	c.Close()
	c.query, c.lookups = query, map[string]*lookup{}
}

// Close cancels the queries that still run.
func (c *Completer) Close() {
	for _, l := range c.lookups {
		l.cancel()
	}
}

func (c *Completer) start(sql string) *lookup {
	if l := c.lookups[sql]; l != nil && time.Since(l.began) < freshFor {
		return l
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	l, query := &lookup{began: time.Now(), cancel: cancel, done: make(chan struct{})}, c.query
	c.lookups[sql] = l
	go func() {
		defer close(l.done)
		defer cancel()
		l.rows, l.err = query(ctx, sql)
	}()
	return l
}

// rows returns the answer to a query, or nothing if it fails or is late.
func (c *Completer) rows(sql string) [][]string {
	l := c.start(sql)
	select {
	case <-l.done:
	case <-time.After(time.Until(c.deadline)):
	}
	select {
	case <-l.done:
	default:
		c.note = "still reading the catalog; press Tab again"
		return nil
	}
	if l.err != nil {
		c.note = "cannot read names: " + l.err.Error()
		delete(c.lookups, sql)
	}
	return l.rows
}

// first returns the first column of a query.
func (c *Completer) first(sql string) []string {
	return xslices.Map(c.rows(sql), func(row []string) string { return row[0] })
}
