// Package sqldriver is a database/sql driver for Flott. Importing it registers the name "flott", whose data source is
//
//	flott://HOST:PORT[,HOST:PORT...][/DATABASE][?KEY=VALUE&...]
//
// or flotts://... for TLS. The keys are job-level and client configuration keys, among them client.token,
// client.token-file and client.tls.ca-file. Parameters, values and errors are those of package client,
// except that a DECIMAL column yields a string. There are no transactions and no named parameters.
//
// SET, RESET, USE and temporary objects need a [sql.Conn], and last until it is closed. A [sql.DB] refuses them.
package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/flottdb/flott/pkg/client"
)

func init() { sql.Register("flott", flottDriver{}) }

// NewConnector returns a connector for [sql.OpenDB], which closes it with the database. It does not connect yet.
func NewConnector(options client.Options) (driver.Connector, error) {
	c, err := client.New(options)
	if err != nil {
		return nil, err
	}
	return connector{c}, nil
}

type flottDriver struct{}

func (flottDriver) OpenConnector(dsn string) (driver.Connector, error) {
	c, err := open(dsn)
	if err != nil {
		return nil, err
	}
	return connector{c}, nil
}

func (flottDriver) Open(dsn string) (driver.Conn, error) {
	c, err := open(dsn)
	if err != nil {
		return nil, err
	}
	return &conn{client: c, session: c.NewSession(), ownsClient: true}, nil
}

func open(dsn string) (*client.Client, error) {
	options, err := parseDSN(dsn)
	if err != nil {
		return nil, &client.Error{Kind: client.Invalid, Message: "bad data source name: " + err.Error()}
	}
	return client.New(options)
}

// connector shares one client, with its sockets and what it knows of the leader, among its connections.
type connector struct{ client *client.Client }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{client: c.client, session: c.client.NewSession()}, nil
}

func (connector) Driver() driver.Driver { return flottDriver{} }

func (c connector) Close() error { return c.client.Close() }
