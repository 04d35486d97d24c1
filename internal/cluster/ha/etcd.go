// Package ha elects one of a cluster's JobManagers on etcd, and tells the other processes which.
//
// Each candidate holds a key under the cluster's prefix, on a lease of its own. The oldest key leads. Its create revision
// is the leader's epoch, which is therefore higher than that of every earlier leader. docs/high-availability.md has the rest.
package ha

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	requestTimeout = 3 * time.Second
	retryPause     = 100 * time.Millisecond
	// gRPC would wait up to two minutes before it dials again, by when any lease has ended.
	maxRedialPause = 500 * time.Millisecond
	// Pings find a connection that is cut without a reset. gRPC allows no shorter interval.
	pingInterval = 10 * time.Second
)

// Etcd is one process's connection to the etcd of its cluster.
type Etcd struct {
	// Client is usable from Connect until Close.
	Client *clientv3.Client
	// Prefix starts each of the cluster's keys, and ends with a slash.
	Prefix string

	log      *zap.Logger
	settings clientv3.Config
	ttl      time.Duration
	// quota is assumed of an etcd that does not tell its own.
	quota int64
	space atomic.Pointer[Space]
	full  atomic.Bool
	// unreachable is why gRPC last gave up. The client reports only that a deadline has passed.
	unreachable atomic.Pointer[string]
	// reported is the failure that was last logged, until etcd answers again.
	reported atomic.Pointer[string]
	// abandoned is a lease that could not be revoked, and whose key would keep everyone waiting.
	abandoned atomic.Int64
}

// Enabled reports whether cfg asks for high availability.
func Enabled(cfg *config.Config) bool { return config.HAType.Get(cfg) == config.HAEtcd }

// Prefix returns the start of each of the cluster's keys.
func Prefix(cfg *config.Config) string {
	return path.Join(config.EtcdPrefix.Get(cfg), config.ClusterID.Get(cfg)) + "/"
}

// Connect waits until etcd answers or ctx ends. It fails at once on credentials that etcd refuses.
func (e *Etcd) Connect(ctx context.Context) error {
	for {
		_, err := e.dial(ctx)
		switch {
		case err == nil:
			e.answered()
			return nil
		case refused(err):
			return e.explain(err)
		case !e.retry(ctx, err):
			return ctx.Err()
		}
	}
}

// Close ends the connection, if there is one.
func (e *Etcd) Close() {
	if e.Client != nil {
		// It reports only that calls were cut short.
		_ = e.Client.Close()
	}
}

// New checks the settings, and does not connect.
func New(cfg *config.Config, log *zap.Logger) (*Etcd, error) {
	endpoints, user, password := config.EtcdEndpoints.Get(cfg), config.EtcdUser.Get(cfg), config.EtcdPassword.Get(cfg)
	if len(endpoints) == 0 {
		return nil, fmt.Errorf("%s is %s, so %s must be set, to a URL such as http://etcd:2379", config.HAType.Name(), config.HAEtcd, config.EtcdEndpoints.Name())
	}
	if (user == "") != (password == "") {
		return nil, fmt.Errorf("set both %s and %s, or neither", config.EtcdUser.Name(), config.EtcdPassword.Name())
	}
	security, err := loadTLS(cfg)
	if err != nil {
		return nil, err
	}
	e := &Etcd{Prefix: Prefix(cfg), log: log, ttl: (config.EtcdLeaseTTL.Get(cfg) + time.Second - 1).Truncate(time.Second)}
	e.quota = config.EtcdQuota.Get(cfg)
	redial := backoff.DefaultConfig
	redial.BaseDelay, redial.MaxDelay = retryPause/2, maxRedialPause
	e.settings = clientv3.Config{
		Endpoints: endpoints, TLS: security, Logger: zap.NewNop(),
		DialTimeout: requestTimeout, DialKeepAliveTime: pingInterval, DialKeepAliveTimeout: requestTimeout,
		DialOptions: []grpc.DialOption{
			grpc.WithNoProxy(), grpc.WithChainUnaryInterceptor(e.noteUnreachable, e.noteFull),
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: requestTimeout}),
		},
	}
	if user != "" {
		l := newLogin(user, password)
		e.settings.DialOptions = append(e.settings.DialOptions, grpc.WithChainUnaryInterceptor(l.unary), grpc.WithChainStreamInterceptor(l.stream))
	}
	return e, nil
}

// loadTLS returns nil if the connection is to be in plain text.
func loadTLS(cfg *config.Config) (*tls.Config, error) {
	ca, cert, key := config.EtcdCAFile.Get(cfg), config.EtcdCertFile.Get(cfg), config.EtcdKeyFile.Get(cfg)
	endpointWith := func(scheme string) bool {
		return slices.ContainsFunc(config.EtcdEndpoints.Get(cfg), func(endpoint string) bool { return strings.HasPrefix(endpoint, scheme) })
	}
	switch {
	case ca == "" && cert == "" && key == "" && !endpointWith("https://"):
		return nil, nil
	case endpointWith("http://"):
		return nil, fmt.Errorf("%s has an http:// URL although TLS is asked for; write https:// in each", config.EtcdEndpoints.Name())
	case (cert == "") != (key == ""):
		return nil, fmt.Errorf("set both %s and %s, or neither", config.EtcdCertFile.Name(), config.EtcdKeyFile.Name())
	}
	security := &tls.Config{}
	if ca != "" {
		authorities, err := os.ReadFile(ca)
		if err != nil {
			return nil, fmt.Errorf("%w; check %s", err, config.EtcdCAFile.Name())
		}
		if security.RootCAs = x509.NewCertPool(); !security.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no PEM certificate; check %s", ca, config.EtcdCAFile.Name())
		}
	}
	if cert != "" {
		// Each handshake reads the files, so that a renewed certificate needs no restart.
		security.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(cert, key)
			return &pair, err
		}
		if _, err := security.GetClientCertificate(nil); err != nil {
			return nil, fmt.Errorf("%w; check %s and %s", err, config.EtcdCertFile.Name(), config.EtcdKeyFile.Name())
		}
	}
	return security, nil
}

// dial makes one attempt to connect, and proves it by reading the candidates.
func (e *Etcd) dial(ctx context.Context) (*clientv3.GetResponse, error) {
	// The client keeps its context for life, and must outlast ctx for a leader to resign.
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, abort)()
	settings := e.settings
	settings.Context = life
	client, err := clientv3.New(settings)
	if err != nil {
		return nil, err
	}
	e.Client = client
	candidates, err := e.candidates(ctx)
	if err != nil {
		e.Close()
		e.Client = nil
	}
	return candidates, err
}

func (e *Etcd) noteUnreachable(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if status.Code(err) == codes.DeadlineExceeded {
		e.unreachable.Store(new(status.Convert(err).Message()))
	}
	return err
}

func refused(err error) bool {
	return errors.Is(err, rpctypes.ErrAuthFailed) || errors.Is(err, rpctypes.ErrUserEmpty) || errors.Is(err, rpctypes.ErrPermissionDenied)
}

func (e *Etcd) explain(err error) error {
	endpoints := strings.Join(e.settings.Endpoints, ", ")
	if refused(err) {
		return fmt.Errorf("etcd at %s refuses access to %s: %w; check %s and %s", endpoints, e.Prefix, err, config.EtcdUser.Name(), config.EtcdPassword.Name())
	}
	if cause := e.unreachable.Load(); cause != nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("etcd at %s does not answer: %s; check %s", endpoints, *cause, config.EtcdEndpoints.Name())
	}
	return fmt.Errorf("etcd at %s: %w", endpoints, err)
}

// retry logs a failure unless it repeats the last, and pauses. It reports false once ctx has ended.
func (e *Etcd) retry(ctx context.Context, err error) bool {
	if ctx.Err() != nil {
		return false
	}
	if last := e.reported.Swap(new(err.Error())); last == nil || *last != err.Error() {
		e.log.Warn("waiting for etcd", zap.Error(e.explain(err)))
	}
	if refused(err) {
		// Checking a password is costly for etcd.
		return pause(ctx, requestTimeout)
	}
	return pause(ctx, retryPause)
}

func (e *Etcd) answered() {
	if e.reported.Swap(nil) != nil {
		e.log.Info("etcd answers")
	}
}

// pause reports false if ctx ends first.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
