package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/cluster/ha"
	"github.com/flottdb/flott/internal/cluster/transport"
	"github.com/flottdb/flott/internal/data/memory"
)

const (
	// forwardedHeader marks a request that has made its one hop. Its value says whether the standby has checked the user.
	forwardedHeader                 = "Flott-Forwarded"
	fromPrivatePort, fromSharedPort = "private", "shared"

	dialTimeout  = 2 * time.Second
	maxIdleConns = 256
	copyBytes    = 32 << 10
	// lastWordsWait is how long a leader whose term has ended may pause in an answer.
	lastWordsWait = 250 * time.Millisecond
)

// upstream forwards requests to one leader, and stops waiting for it when its term ends.
type upstream struct {
	leader      ha.Leader
	scheme      string
	tenure      context.Context
	idleTimeout time.Duration
	transport   *http.Transport
	proxy       httputil.ReverseProxy
}

// newUpstream speaks TLS to the leader if this JobManager does to its own clients.
func newUpstream(tenure context.Context, leader ha.Leader, public *transport.Public, idleTimeout time.Duration, log *zap.Logger) *upstream {
	dialer := &net.Dialer{Timeout: dialTimeout}
	u := &upstream{leader: leader, scheme: "http", tenure: tenure, idleTimeout: idleTimeout, transport: &http.Transport{
		DialContext: dialer.DialContext, DisableCompression: true,
		MaxIdleConnsPerHost: maxIdleConns, IdleConnTimeout: time.Minute, ExpectContinueTimeout: time.Second,
	}}
	if public != nil {
		u.scheme = "https"
		u.transport.DialTLSContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&tls.Dialer{NetDialer: dialer, Config: public.Client()}).DialContext(ctx, network, address)
			if err != nil {
				// After a failed handshake, too, nothing of the request has been sent.
				return nil, &net.OpError{Op: "dial", Net: "tls", Err: err}
			}
			return conn, nil
		}
	}
	// The proxy flushes an answer of unknown length as it comes, and breaks the client's connection if the leader's breaks.
	u.proxy = httputil.ReverseProxy{
		Transport: u.transport, BufferPool: copyBuffers{}, ErrorLog: zap.NewStdLog(log), ErrorHandler: u.report,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = u.scheme, leader.REST, r.In.URL.RawQuery
			from := fromSharedPort
			if transport.IsPrivate(r.In.Context().Value(http.LocalAddrContextKey)) {
				from = fromPrivatePort
			}
			r.Out.Header.Set(forwardedHeader, from)
		},
	}
	return u
}

func (u *upstream) close() { u.transport.CloseIdleConnections() }

func (u *upstream) forward(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	out := &impatientWriter{ResponseWriter: w, timeout: u.idleTimeout}
	defer context.AfterFunc(u.tenure, func() {
		// A leader that has drained leaves with the ends of its answers still on their way to slow clients.
		out.awaitSilence(ctx)
		cancel(context.Cause(u.tenure))
	})()
	// Otherwise the first byte of the answer would close the request's body under the transport. Every connection allows it.
	controller := http.NewResponseController(w)
	_ = controller.EnableFullDuplex()
	u.proxy.ServeHTTP(out, r.WithContext(ctx))
	// In full duplex it is for the handler to be done with the body, and the answer must not wait for that.
	_ = controller.Flush()
	_ = r.Body.Close()
}

// report answers a request to which the leader gave no answer.
func (u *upstream) report(w http.ResponseWriter, _ *http.Request, err error) {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		refuse(w, fmt.Errorf("the leader at %s cannot be reached: %w; try again, and if this lasts check its rest.address", u.leader.REST, err))
		return
	}
	fail(w, http.StatusBadGateway, fmt.Errorf("the leader at %s did not answer: %w; the request may have had its effect", u.leader.REST, err))
}

// impatientWriter gives up on a client that reads nothing, as the leader would.
type impatientWriter struct {
	http.ResponseWriter
	timeout time.Duration
	// steps counts the beginnings and ends of writes, so it is odd while one waits for the client.
	steps atomic.Int64
}

// awaitSilence returns once an answer has not begun, or has waited for the leader rather than for the client.
func (w *impatientWriter) awaitSilence(ctx context.Context) {
	for seen := int64(0); ; {
		steps := w.steps.Load()
		if steps == seen && steps%2 == 0 {
			return
		}
		seen = steps
		select {
		case <-time.After(lastWordsWait):
		case <-ctx.Done():
			return
		}
	}
}

// FlushError is how http.ResponseController flushes.
func (w *impatientWriter) FlushError() error {
	w.steps.Add(1)
	defer w.steps.Add(1)
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *impatientWriter) Write(p []byte) (int, error) {
	w.steps.Add(1)
	defer w.steps.Add(1)
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.timeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

func (w *impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

type copyBuffers struct{}

func (copyBuffers) Get() []byte       { return memory.Alloc[byte](copyBytes) }
func (copyBuffers) Put(buffer []byte) { memory.Free(buffer) }
