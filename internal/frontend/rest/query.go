package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/frontend/statement"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/sharing"
)

type queryRequest struct {
	SQL     string             `json:"sql"`
	Config  map[string]setting `json:"config"`
	Params  []sql.Param        `json:"params"`
	Session *sql.Session       `json:"session"`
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
	ctx, received := r.Context(), watch.Began
	request, err := s.readQuery(w, r, &watch)
	if err != nil {
		return err
	}
	asked := s.statement(request, bundles)
	// A statement that has run may no longer plan, and has used up its uploads.
	if request.JobID != "" {
		var earlier *dispatcher.Job
		if request.JobID, earlier, err = s.find(r, request.JobID); err != nil {
			return err
		} else if earlier != nil {
			if err := earlier.CheckRepeat(asked.Digest()); err != nil {
				return err
			}
			return repeat(w, r, request, earlier, received)
		}
	}
	if err := cmp.Or(s.Dispatcher.Accepting(), unbound); err != nil {
		return err
	}
	outcome, err := s.Engine.Prepare(ctx, r.caller, asked)
	if errors.Is(err, sql.ErrInternal) || errors.Is(err, catalog.ErrStore) {
		s.Log.Error("a statement failed", zap.Error(err))
		return err
	} else if errors.Is(err, auth.ErrForbidden) {
		return err
	} else if err != nil {
		return badRequest(err)
	}
	w.format = negotiate(r.Header.Get("Accept"))
	if outcome.Session != nil {
		// The other formats have no place for the session.
		w.format = resultformat.JSON
	}
	zone := config.LocalTimeZone.Get(outcome.Config)
	if outcome.Graph == nil {
		return beginResult(w, outcome.Columns, zone, received).complete(outcome, dispatcher.JobInfo{})
	}
	watch.Lap("plan")
	submission := statement.Submission(asked, outcome, bundles, watch)
	submission.ID = request.JobID
	job, err := s.Dispatcher.Submit(ctx, r.caller, submission)
	if errors.Is(err, dispatcher.ErrDuplicate) {
		return repeat(w, r, request, job, received)
	} else if err != nil {
		return err
	}
	w.jobID = job.ID
	if request.Paged && !outcome.HasSummary() {
		w.format = resultformat.JSON
		return accepted(w, job)
	}
	if err := job.Claim(); err != nil {
		return err
	}
	defer job.Close()
	if outcome.HasSummary() {
		report, err := statement.Analyze(ctx, job, outcome)
		if err != nil {
			return err
		}
		if report.Session != nil {
			w.format = resultformat.JSON
		}
		return beginResult(w, report.Columns, zone, received).complete(report, job.Info())
	}
	return beginResult(w, job.Columns, zone, received).stream(ctx, job)
}

// repeat answers a statement whose job was submitted before.
func repeat(w *response, r call, request *queryRequest, job *dispatcher.Job, received time.Time) error {
	w.jobID = job.ID
	if request.Paged && !job.Writes() {
		w.format = resultformat.JSON
		return accepted(w, job)
	}
	w.format = negotiate(r.Header.Get("Accept"))
	zone := config.LocalTimeZone.Get(job.Config)
	if job.Writes() {
		count, err := job.Written(r.Context())
		if err != nil {
			return err
		}
		defer count.Release()
		return beginResult(w, job.Columns, zone, received).complete(sql.Outcome{Rows: count}, job.Info())
	}
	if err := job.Claim(); err != nil {
		return err
	}
	defer job.Close()
	return beginResult(w, job.Columns, zone, received).stream(r.Context(), job)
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

func (s *server) statement(request *queryRequest, bundles *sharing.Scope) sql.Request {
	settings := make(map[string]string, len(request.Config))
	for key, value := range request.Config {
		settings[key] = string(value)
	}
	cluster := s.Dispatcher.Overview()
	return sql.Request{
		SQL: request.SQL, Params: request.Params, Session: request.Session, Config: s.Config, Settings: settings, Bundles: bundles,
		Cluster: sql.Cluster{TaskManagers: cluster.TaskManagers, Cores: cluster.Cores},
	}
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
