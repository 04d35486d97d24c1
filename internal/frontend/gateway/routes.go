package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-chi/chi/v5"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql/complete"
)

type object = map[string]any

// call is a request, with the session and the operation that its path names and the members that any body may have.
type call struct {
	*http.Request `json:"-"`
	version       string
	caller        auth.Caller
	session       *flinkSession
	operation     *operation

	Properties       map[string]string `json:"properties"`
	Statement        string            `json:"statement"`
	ExecutionConfig  map[string]string `json:"executionConfig"`
	ExecutionTimeout int64             `json:"executionTimeout"`
	Position         int               `json:"position"`
}

// Mount adds the routes, bare and under each version.
func (g *Gateway) Mount(router chi.Router) {
	const sessionPath = "/sessions/{session}"
	const operation = sessionPath + "/operations/{operation}"
	for _, version := range []string{"", "/v1", "/v2", "/v3", "/v4"} {
		add := func(method, path string, route func(*call) (any, error)) {
			router.MethodFunc(method, version+path, g.serve(version, route))
		}
		add(http.MethodGet, "/api_versions", answer(object{"versions": []string{"V1", "V2", "V3", "V4"}}))
		add(http.MethodGet, "/info", answer(object{"productName": "Apache Flink", "version": rest.FlinkVersion}))
		add(http.MethodPost, "/sessions", g.openSession)
		add(http.MethodGet, sessionPath, getProperties)
		add(http.MethodDelete, sessionPath, g.closeSession)
		add(http.MethodPost, sessionPath+"/heartbeat", answer(object{}))
		add(http.MethodPost, sessionPath+"/configure-session", configure)
		add(http.MethodGet, sessionPath+"/complete-statement", g.complete)
		add(http.MethodPost, sessionPath+"/statements", execute)
		add(http.MethodGet, operation+"/status", getStatus)
		add(http.MethodPost, operation+"/cancel", cancel)
		add(http.MethodDelete, operation+"/close", closeOperation)
		add(http.MethodGet, operation+"/result/{token}", fetch)
	}
}

func (g *Gateway) serve(version string, route func(*call) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c, status := &call{Request: r, version: version}, http.StatusOK
		body, err := g.call(w, c, route)
		if err != nil {
			// The SQL client shows what follows the last "Caused by:".
			status, body = statusOf(err), object{"errors": []string{"The request failed.\nCaused by: " + err.Error()}}
		}
		if errors.Is(err, errShuttingDown) {
			w.Header().Set("Retry-After", "1")
		}
		w.Header().Set("Content-Type", "application/json; charset=UTF-8")
		// Each of these fails only if the client has gone.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(config.ResultIdleTimeout.Get(g.cfg)))
		w.WriteHeader(status)
		if page, encoded := body.([]byte); encoded {
			_, _ = w.Write(page)
		} else {
			_ = json.NewEncoder(w).Encode(body)
		}
	}
}

func (g *Gateway) call(w http.ResponseWriter, c *call, route func(*call) (any, error)) (body any, err error) {
	defer g.survive(&err)
	if err := g.read(w, c); err != nil {
		return nil, err
	}
	return route(c)
}

// survive, when deferred, turns a panic into an error.
func (g *Gateway) survive(err *error) {
	if cause := recover(); cause != nil {
		g.runner.Log.Error("the gateway panicked", zap.Any("cause", cause), zap.Stack("stack"))
		*err = rest.Errorf(http.StatusInternalServerError, "internal error: %v; the JobManager's log has the details", cause)
	}
}

func (g *Gateway) read(w http.ResponseWriter, c *call) (err error) {
	if c.caller, err = g.authenticate.Request(c.Request); err != nil {
		return rest.Errorf(http.StatusUnauthorized, "%v", err)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, c.Body, config.RestMaxContentLength.Get(g.cfg)))
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, c)
	}
	if err != nil {
		return rest.BadBody("request", err)
	}
	if handle := chi.URLParam(c.Request, "session"); handle != "" {
		c.session, err = g.sessions.Get(c.caller, handle)
	}
	if handle := chi.URLParam(c.Request, "operation"); handle != "" && err == nil {
		c.operation, err = c.session.operations.Peek(c.caller, handle)
	}
	return err
}

// statusOf gives no job's failure 503, on which Flink's clients would ask again and again.
func statusOf(err error) int {
	if status, ok := rest.KnownStatus(err); ok {
		return status
	}
	if session.KindOf(err) != lifecycle.KindCaller {
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

func answer(fixed object) func(*call) (any, error) {
	return func(*call) (any, error) { return fixed, nil }
}

func (g *Gateway) openSession(c *call) (any, error) {
	if err := checkOpening(g.cfg, c.Properties); err != nil {
		return nil, err
	}
	s, err := g.open(c.caller, c.Properties)
	if err != nil {
		return nil, err
	}
	return object{"sessionHandle": s.handle}, nil
}

func getProperties(c *call) (any, error) {
	properties := *c.session.properties.Load()
	visible := maps.Clone(properties)
	for key, value := range properties {
		visible[key] = shown(key, value)
	}
	return object{"properties": visible}, nil
}

func (g *Gateway) closeSession(c *call) (any, error) {
	c.session.close()
	g.sessions.Remove(c.caller, c.session.handle)
	return object{"status": statusClosed}, nil
}

func (c *call) submit() (*operation, error) {
	if strings.TrimSpace(c.Statement) == "" {
		return nil, errors.New(`"statement" is missing or empty`)
	}
	if c.ExecutionTimeout > 0 {
		return nil, fmt.Errorf(`"executionTimeout" is not supported; set %s in "executionConfig"`, config.QueryTimeout.Name())
	}
	for key, value := range c.ExecutionConfig {
		if err := checkProperty(c.session.gateway.cfg, key, value); err != nil {
			return nil, fmt.Errorf(`"executionConfig": %w`, err)
		}
	}
	if c.session.gateway.runner.Dispatcher.Accepting() != nil {
		return nil, errShuttingDown
	}
	return c.session.submit(c.caller, c.Statement, c.ExecutionConfig)
}

func execute(c *call) (any, error) {
	o, err := c.submit()
	if err != nil {
		return nil, err
	}
	return object{"operationHandle": o.handle}, nil
}

func configure(c *call) (any, error) {
	if statement, err := session.Parse(c.Statement); err == nil && !statement.Update {
		return nil, errors.New("a statement that only returns rows cannot configure a session")
	}
	o, err := c.submit()
	if err != nil {
		return nil, err
	}
	defer c.session.closeOperation(c.caller, o)
	select {
	case <-o.ready:
		_, err = o.state()
		return object{}, err
	case <-c.Context().Done():
		return nil, c.Context().Err()
	}
}

func (g *Gateway) complete(c *call) (any, error) {
	var completer complete.Completer
	defer completer.Close()
	completer.Reset(func(ctx context.Context, text string) (rows [][]string, err error) {
		statement, err := session.Parse(text)
		if err != nil {
			return nil, err
		}
		result, err := c.session.Run(ctx, g.runner, c.caller, statement)
		if err == nil {
			err = result.Collect(ctx)
		}
		if err != nil {
			return nil, err
		}
		for row := range result.Rows.Len {
			var cells []string
			for _, column := range result.Rows.Cols {
				cells = append(cells, string(appendText(nil, column.Type, column, row, time.UTC)))
			}
			rows = append(rows, cells)
		}
		return rows, nil
	})
	// Java counts the position in UTF-16 units.
	units := utf16.Encode([]rune(c.Statement))
	cursor := len(string(utf16.Decode(units[:min(max(c.Position, 0), len(units))])))
	_, candidates, _ := completer.Complete(c.Statement, min(cursor, len(c.Statement)))
	return object{"candidates": append([]string{}, candidates...)}, nil
}

func getStatus(c *call) (any, error) {
	status, _ := c.operation.state()
	return object{"status": status}, nil
}

func cancel(c *call) (any, error) {
	c.operation.stop(c.Context())
	return getStatus(c)
}

func closeOperation(c *call) (any, error) {
	c.session.closeOperation(c.caller, c.operation)
	return object{"status": statusClosed}, nil
}

func fetch(c *call) (any, error) {
	token, err := rest.ParseToken(chi.URLParam(c.Request, "token"))
	if err != nil {
		return nil, err
	}
	format := rowFormat(strings.ToUpper(cmp.Or(c.URL.Query().Get("rowFormat"), string(formatJSON))))
	if format != formatJSON && format != formatText {
		return nil, fmt.Errorf("bad rowFormat %.40q: expected %s or %s", format, formatJSON, formatText)
	}
	return c.operation.fetch(c.Context(), token, format, func(token int) string {
		uri := fmt.Sprintf("%s/sessions/%s/operations/%s/result/%d", cmp.Or(c.version, "/v4"), c.session.handle, c.operation.handle, token)
		if c.version != "/v1" || format != formatJSON {
			uri += "?rowFormat=" + string(format)
		}
		return uri
	})
}
