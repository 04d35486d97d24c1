package etcdtest

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
)

func (s *Server) dataDir() string { return filepath.Join(s.dir, "data") }
func (s *Server) logPath() string { return filepath.Join(s.dir, "log") }

func (s *Server) embed() (stop func(), err error) {
	client, err := url.Parse(s.Endpoint)
	if err != nil {
		return nil, err
	}
	peer, err := url.Parse(s.peer)
	if err != nil {
		return nil, err
	}
	c := embed.NewConfig()
	c.Dir, c.InitialCluster = s.dataDir(), c.Name+"="+s.peer
	c.ListenClientUrls, c.AdvertiseClientUrls = []url.URL{{Scheme: client.Scheme, Host: "127.0.0.1:0"}}, []url.URL{*client}
	c.ListenPeerUrls, c.AdvertisePeerUrls = []url.URL{*peer}, []url.URL{*peer}
	c.TickMs, c.ElectionMs, c.BcryptCost = heartbeatMillis, electionMillis, bcryptCost
	c.QuotaBackendBytes = s.quota
	c.ClientTLSInfo, c.EnableGRPCGateway = s.tls, false
	c.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	server, err := embed.StartEtcd(c)
	if err != nil {
		return nil, err
	}
	select {
	case <-server.Server.ReadyNotify():
	case <-time.After(patience):
		return server.Close, fmt.Errorf("not ready within %s", patience)
	}
	cut, err := relay(client.Host, server.Clients[0].Addr().String())
	if err != nil {
		return server.Close, err
	}
	return func() {
		cut()
		server.Server.HardStop()
		server.Close()
	}, nil
}

func (s *Server) spawn(program string) (stop func(), err error) {
	log, err := os.Create(s.logPath())
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(program, "--data-dir", s.dataDir(), "--initial-cluster", "default="+s.peer,
		"--listen-client-urls", s.Endpoint, "--advertise-client-urls", s.Endpoint,
		"--listen-peer-urls", s.peer, "--initial-advertise-peer-urls", s.peer,
		"--heartbeat-interval", fmt.Sprint(heartbeatMillis), "--election-timeout", fmt.Sprint(electionMillis), "--bcrypt-cost", fmt.Sprint(bcryptCost),
		"--quota-backend-bytes", fmt.Sprint(s.quota))
	if !s.tls.Empty() {
		command.Args = append(command.Args, "--cert-file", s.tls.CertFile, "--key-file", s.tls.KeyFile, "--trusted-ca-file", s.tls.TrustedCAFile, "--client-cert-auth")
	}
	// etcd takes every ETCD_ variable for a flag.
	command.Env = []string{}
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, childAttributes()
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w; check %s", err, ProgramVariable)
	}
	return func() {
		// Both fail only to say that the process has ended.
		_ = command.Process.Kill()
		_ = command.Wait()
	}, nil
}
