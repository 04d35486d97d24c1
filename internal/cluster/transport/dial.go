package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"

	"github.com/flottdb/flott/internal/base/config"
)

// Handshake returns how a daemon begins a connection to another: with the TLS of OpenInternal or else, if its own ports are
// private, with a check of who listens. Another user who held the JobManager's port could otherwise have it read any file.
func Handshake(cfg *config.Config, security *tls.Config) func(context.Context, net.Conn) (net.Conn, error) {
	private := Port{Internal: true}.advice(cfg) != ""
	return func(ctx context.Context, conn net.Conn) (net.Conn, error) {
		if security != nil {
			secure := tls.Client(conn, security)
			return secure, secure.HandshakeContext(ctx)
		}
		if tcp := conn.(*net.TCPConn); private && endpoint(tcp.RemoteAddr()).Addr().IsLoopback() {
			return &dialledConn{Conn: tcp}, nil
		}
		return conn, nil
	}
}

// dialledConn yields nothing from a port of another user. It checks at the first bytes, since a connection has no owner until it is accepted.
type dialledConn struct {
	net.Conn
	checked bool
}

func (c *dialledConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.checked || n == 0 {
		return n, err
	}
	switch uid, lookupErr := peerUser(c.Conn.(*net.TCPConn)); {
	case lookupErr != nil:
		return 0, fmt.Errorf("cannot tell who listens at %s: %w", c.RemoteAddr(), lookupErr)
	case uid != 0 && uid != os.Geteuid():
		return 0, fmt.Errorf("another user (uid %d) listens at %s, and daemons of different users need %s", uid, c.RemoteAddr(), config.InternalSecretFile.Name())
	}
	c.checked = true
	return n, err
}
