// Package client runs SQL statements and job graphs on a Flott cluster. It links none of the engine.
//
// A method that fails returns the error of its context if that has ended, and otherwise an [*Error].
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"maps"

	"github.com/flottdb/flott/internal/base/config"
	rest "github.com/flottdb/flott/internal/client"
)

// Options say where a cluster is and how to use it. Later releases add fields, so name those that you set.
type Options struct {
	// Addresses are those of the JobManagers, as HOST:PORT, or https://HOST:PORT for TLS.
	// The client finds the leader among them, and follows it.
	Addresses []string
	// Database is the current database of every statement that follows no USE. Empty means the default one.
	Database string
	// Settings are job-level and client configuration keys.
	Settings map[string]string
	// Token is the bearer token for a cluster that asks for one. It overrides client.token and client.token-file.
	Token string
	// TLS, if set, is how to check the JobManagers' certificates, and makes https the addresses that name no scheme.
	// It overrides client.tls.ca-file. With neither, https trusts the system's authorities.
	TLS *tls.Config
}

// Client is a pool of connections to one cluster. It is safe for concurrent use, and keeps no session.
type Client struct {
	api      *rest.Client
	database string
	config   *config.Config
	settings map[string]string // the job-level ones
}

// New checks the options and returns a client. It does not connect yet.
func New(options Options) (*Client, error) {
	c := &Client{database: options.Database, settings: map[string]string{}}
	maps.Copy(c.settings, options.Settings)
	maps.DeleteFunc(c.settings, func(key, _ string) bool { return isClientKey(key) })
	if _, err := config.Default().WithJob(c.settings); err != nil {
		return nil, invalid(err)
	}
	var err error
	if c.config, err = withClientKeys(config.OLAP(), options.Settings); err == nil {
		c.api, err = newAPI(options, c.config)
	}
	if err != nil {
		return nil, invalid(err)
	}
	c.api.Configure(c.config)
	c.api.RequestExact()
	return c, nil
}

func newAPI(options Options, cfg *config.Config) (*rest.Client, error) {
	access, err := rest.AccessOf(cfg)
	if err != nil {
		return nil, err
	}
	if options.Token != "" {
		access.Token, access.TokenFile = options.Token, ""
	}
	access.TLS = cmp.Or(options.TLS, access.TLS)
	return rest.NewWith(options.Addresses, access)
}

func isClientKey(key string) bool {
	scope, err := config.ScopeOf(key)
	return err == nil && scope == config.ScopeClient
}

func withClientKeys(base *config.Config, settings map[string]string) (*config.Config, error) {
	settings = maps.Clone(settings)
	maps.DeleteFunc(settings, func(key, _ string) bool { return !isClientKey(key) })
	return base.With(settings)
}

// Query is [Session.Query] outside any session. It refuses SET, USE and temporary objects, which would be lost.
func (c *Client) Query(ctx context.Context, sql string, params ...any) (*Rows, error) {
	return c.Run(ctx, Statement{SQL: sql, Params: params})
}

// Exec is [Session.Exec] outside any session.
func (c *Client) Exec(ctx context.Context, sql string, params ...any) (int64, error) {
	return drain(c.Query(ctx, sql, params...))
}

// Run is [Session.Run] outside any session.
func (c *Client) Run(ctx context.Context, statement Statement) (*Rows, error) {
	session := c.NewSession()
	session.fleeting = true
	return session.Run(ctx, statement)
}

// Cancel asks for a job to end, and does not wait until it has.
func (c *Client) Cancel(ctx context.Context, jobID string) error {
	id, err := parseJobID(jobID)
	if err != nil {
		return err
	}
	return classify(ctx, c.api.Cancel(ctx, id), false)
}

// Ping fails unless a leading JobManager answers.
func (c *Client) Ping(ctx context.Context) error {
	return classify(ctx, c.api.Get(ctx, "/v1/overview", &struct{}{}), false)
}

// Close hangs up the idle connections. Rows that are still open must be closed by themselves.
func (c *Client) Close() error {
	c.api.Close()
	return nil
}
