package rest

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/dispatcher"
	"github.com/flottdb/flott/internal/resultformat"
	"github.com/flottdb/flott/internal/sql"
)

type queryRequest struct {
	SQL    string             `json:"sql"`
	Config map[string]setting `json:"config"`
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
	if errors.Is(err, sql.ErrInternal) {
		s.Log.Error("planning failed", zap.Error(err))
		return err
	} else if err != nil {
		return badRequest(err)
	}
	w.format = negotiate(r.Header.Get("Accept"))
	zone := config.LocalTimeZone.Get(request.Config)
	if outcome.Graph == nil {
		return beginResult(w, outcome.Columns, zone, received).complete(outcome.Rows)
	}
	job, err := s.Dispatcher.Submit(ctx, dispatcher.Submission{
		Graph: outcome.Graph, Config: request.Config, Received: received,
		Phases: []dispatcher.Phase{{Name: "receive", Duration: read.Sub(received)}, {Name: "plan", Duration: time.Since(read)}},
	})
	if err != nil {
		return err
	}
	defer job.Close()
	w.jobID = job.ID
	return beginResult(w, job.Columns, zone, received).stream(ctx, job)
}

func (s *server) readQuery(w *response, r *http.Request) (sql.Request, error) {
	const thing = `request; expected {"sql": "...", "config": {...}}`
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
	cfg := s.Config
	if len(request.Config) > 0 {
		values := make(map[string]string, len(request.Config))
		for key, value := range request.Config {
			values[key] = string(value)
		}
		var err error
		if cfg, err = cfg.WithJob(values); err != nil {
			return sql.Request{}, badRequest(err)
		}
	}
	cluster := s.Dispatcher.Overview()
	return sql.Request{SQL: request.SQL, Config: cfg, Cluster: sql.Cluster{TaskManagers: cluster.TaskManagers, Cores: cluster.Cores}}, nil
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
