// Package transport opens the daemons' ports: it refuses to expose an unprotected one, bounds their connections, and holds their TLS.
package transport

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/config"
)

// Port is where a daemon listens, and the keys that say so.
type Port struct {
	Host   config.Key[string]
	Number config.Key[int]
	// Internal marks a port for other daemons, which show a secret or a certificate. Others show a token.
	Internal bool
}

// Listen opens the port.
func (p Port) Listen(cfg *config.Config) (*net.TCPListener, error) {
	return p.ListenAt(cfg, p.Number.Get(cfg))
}

// ListenAt opens the port under another number.
func (p Port) ListenAt(cfg *config.Config, number int) (listener *net.TCPListener, err error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(p.Host.Get(cfg), strconv.Itoa(number)))
	if err == nil {
		if !address.IP.IsLoopback() {
			if err := p.mayExpose(cfg); err != nil {
				return nil, err
			}
		}
		listener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check %s and %s", err, p.Host.Name(), p.Number.Name())
	}
	return listener, nil
}

// mayExpose names all that is missing at once.
func (p Port) mayExpose(cfg *config.Config) error {
	key, authenticated := config.TokensFile, config.TokensFile.Get(cfg) != ""
	if p.Internal {
		key, authenticated = config.InternalSecretFile, config.InternalSecretFile.Get(cfg) != "" || config.InternalCAFile.Get(cfg) != ""
	}
	var missing []string
	if !authenticated && !config.AllowUnauthenticated.Get(cfg) {
		missing = append(missing, fmt.Sprintf("%s (or, on a network where everybody may do anything, %s=true)", key.Name(), config.AllowUnauthenticated.Name()))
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
