// Package etcdtest gives tests a real etcd on loopback: one inside the test's process, or the program that
// ETCD_TEST_PROGRAM names.
package etcdtest

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/flottdb/flott/internal/base/config"
)

// ProgramVariable is the environment variable that names an etcd to run in place of the embedded one.
const ProgramVariable = "ETCD_TEST_PROGRAM"

const (
	patience = 30 * time.Second
	// Quick elections make for a quick start, and let etcd grant leases of one second.
	heartbeatMillis, electionMillis = 10, 100
	// The weakest hash, since the client logs in for every stream.
	bcryptCost             = 4
	user, root, passphrase = "flott", "root", "open sesame"
)

// Option changes what Start starts.
type Option int

const (
	// TLS makes the server speak only TLS, and demand a client certificate.
	TLS Option = iota
	// Password makes the server demand a user, who may touch only the keys under the default prefix.
	Password
	// Small gives the server a quota of SmallQuota.
	Small
)

// SmallQuota is in bytes.
const SmallQuota = 2 << 20

// Server is an etcd of one member.
type Server struct {
	// Endpoint is the client URL.
	Endpoint string
	// Client has every right, and outlasts a restart. With Password, a restart replaces it.
	Client *clientv3.Client

	t         testing.TB
	dir, peer string
	tls       transport.TLSInfo
	password  bool
	quota     int64
	stop      func()
}

// Start returns an etcd that answers, and that stops with the test.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	s := &Server{t: t, dir: t.TempDir(), Endpoint: "http://" + FreeAddress(), peer: "http://" + FreeAddress()}
	for _, option := range options {
		switch option {
		case TLS:
			var err error
			s.tls, err = transport.SelfCert(zap.NewNop(), filepath.Join(s.dir, "tls"), []string{"127.0.0.1:0"}, 1, x509.ExtKeyUsageClientAuth)
			s.check(err)
			s.tls.TrustedCAFile, s.tls.ClientCertAuth = s.tls.CertFile, true
			s.Endpoint = strings.Replace(s.Endpoint, "http", "https", 1)
		case Password:
			s.password = true
		case Small:
			s.quota = SmallQuota
		}
	}
	t.Cleanup(s.Stop)
	s.Replace()
	return s
}

// Replace starts an empty server on the same ports, and replaces Client.
func (s *Server) Replace() {
	s.t.Helper()
	s.Stop()
	s.check(os.RemoveAll(s.dataDir()))
	s.Client = s.connect("")
	s.Restart()
	if s.password {
		s.check(s.demandPassword())
		s.Client = s.connect(root)
	}
}

// Compact drops all history. It also writes the server's state to disk, so that a restart forgets every token.
func (s *Server) Compact() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	now, err := s.Client.Put(ctx, "/compacted", "")
	s.check(err)
	_, err = s.Client.Compact(ctx, now.Header.Revision, clientv3.WithCompactPhysical())
	s.check(err)
}

// Fill writes one key again and again, until a Small server refuses.
func (s *Server) Fill() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		_, err := s.Client.Put(ctx, "/filler", strings.Repeat("x", SmallQuota/32))
		if errors.Is(err, rpctypes.ErrNoSpace) {
			return
		}
		s.check(err)
	}
}

// Free makes a full server take writes again, by the steps that the manual gives.
func (s *Server) Free() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	now, err := s.Client.Get(ctx, "/")
	s.check(err)
	_, err = s.Client.Compact(ctx, now.Header.Revision, clientv3.WithCompactPhysical())
	s.check(err)
	_, err = s.Client.Defragment(ctx, s.Endpoint)
	s.check(err)
	_, err = s.Client.AlarmDisarm(ctx, &clientv3.AlarmMember{})
	s.check(err)
}

// Settings returns the configuration with which a daemon uses this etcd. A JobManager also needs high-availability.storageDir.
func (s *Server) Settings() map[string]string {
	settings := map[string]string{config.HAType.Name(): config.HAEtcd, config.EtcdEndpoints.Name(): s.Endpoint}
	if !s.tls.Empty() {
		settings[config.EtcdCAFile.Name()] = s.tls.TrustedCAFile
		settings[config.EtcdCertFile.Name()], settings[config.EtcdKeyFile.Name()] = s.tls.CertFile, s.tls.KeyFile
	}
	if s.password {
		settings[config.EtcdUser.Name()], settings[config.EtcdPassword.Name()] = user, passphrase
	}
	return settings
}

// Stop ends the server, if it runs, and keeps its data.
func (s *Server) Stop() {
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}

// Restart stops the server if it runs, starts it with the same data and ports, and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	var err error
	if program := os.Getenv(ProgramVariable); program != "" {
		s.stop, err = s.spawn(program)
	} else {
		s.stop, err = s.embed()
	}
	s.check(err)
	if s.Client.Username != "" {
		// etcd 3.4 gives no new token to a client that has a stale one.
		s.Client = s.connect(root)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err = s.Client.Get(ctx, "/")
	s.check(err)
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		log, _ := os.ReadFile(s.logPath())
		s.t.Fatalf("etcd at %s: %v\n%s", s.Endpoint, err, log)
	}
}

func (s *Server) connect(name string) *clientv3.Client {
	s.t.Helper()
	settings := clientv3.Config{
		Endpoints: []string{s.Endpoint}, Logger: zap.NewNop(), DialTimeout: patience,
		DialOptions: []grpc.DialOption{grpc.WithNoProxy(), grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1, MaxDelay: time.Second}, MinConnectTimeout: patience,
		})},
	}
	if name != "" {
		settings.Username, settings.Password = name, passphrase
	}
	var err error
	if !s.tls.Empty() {
		settings.TLS, err = s.tls.ClientConfig()
		s.check(err)
	}
	client, err := clientv3.New(settings)
	s.check(err)
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}

func (s *Server) demandPassword() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var failures error
	do := func(_ any, err error) { failures = errors.Join(failures, err) }
	for _, name := range []string{root, user} {
		do(s.Client.RoleAdd(ctx, name))
		do(s.Client.UserAdd(ctx, name, passphrase))
		do(s.Client.UserGrantRole(ctx, name, name))
	}
	prefix := config.EtcdPrefix.Get(config.Default()) + "/"
	do(s.Client.RoleGrantPermission(ctx, user, prefix, clientv3.GetPrefixRangeEnd(prefix), clientv3.PermissionType(clientv3.PermReadWrite)))
	do(s.Client.AuthEnable(ctx))
	return failures
}

// FreeAddress picks a loopback port below those that the system hands out, so that no connection takes it while its server is stopped.
func FreeAddress() string {
	for {
		address := fmt.Sprintf("127.0.0.1:%d", 10000+rand.N(20000))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}
