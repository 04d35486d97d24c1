package rest

import (
	"net/http"
	"strconv"
	"time"

	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
)

// wantsExact reports whether a request asks for what a JSON result otherwise leaves out:
// the instant of a TIMESTAMP_LTZ, and the status of a failure after the first rows.
func wantsExact(r *http.Request) bool {
	values := r.Header["Flott-Exact"]
	return len(values) > 0 && values[0] == "true"
}

// beginObject begins a result's object, as far as its first row, and returns the zone in which to spell its instants.
func (r *response) beginObject(jobID string, columns []types.Field, zone *time.Location) *time.Location {
	r.body = append(r.body, '{')
	if jobID != "" {
		r.body = append(resultformat.AppendString(append(r.body, `"jobId":`...), jobID), ',')
	}
	r.body = resultformat.AppendColumns(append(r.body, `"columns":`...), columns)
	if r.exact {
		// A local time stands for two instants when the clocks go back.
		r.body, zone = resultformat.AppendString(append(r.body, `,"timeZone":`...), zone.String()), time.UTC
	}
	r.body = append(r.body, `,"rows":[`...)
	return zone
}

// appendLateFailure ends an object with an error that came after the status was sent.
func (r *response) appendLateFailure(dst []byte, err error) []byte {
	if r.exact {
		dst = append(strconv.AppendInt(append(dst, `"status":`...), int64(statusOf(err)), 10), ',')
	}
	return appendErrors(dst, err)
}
