package client

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	rest "github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// zones holds the time zones seen so far by name, since loading one reads a file.
var zones sync.Map

// Rows is a result, which arrives as it is read. It is complete only if Err is nil once Next has returned false.
// It is not safe for concurrent use.
type Rows struct {
	ctx    context.Context
	effect syntax.Effects
	types  []types.Type
	zone   *time.Location

	// ahead holds the rows of a change, which are all read at once.
	ahead   [][]any
	values  []any
	err     error
	closed  bool
	unwatch func() bool

	// mu guards the rest against the end of ctx, which hangs up from another goroutine.
	mu     sync.Mutex
	answer *rest.Rows
	hungUp bool
}

func newRows(ctx context.Context, answer *rest.Rows, effect syntax.Effects) (*Rows, error) {
	r := &Rows{ctx: ctx, effect: effect, answer: answer, zone: zoneNamed(answer.TimeZone)}
	var err error
	if r.types, err = answer.Types(); err != nil {
		r.hangUp()
		return nil, invalid(err)
	}
	if !effect.Lasting && !effect.Session {
		r.unwatch = context.AfterFunc(ctx, r.hangUp)
		return r, nil
	}
	// The outcome and the new session come after the rows, and must not depend on whether the caller reads them.
	defer r.hangUp()
	for {
		values, err := r.read()
		if err != nil {
			return nil, err
		} else if values == nil {
			return r, nil
		}
		r.ahead = append(r.ahead, values)
	}
}

func zoneNamed(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, ok := config.ParseZone(name)
	if !ok {
		// The instant is right in any zone.
		return time.UTC
	}
	zones.Store(name, zone)
	return zone
}

// read returns the next row, or nil after the last.
func (r *Rows) read() ([]any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hungUp {
		return nil, r.ctx.Err()
	}
	if !r.answer.Next() {
		return nil, classify(r.ctx, r.answer.Err(), r.effect.Lasting)
	}
	values := make([]any, len(r.types))
	for i, cell := range r.answer.Cells() {
		var err error
		if values[i], err = rest.Value(cell, r.types[i], r.zone); err != nil {
			return nil, invalid(fmt.Errorf("column %q: %w", r.answer.Columns[i].Name, err))
		}
	}
	return values, nil
}

func (r *Rows) hangUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hungUp {
		r.hungUp = true
		_ = r.answer.Close()
	}
}

// JobID returns the id of the job, or "" if the statement needed none.
func (r *Rows) JobID() string { return r.answer.JobID }

// Columns describes the result.
func (r *Rows) Columns() []Column { return slices.Clone(r.answer.Columns) }

// Next moves to the next row, and reports whether there is one. If not, it closes the rows.
func (r *Rows) Next() bool {
	switch r.values = nil; {
	case r.closed:
	case len(r.ahead) > 0:
		r.values, r.ahead = r.ahead[0], r.ahead[1:]
	case r.unwatch != nil:
		if r.err = r.ctx.Err(); r.err == nil {
			r.values, r.err = r.read()
		}
	}
	if r.values == nil {
		_ = r.Close()
	}
	return !r.closed
}

// Values returns the current row, which the caller may keep. NULL is nil, and the other values have these types:
//
//	BOOLEAN                        bool
//	TINYINT to BIGINT              int64
//	FLOAT, DOUBLE                  float64
//	DECIMAL                        Decimal
//	STRING, BYTES                  string, []byte
//	DATE, TIMESTAMP                time.Time, in UTC
//	TIMESTAMP_LTZ                  time.Time, in table.local-time-zone
//	TIME, INTERVAL DAY TO SECOND   time.Duration; a TIME counts from midnight
//	INTERVAL YEAR TO MONTH         int64, in months
//	ARRAY                          []any
//	MAP                            []Entry, in the map's order
//	ROW                            []Field, in the type's order
func (r *Rows) Values() []any { return r.values }

// Err returns what ended the result early, if anything but Close did.
func (r *Rows) Err() error { return r.err }

// Close cancels the job if it is still running. Closing again does nothing.
func (r *Rows) Close() error {
	if r.closed = true; r.unwatch != nil {
		r.unwatch()
	}
	r.hangUp()
	return nil
}
