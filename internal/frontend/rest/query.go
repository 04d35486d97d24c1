package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql"
)

type queryRequest struct {
	SQL     string             `json:"sql"`
	Config  map[string]setting `json:"config"`
	Params  []sql.Param        `json:"params"`
	Session *sql.SessionState  `json:"session"`
	// Paged leaves the result of a query to be fetched in pages.
	Paged bool `json:"paged"`
	// JobID names the statement's job, if it has one. A job with that id is not run again.
	JobID string `json:"jobId"`
}

// setting is a configuration value, which may be written as a JSON string, number or boolean.
type setting string

func (s *setting) UnmarshalJSON(text []byte) error {
	switch text[0] {
	case '"':
		return json.Unmarshal(text, (*string)(s))
	case '{', '[', 'n':
		return errors.New("a configuration value must be a string, a number or a boolean")
	}
	*s = setting(text)
	return nil
}

// query runs one statement and streams its result.
func (s *server) query(w *response, r call) error {
	watch := telemetry.StartStopwatch()
	bundles := s.Bundles.Scope()
	defer bundles.Close()
	unbound := bindJars(bundles, r)
	body, err := s.readQuery(w, r, &watch)
	if err != nil {
		return err
	}
	settings := make(map[string]string, len(body.Config))
	for key, value := range body.Config {
		settings[key] = string(value)
	}
	result, err := s.Submit(r.Context(), r.caller, session.Request{
		Request: sql.Request{SQL: body.SQL, Params: body.Params, Session: body.Session, Settings: settings},
		JobID:   body.JobID, Uploads: bundles, UploadError: unbound, Stopwatch: watch,
	})
	if err != nil {
		return statementError(err)
	}
	if result.Job != nil {
		w.jobID = result.Job.ID
	}
	if body.Paged && result.Detachable() {
		return accepted(w, result.Job)
	}
	if err := result.Open(r.Context()); err != nil {
		return err
	}
	defer result.Close()
	// Only JSON has a place for the session.
	if result.Session == nil {
		w.format = negotiate(r.Header.Get("Accept"))
	}
	return writeResult(r.Context(), w, result, watch.Began)
}

func (s *server) readQuery(w *response, r call, watch *telemetry.Stopwatch) (*queryRequest, error) {
	const thing = `request; expected {"sql": "...", "params": [...], "config": {...}, "session": {...}}`
	if err := s.boundBody(w, r); err != nil {
		return nil, err
	}
	// The body borrows the buffer of the answer. Only once it has been read to its end does net/http notice that a client has gone.
	body := bytes.NewBuffer(w.body)
	if _, err := body.ReadFrom(r.Body); err != nil {
		return nil, BadBody(thing, err)
	}
	w.body = body.Bytes()[:0]
	watch.Lap("receive")
	request := &queryRequest{}
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); err != nil {
		return nil, BadBody(thing, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, BadBody(thing, errors.Join(errors.New("there is more after the object"), err))
	}
	if request.SQL == "" {
		return nil, BadBody(thing, errors.New(`"sql" is missing or empty`))
	}
	watch.Lap("deserialise")
	return request, nil
}

// negotiate returns the format that an Accept header prefers, and JSON if it names none.
func negotiate(accept string) resultformat.Format {
	if format, ok := resultformat.OfMediaType(accept); ok || accept == "" || accept == "*/*" {
		return format
	}
	best, bestQuality := resultformat.JSON, 0.0
	for choice := range strings.SplitSeq(accept, ",") {
		name, parameters, _ := mime.ParseMediaType(choice)
		quality, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			quality = 1
		}
		if format, ok := resultformat.OfMediaType(name); ok && quality > bestQuality {
			best, bestQuality = format, quality
		}
	}
	return best
}
