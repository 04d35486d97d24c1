package rest

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/data/resultformat"
)

const (
	// writeBytes is the most that is written under one deadline, so that a slow client is not taken for a stalled one.
	writeBytes = 256 << 10
	// keptBufferBytes is the largest buffer that returns to the pool.
	keptBufferBytes = 2 << 20
)

// contentTypes are header values by format, shared so that setting one allocates nothing.
var contentTypes = [...][]string{
	resultformat.JSON:   {resultformat.JSON.MediaType() + "; charset=UTF-8"},
	resultformat.NDJSON: {resultformat.NDJSON.MediaType()},
	resultformat.CSV:    {resultformat.CSV.MediaType() + "; charset=UTF-8; header=present"},
	resultformat.Arrow:  {resultformat.Arrow.MediaType()},
}

// response collects a body. Until the first flush nothing has been sent, and the answer can still become an error.
type response struct {
	writer  http.ResponseWriter
	timeout time.Duration
	format  resultformat.Format
	// jobID, if set, is sent as a header, for the formats that have no place for it.
	jobID string
	body  []byte
	begun bool
	exact bool
}

var responses = sync.Pool{New: func() any { return new(response) }}

func newResponse(w http.ResponseWriter, timeout time.Duration) *response {
	r := responses.Get().(*response)
	r.writer, r.timeout = w, timeout
	return r
}

func (r *response) release() {
	if cap(r.body) <= keptBufferBytes {
		*r = response{body: r.body[:0]}
		responses.Put(r)
	}
}

// Write adds to the body.
func (r *response) Write(p []byte) (int, error) {
	r.body = append(r.body, p...)
	return len(p), nil
}

func (r *response) begin(status int) {
	if r.begun {
		return
	}
	r.begun = true
	header := r.writer.Header()
	header["Content-Type"] = contentTypes[r.format]
	if r.jobID != "" {
		header["Flott-Job-Id"] = []string{r.jobID}
	}
	r.writer.WriteHeader(status)
}

func (r *response) extendDeadline() {
	// Only a connection has deadlines; an in-process client has none.
	_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(r.timeout))
}

func (r *response) send() error {
	r.extendDeadline()
	for part := range slices.Chunk(r.body, writeBytes) {
		if _, err := r.writer.Write(part); err != nil {
			return err
		}
		if len(part) == writeBytes {
			r.extendDeadline()
		}
	}
	r.body = r.body[:0]
	return nil
}

// flush sends the body so far, which settles the status as 200.
func (r *response) flush() error {
	r.begin(http.StatusOK)
	if err := r.send(); err != nil {
		return err
	}
	return http.NewResponseController(r.writer).Flush()
}

// finish sends the rest of the body. The status counts only if nothing has been flushed.
func (r *response) finish(status int) error {
	if !r.begun {
		r.writer.Header()["Content-Length"] = []string{strconv.Itoa(len(r.body))}
	}
	r.begin(status)
	return r.send()
}

// fail answers with the error in place of whatever was collected.
func (r *response) fail(err error) error {
	r.format, r.body = resultformat.JSON, appendErrors(append(r.body[:0], '{'), err)
	if errors.Is(err, dispatcher.ErrDraining) {
		r.writer.Header().Set("Retry-After", "1")
	} else if errors.Is(err, dispatcher.ErrClientLeft) {
		r.writer.Header().Set("Flott-Error-Code", "client-left")
	}
	return r.finish(statusOf(err))
}

// object is a JSON object on a route that is not hot.
type object = map[string]any

func (r *response) json(status int, value any) error {
	encoder := json.NewEncoder(r)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return r.finish(status)
}
