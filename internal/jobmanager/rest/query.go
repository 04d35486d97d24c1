package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/dispatcher"
	"github.com/flottdb/flott/internal/resultformat"
	"github.com/flottdb/flott/internal/sql"
)

type queryRequest struct {
	SQL     string             `json:"sql"`
	Config  map[string]setting `json:"config"`
	Params  []sql.Param        `json:"params"`
	Session *sql.Session       `json:"session"`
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
func (s *server) query(w *response, r *http.Request) error {
	received := time.Now()
	ctx := r.Context()
	request, err := s.readQuery(w, r)
	if err != nil {
		return err
	}
	read := time.Now()
	outcome, err := s.Engine.Prepare(ctx, request)
	if errors.Is(err, sql.ErrInternal) || errors.Is(err, catalog.ErrStore) {
		s.Log.Error("a statement failed", zap.Error(err))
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
	job, err := s.Dispatcher.Submit(ctx, dispatcher.Submission{
		Graph: outcome.Graph, Config: outcome.Config, Received: received,
		Phases: []dispatcher.Phase{{Name: "receive", Duration: read.Sub(received)}, {Name: "plan", Duration: time.Since(read)}},
	})
	if err != nil {
		return err
	}
	defer job.Close()
	w.jobID = job.ID
	if outcome.Report != nil {
		if err := discardRows(ctx, job); err != nil {
			return err
		}
		info := job.Info()
		report := outcome.Report(profileOf(info))
		return beginResult(w, report.Columns, zone, received).complete(report, info)
	}
	return beginResult(w, job.Columns, zone, received).stream(ctx, job)
}

func discardRows(ctx context.Context, job *dispatcher.Job) error {
	for {
		if batch, err := job.Next(ctx); batch == nil || err != nil {
			return err
		}
	}
}

func (s *server) readQuery(w *response, r *http.Request) (sql.Request, error) {
	const thing = `request; expected {"sql": "...", "params": [...], "config": {...}, "session": {...}}`
	if err := s.boundBody(w, r); err != nil {
		return sql.Request{}, err
	}
	var request queryRequest
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return sql.Request{}, badBody(thing, err)
	}
	// net/http notices that a client has gone only once the body has been read to its end.
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return sql.Request{}, badBody(thing, errors.Join(errors.New("there is more after the object"), err))
	}
	if request.SQL == "" {
		return sql.Request{}, badBody(thing, errors.New(`"sql" is missing or empty`))
	}
	settings := make(map[string]string, len(request.Config))
	for key, value := range request.Config {
		settings[key] = string(value)
	}
	cluster := s.Dispatcher.Overview()
	return sql.Request{
		SQL: request.SQL, Params: request.Params, Session: request.Session, Config: s.Config, Settings: settings,
		Cluster: sql.Cluster{TaskManagers: cluster.TaskManagers, Cores: cluster.Cores},
	}, nil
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
