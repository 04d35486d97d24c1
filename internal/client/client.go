package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/disk"
)

const (
	maxErrorBytes = 1 << 20
	jsonType      = "application/json"
)

// Client talks to whichever of its JobManagers answers. It is safe for concurrent use.
type Client struct {
	addresses []string
	scheme    string
	access    Access
	// authorization is the header's value, or nil if there is no token.
	authorization atomic.Pointer[string]
	// greeted is set once a JobManager has answered, which proves the scheme right.
	greeted   atomic.Bool
	transport http.RoundTripper
	files     *disk.Files
	// inProcess is set if the JobManager cannot be lost.
	inProcess bool
	// exact is set if results are asked for in the form that loses nothing.
	exact bool
	cfg   atomic.Pointer[config.Config]
	// current is the address to try first.
	current atomic.Int32
}

// New is NewWith for a cluster that asks for no token.
func New(addresses []string) (*Client, error) { return NewWith(addresses, Access{}) }

// NewWith returns a client for JobManagers at [SCHEME://]HOST:PORT addresses, which it tries in order. It does not connect yet.
func NewWith(addresses []string, access Access) (*Client, error) {
	addresses, scheme, err := parseAddresses(addresses, access.TLS != nil)
	if err != nil {
		return nil, err
	}
	authorization, err := access.authorization()
	if err != nil {
		return nil, err
	}
	c := &Client{addresses: addresses, scheme: scheme, access: access, files: disk.NewFiles(), transport: newTransport(access.TLS)}
	if authorization != "" {
		c.authorization.Store(&authorization)
	}
	c.Configure(config.Default())
	return c, nil
}

// Over returns a client whose requests all go to the transport.
func Over(transport http.RoundTripper) *Client {
	c := &Client{addresses: []string{"in-process"}, scheme: plainScheme, transport: transport, files: disk.NewFiles(), inProcess: true}
	c.Configure(config.Default())
	return c
}

// Configure takes from cfg how long later requests wait for a leader.
func (c *Client) Configure(cfg *config.Config) { c.cfg.Store(cfg) }

// RequestExact must precede the first request. It has results give each TIMESTAMP_LTZ in UTC, with the zone in
// Rows.TimeZone, and a failure after the first rows give its status.
func (c *Client) RequestExact() { c.exact = true }

// Close drops idle connections.
func (c *Client) Close() { (&http.Client{Transport: c.transport}).CloseIdleConnections() }

// Error is a refusal or failure that the JobManager reported.
type Error struct {
	// Status is the HTTP status: 200 if the failure came after the first rows.
	Status   int      `json:"-"`
	Messages []string `json:"errors"`

	// LateStatus is the status that a failure after the first rows would have had before them, or 0 if that is not known.
	LateStatus int `json:"-"`

	// untouched is set if the request had no effect: the JobManager has no leader, is draining or is full.
	untouched bool
	// clientLeft is set if the job was cancelled only because its connection was dropped.
	clientLeft bool
}

func (e *Error) Error() string { return strings.Join(e.Messages, "; ") }

// refusedWith reports whether a JobManager answered with that status.
func refusedWith(err error, status int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == status
}

type request struct {
	method, path string
	contentType  string
	body         *io.SectionReader // nil for none
	// accepted, unless nil, learns whether the status was 202.
	accepted *bool
	repeat   repetition
	// resuming is set if the request is about a job that was submitted, and so worth a short wait for a JobManager that is down.
	resuming bool
}

func bytesBody(b []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
}

// sendTo returns the body of a successful response.
func (c *Client) sendTo(ctx context.Context, address string, r request) (io.ReadCloser, error) {
	authorization := c.authorization.Load()
	body, err := c.sendAs(ctx, authorization, address, r)
	if refusedWith(err, http.StatusUnauthorized) && authorization != nil && c.renewToken(*authorization) {
		return c.sendAs(ctx, c.authorization.Load(), address, r)
	}
	return body, err
}

func (c *Client) sendAs(ctx context.Context, authorization *string, address string, r request) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, c.scheme+address+r.path, http.NoBody)
	if err != nil {
		return nil, err
	}
	if r.body != nil {
		req.GetBody = func() (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(r.body, 0, r.body.Size())), nil
		}
		req.Body, _ = req.GetBody()
		req.ContentLength = r.body.Size()
		req.Header.Set("Content-Type", r.contentType)
	}
	if c.exact {
		req.Header.Set("Flott-Exact", "true")
	}
	if authorization != nil {
		req.Header.Set("Authorization", *authorization)
	}
	response, err := c.transport.RoundTrip(req)
	if err != nil {
		if mismatch, ok := errors.AsType[mismatchError](err); ok {
			return nil, mismatch
		}
		return nil, &lostError{address, err}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, c.refusal(address, response)
	}
	c.greeted.Store(true)
	if r.accepted != nil {
		*r.accepted = response.StatusCode == http.StatusAccepted
	}
	return response.Body, nil
}

func (c *Client) refusal(address string, response *http.Response) *Error {
	failure := &Error{Status: response.StatusCode}
	failure.untouched = failure.Status == http.StatusServiceUnavailable && response.Header.Get("Retry-After") != ""
	failure.clientLeft = response.Header.Get("Flott-Error-Code") == "client-left"
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(failure); {
	case failure.Status == http.StatusUnauthorized:
		failure.Messages = []string{c.access.unauthorized(address)}
	case err == nil && len(failure.Messages) > 0:
		c.greeted.Store(true)
	case response.Header.Get("Location") != "":
		failure.Messages = []string{fmt.Sprintf("%s redirects to %.200q, and the client follows no redirect; give it the JobManager's own address", address, response.Header.Get("Location"))}
	default:
		failure.Messages = []string{fmt.Sprintf("%s answered %s, and not as a JobManager does", address, response.Status)}
	}
	return failure
}

// call decodes a JSON answer into answer.
func (c *Client) call(ctx context.Context, r request, answer any) error {
	for attempt := 1; ; attempt++ {
		body, err := c.send(ctx, r)
		if err != nil {
			return err
		}
		text, err := io.ReadAll(body)
		_ = body.Close()
		if err == nil {
			err = json.Unmarshal(text, answer)
		} else if r.repeat == repeatAlways && attempt < maxAttempts && ctx.Err() == nil {
			continue
		}
		if err != nil {
			return unsettledError{fmt.Errorf("reading the answer to %s %s: %w", r.method, r.path, err)}
		}
		return nil
	}
}

// Get decodes the JSON at a route, such as /v1/overview, into answer.
func (c *Client) Get(ctx context.Context, path string, answer any) error {
	return c.call(ctx, request{method: http.MethodGet, path: path, repeat: repeatAlways}, answer)
}

// Query runs one statement, in no session, with the given job-level keys. Closing the rows early cancels its job.
func (c *Client) Query(ctx context.Context, sql string, settings map[string]string) (*Rows, error) {
	cfg, err := WithBundleSettings(config.Default(), settings)
	if err != nil {
		return nil, err
	}
	return c.query(ctx, queryRequest{SQL: sql, Config: settings}, cfg)
}

// Job is one line of the job list. Times are in milliseconds.
type Job struct {
	ID        string `json:"jid"`
	Name      string `json:"name"`
	State     string `json:"state"`
	StartTime int64  `json:"start-time"`
	EndTime   int64  `json:"end-time"` // -1 until the job ends
	Duration  int64  `json:"duration"`
}

// Jobs lists the running jobs and the ended ones that the JobManager remembers.
func (c *Client) Jobs(ctx context.Context) ([]Job, error) {
	var answer struct{ Jobs []Job }
	err := c.Get(ctx, "/v1/jobs/overview", &answer)
	return answer.Jobs, err
}

// Cancel asks for a job to end, and does not wait until it has.
func (c *Client) Cancel(ctx context.Context, id string) error {
	return c.call(ctx, request{method: http.MethodPatch, path: jobPath(id) + "?mode=cancel", repeat: repeatAlways}, &struct{}{})
}

// Profile returns the JSON that says where a job spent its time.
func (c *Client) Profile(ctx context.Context, id string) (json.RawMessage, error) {
	var answer json.RawMessage
	err := c.Get(ctx, jobPath(id)+"/profile", &answer)
	return answer, err
}

func jobPath(id string) string { return "/v1/jobs/" + url.PathEscape(id) }
