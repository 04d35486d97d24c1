// Package transport opens the daemons' ports: it refuses to expose an unprotected one or to share it with other users, bounds their
// connections, and holds their TLS.
package transport

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"

	"github.com/flottdb/flott/internal/base/config"
)

// Port is where a daemon listens, and the keys that say so.
type Port struct {
	Host   config.Key[string]
	Number config.Key[int]
	// Internal marks a port for other daemons, which show a secret or a certificate. Others show a token.
	Internal bool
}

// Listener is an open port. A private one leaves it to its server to refuse other users, in its own protocol. See CheckUser.
type Listener struct {
	*net.TCPListener
	// advice says how to let other users in, and is empty unless the port is private.
	advice string
}

// Accept waits for a connection.
func (l *Listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	} else if l.advice == "" {
		return tcp, nil
	}
	return l.mark(tcp), nil
}

func (l *Listener) mark(tcp *net.TCPConn) *markedConn {
	c := &markedConn{TCPConn: tcp, local: markedAddr{Addr: tcp.LocalAddr()}}
	if l.advice != "" {
		c.local.checkUser = sync.OnceValue(func() error { return checkPeer(tcp, l.advice) })
	}
	return c
}

// markedAddr tells of a connection through its local address, which both net/http and gRPC show to a handler.
type markedAddr struct {
	net.Addr
	checkUser func() error // nil unless the port is private
	exceeded  int64        // the limit that the connection is beyond, or 0
}

type markedConn struct {
	*net.TCPConn
	local markedAddr
}

func (c *markedConn) LocalAddr() net.Addr { return &c.local }

// Listen opens the port.
func (p Port) Listen(cfg *config.Config) (*Listener, error) {
	return p.ListenAt(cfg, p.Number.Get(cfg))
}

// ListenAt opens the port under another number.
func (p Port) ListenAt(cfg *config.Config, number int) (*Listener, error) {
	listener := &Listener{advice: p.advice(cfg)}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(p.Host.Get(cfg), strconv.Itoa(number)))
	if err == nil {
		if !address.IP.IsLoopback() {
			if err := p.mayExpose(cfg); err != nil {
				return nil, err
			}
		}
		listener.TCPListener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check %s and %s", err, p.Host.Name(), p.Number.Name())
	}
	return listener, nil
}

// credentials returns the key that makes callers prove who they are, and whether they must.
func (p Port) credentials(cfg *config.Config) (key config.Key[string], required bool) {
	if p.Internal {
		return config.InternalSecretFile, config.InternalSecretFile.Get(cfg) != "" || config.InternalCAFile.Get(cfg) != ""
	}
	return config.TokensFile, config.TokensFile.Get(cfg) != ""
}

// advice is that of a Listener. No private port passes mayExpose, so its peers are all on this machine.
func (p Port) advice(cfg *config.Config) string {
	key, authenticated := p.credentials(cfg)
	confined := len(config.AllowedPaths.Get(cfg)) > 0
	switch {
	// Paths alone do not protect an internal port: whoever poses as a daemon sees the data of any query.
	case authenticated, confined && (!p.Internal || config.AllowUnauthenticated.Get(cfg)):
		return ""
	case p.Internal:
		return fmt.Sprintf("to run daemons as different users, give them all the same %s; see docs/security.md", key.Name())
	default:
		return fmt.Sprintf("to serve others, set %s or %s on the JobManager; see docs/security.md", key.Name(), config.AllowedPaths.Name())
	}
}

// mayExpose names all that is missing at once.
func (p Port) mayExpose(cfg *config.Config) error {
	key, authenticated := p.credentials(cfg)
	var missing []string
	if !authenticated && !config.AllowUnauthenticated.Get(cfg) {
		missing = append(missing, fmt.Sprintf("%s (or, on a network where everybody may do anything, %s=true)", key.Name(), config.AllowUnauthenticated.Name()))
	}
	if authenticated && !p.Internal && config.TLSCertFile.Get(cfg) == "" && !config.TLSByProxy.Get(cfg) {
		missing = append(missing, fmt.Sprintf("%s (or, if a proxy keeps tokens from crossing the network in the clear, %s=true)", config.TLSCertFile.Name(), config.TLSByProxy.Name()))
	}
	if len(config.AllowedPaths.Get(cfg)) == 0 {
		missing = append(missing, config.AllowedPaths.Name())
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%s is %q, which is beyond loopback, so set %s; see docs/security.md", p.Host.Name(), p.Host.Get(cfg), strings.Join(missing, " and "))
}

// OnLoopback reports whether only this machine can reach a listener.
func OnLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }
