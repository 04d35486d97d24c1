package transport

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	// So many connections beyond the limit are kept, each for so long, to be told why they are refused. The rest are closed unheard.
	maxSurplus  = 256
	surplusLife = 2 * time.Second
)

// Limited is a listener that holds at most rest.server.max-connections.
type Limited struct {
	*Listener
	limit         int64
	open, surplus atomic.Int64
	refused       func()
}

// Limit bounds a listener's connections, and calls refused for each that comes beyond the limit.
func Limit(listener *Listener, cfg *config.Config, refused func()) *Limited {
	return &Limited{Listener: listener, limit: int64(config.RestMaxConnections.Get(cfg)), refused: refused}
}

// Open returns the number of connections within the limit.
func (l *Limited) Open() int64 { return l.open.Load() }

// Accept also returns connections beyond the limit, which the server is to refuse in its own protocol. See Surplus.
func (l *Limited) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		c := &conn{markedConn: l.mark(tcp), count: &l.open}
		if l.open.Load() < l.limit {
			l.open.Add(1)
			return c, nil
		}
		l.refused()
		if l.surplus.Load() < maxSurplus {
			l.surplus.Add(1)
			c.local.exceeded, c.count = l.limit, &l.surplus
			time.AfterFunc(surplusLife, func() { _ = c.Close() })
			return c, nil
		}
		_ = tcp.Close()
	}
}

// Surplus returns an error if the connection with this local address is beyond the limit.
func Surplus(local any) error {
	if address, ok := local.(*markedAddr); ok && address.exceeded > 0 {
		return fmt.Errorf("this port has %d connections open (%s); try again later", address.exceeded, config.RestMaxConnections.Name())
	}
	return nil
}

type conn struct {
	*markedConn
	count            *atomic.Int64
	closed, timedOut atomic.Bool
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	c.timedOut.Store(err != nil && errors.Is(err, os.ErrDeadlineExceeded))
	return n, err
}

func (c *conn) Close() error {
	if !c.closed.Swap(true) {
		c.count.Add(-1)
	}
	return c.TCPConn.Close()
}

// TakeTimeout reports, once, that the latest read of a Limited's connection ran out of time. TLS may lie in between.
func TakeTimeout(c net.Conn) bool {
	if secure, ok := c.(interface{ NetConn() net.Conn }); ok {
		c = secure.NetConn()
	}
	limited, ok := c.(*conn)
	return ok && limited.timedOut.Swap(false)
}
