package minicluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/govalue"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/frontend/session"
)

// Rows is a result, which is produced as it is read. It is complete only if Err is nil once Next has returned false.
// It is not safe for concurrent use.
type Rows struct {
	ctx     context.Context
	cluster *Cluster
	result  *session.Result

	batch  *vector.Batch
	left   []int32 // the batch's rows that are yet to be read
	values []any
	closed bool
	err    error
}

// Columns describes the result.
func (r *Rows) Columns() []Column {
	return xslices.Map(r.result.Columns, func(f types.Field) Column { return Column{Name: f.Name, Type: f.Type.String()} })
}

// Next moves to the next row, and reports whether there is one. If not, it closes the rows.
func (r *Rows) Next() bool {
	if r.closed {
		return false
	}
	if r.values, r.err = r.read(); r.values == nil {
		_ = r.Close()
	}
	return !r.closed
}

func (r *Rows) read() (values []any, err error) {
	if err := r.cluster.interruption(r.ctx); err != nil {
		return nil, err
	}
	for len(r.left) == 0 {
		if r.batch, err = r.result.Next(r.ctx); err != nil {
			return nil, cmp.Or(r.cluster.interruption(r.ctx), err)
		} else if r.batch == nil {
			return nil, nil
		}
		r.left = r.batch.Selected()
	}
	values, zone := make([]any, len(r.batch.Cols)), r.result.Zone()
	for i, field := range r.result.Columns {
		if values[i], err = govalue.FromVector(r.batch.Cols[i], int(r.left[0]), field.Type, zone); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	r.left = r.left[1:]
	return values, nil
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
	if !r.closed {
		r.closed = true
		r.result.Close()
	}
	return nil
}
