package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/frontend/session"
)

// The first rows are held back until there are flushBytes of them or they have waited for holdTime.
// A result that ends sooner goes out in one piece, with a status that tells its outcome.
const (
	flushBytes = 128 << 10
	holdTime   = 250 * time.Millisecond
)

// resultWriter writes the body of /v1/query.
type resultWriter struct {
	w        *response
	encoder  resultformat.Encoder
	received time.Time
	result   *session.Result
}

func writeResult(ctx context.Context, w *response, result *session.Result, received time.Time) error {
	zone := result.Zone()
	if w.format == resultformat.JSON {
		zone = w.beginObject(w.jobID, result.Columns, zone)
	}
	r := resultWriter{w: w, encoder: w.format.NewEncoder(result.Columns, zone), received: received, result: result}
	w.body = r.encoder.Begin(w.body)
	var heldSince time.Time
	for {
		batch, err := r.next(ctx, heldSince)
		if err != nil {
			return r.fail(err)
		}
		if batch == nil {
			return r.end()
		}
		if err := r.add(batch); err != nil {
			return err
		}
		if heldSince.IsZero() {
			heldSince = time.Now()
		}
	}
}

// next returns the next batch, first sending the rows collected if they should not wait for it.
func (r resultWriter) next(ctx context.Context, heldSince time.Time) (*vector.Batch, error) {
	if len(r.w.body) < flushBytes || !r.result.Streaming() {
		if heldSince.IsZero() || r.result.Ready() {
			return r.result.Next(ctx)
		}
		if !r.w.begun {
			hold, release := context.WithDeadline(ctx, heldSince.Add(holdTime))
			defer release()
			if batch, err := r.result.Next(hold); !errors.Is(err, context.DeadlineExceeded) {
				return batch, err
			}
		}
	}
	if err := r.w.flush(); err != nil {
		return nil, err
	}
	return r.result.Next(ctx)
}

func (r resultWriter) add(batch *vector.Batch) (err error) {
	if r.w.body, err = r.encoder.Append(r.w.body, batch); err != nil {
		return Errorf(http.StatusNotAcceptable, "%v", err)
	}
	return nil
}

func (r resultWriter) end() (err error) {
	if r.w.body, err = r.encoder.End(r.w.body); err != nil {
		return err
	}
	if r.w.format == resultformat.JSON {
		if r.w.body = append(r.w.body, "],"...); r.result.Session != nil {
			state, err := json.Marshal(r.result.Session)
			if err != nil {
				return err
			}
			r.w.body = fmt.Appendf(r.w.body, `"session":%s,`, state)
		}
		r.w.body = appendStats(r.w.body, time.Since(r.received), r.result.Info())
	}
	return r.w.finish(http.StatusOK)
}

// fail ends a JSON body that has begun with the job's error. Any other failure is left to the router.
func (r resultWriter) fail(err error) error {
	if _, failed := errors.AsType[*lifecycle.Error](err); !failed || !r.w.begun || r.w.format != resultformat.JSON {
		return err
	}
	r.w.body = r.w.appendLateFailure(append(r.w.body, "],"...), err)
	return r.w.finish(http.StatusOK)
}

// appendStats appends the "stats" member and ends the object.
func appendStats(dst []byte, elapsed time.Duration, info dispatcher.JobInfo) []byte {
	dst = strconv.AppendFloat(append(dst, `"stats":{"elapsedMs":`...), milliseconds(elapsed), 'f', -1, 64)
	dst = strconv.AppendInt(append(dst, `,"taskManagers":`...), int64(info.TaskManagers), 10)
	dst = strconv.AppendInt(append(dst, `,"spilledBytes":`...), info.SpilledBytes, 10)
	dst = append(dst, `,"sorters":[`...)
	for i, sorter := range info.Sorters {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = resultformat.AppendString(dst, sorter)
	}
	return append(dst, "]}}\n"...)
}

func milliseconds(d time.Duration) float64 {
	return float64(d.Round(time.Microsecond).Microseconds()) / 1000
}
