package daemon

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/ha"
	"github.com/flottdb/flott/internal/cluster/store/etcd"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/launch/jobmanager"
)

const (
	// openingWait is how long a request waits for a new leader to read its stores.
	openingWait = 2 * time.Second
	// handOverWait is how long a leader that has drained may hold on to its lease, to finish what it is storing.
	handOverWait = 250 * time.Millisecond
)

// term is one spell as the leader. Nothing in it is used by the next: another leader may have changed everything in between.
type term struct {
	candidacy *ha.Candidacy
	metrics   *prometheus.Registry
	listener  *termListener
	// opened is closed once manager is set, or never will be.
	opened  chan struct{}
	manager *jobmanager.JobManager
	// serving is read-locked by each request, and locked for good when the term ends.
	serving sync.RWMutex
}

// lead serves a term until the candidacy or ctx ends. It returns an error if the term could not begin.
func (c *candidate) lead(ctx context.Context, candidacy *ha.Candidacy, protocols []dispatcher.Pending) error {
	t := &term{candidacy: candidacy, metrics: prometheus.NewRegistry(), listener: newTermListener(c.rpc.Addr()), opened: make(chan struct{})}
	defer t.listener.Close()
	c.term.Store(t)
	defer c.term.Store(nil)
	resignSoon := func() { time.AfterFunc(handOverWait, candidacy.Resign) }
	opening := context.AfterFunc(ctx, resignSoon)
	log := c.log.With(zap.Uint64("epoch", candidacy.Epoch))
	files := s3.System(c.cfg)
	defer files.Close()

	var err error
	t.manager, err = c.open(candidacy.Context(), files, t)
	opening()
	close(t.opened)
	if err != nil {
		if candidacy.Leading() != nil {
			log.Warn("lost the leadership while reading the stores", zap.Error(context.Cause(candidacy.Context())))
			return nil
		}
		return err
	}
	defer t.manager.Close()
	c.failure.Store(nil)
	c.terms.Inc()
	log.Info("leading")
	stopped := make(chan error, 1)
	go func() { stopped <- t.manager.Dispatcher.Serve(t.listener) }()
	select {
	case <-ctx.Done():
		t.manager.Drain(candidacy.Context(), protocols...)
		log.Info("resigning")
		resignSoon()
	case <-candidacy.Context().Done():
		log.Warn("stepping down; will stand again", zap.Error(context.Cause(candidacy.Context())))
	case err = <-stopped:
	}

	c.term.Store(nil)
	t.manager.Dispatcher.Close()
	candidacy.Resign()
	shutOut(&t.serving, farewellTimeout)
	return err
}

func (c *candidate) open(ctx context.Context, files *fs.System, t *term) (*jobmanager.JobManager, error) {
	fence := etcd.Leader{Client: c.etcd.Client, Prefix: c.etcd.Prefix, Key: t.candidacy.Key, CreateRevision: int64(t.candidacy.Epoch)}
	stores, err := etcd.Open(ctx, files.Unconfined(), fence, c.cfg, c.log)
	if err != nil {
		return nil, err
	}
	home := jobmanager.Home{
		Catalog: stores.Catalog, Index: stores.Index, Blobs: stores.Blobs, Jobs: stores.Jobs, Files: files, Epoch: t.candidacy.Epoch, Leading: t.candidacy.Leading,
	}
	return jobmanager.OpenAt(ctx, c.cfg, home, c.log, t.metrics, c.process, c.guard.authenticate)
}

// open reports whether the term is past reading its stores, and still on.
func (t *term) open() bool {
	select {
	case <-t.opened:
		return t.manager != nil && t.candidacy.Leading() == nil
	default:
		return false
	}
}

// enter read-locks serving for a request, or reports false if the term is not on.
func (t *term) enter() bool {
	if !t.open() {
		select {
		case <-t.opened:
		case <-time.After(openingWait):
		}
		if !t.open() {
			return false
		}
	}
	return t.serving.TryRLock()
}

// serve reports false, and leaves the request untouched, unless the term is on.
func (t *term) serve(w http.ResponseWriter, r *http.Request) bool {
	if !t.enter() {
		return false
	}
	defer t.serving.RUnlock()
	t.manager.Handler.ServeHTTP(w, r)
	return true
}

// shutOut admits no more of the requests that take a read lock, and gives those under way so long to end.
func shutOut(requests *sync.RWMutex, patience time.Duration) {
	drained := make(chan struct{})
	go func() {
		requests.Lock()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(patience):
	}
}

// termListener is one term's listener on the RPC port. Closing it leaves the port open.
type termListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func newTermListener(address net.Addr) *termListener {
	return &termListener{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
}

// admit waits until the connection is accepted, and reports false if the listener closes first.
func (l *termListener) admit(conn net.Conn) bool {
	select {
	case l.conns <- conn:
		return true
	case <-l.closed:
		return false
	}
}

func (l *termListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *termListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *termListener) Addr() net.Addr { return l.address }
