package transport

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/transport/tlstest"
)

func configure(t *testing.T, defines ...string) *config.Config {
	t.Helper()
	cfg, err := config.Load(config.Sources{Defines: defines})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestWhatAPortBeyondLoopbackNeeds(t *testing.T) {
	const tokens, secret, paths = "security.tokens-file", "security.internal.secret-file", "fs.allowed-paths"
	const certificate, proxy = "security.tls.cert-file", "security.tls.terminated-by-proxy=true"
	const open = "security.allow-unauthenticated-network-access=true"
	for _, c := range []struct {
		internal bool
		defines  []string
		missing  []string
	}{
		{false, nil, []string{tokens, paths}},
		{true, nil, []string{secret, paths}},
		{false, []string{secret + "=s", paths + "=/"}, []string{tokens}},
		{true, []string{tokens + "=t", paths + "=/"}, []string{secret}},
		{false, []string{open}, []string{paths}},
		{false, []string{open, paths + "=/"}, nil},
		{false, []string{tokens + "=t", paths + "=/"}, []string{certificate}},
		{false, []string{tokens + "=t", paths + "=/", open}, []string{certificate}},
		{false, []string{tokens + "=t", paths + "=/", certificate + "=c"}, nil},
		{false, []string{tokens + "=t", paths + "=/", proxy}, nil},
		{true, []string{"security.internal.tls.ca-file=c", paths + "=/"}, nil},
	} {
		port, cfg := Port{config.RestBindAddress, config.RestPort, c.internal}, configure(t, c.defines...)
		err := port.mayExpose(cfg)
		if err == nil && port.advice(cfg) != "" {
			t.Errorf("%+v: a private port is exposed", c)
		}
		var named []string
		for _, key := range []string{tokens, secret, certificate, paths} {
			if strings.Contains(fmt.Sprint(err), key) {
				named = append(named, key)
			}
		}
		if fmt.Sprint(named) != fmt.Sprint(c.missing) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEverySpellingOfAWildcardIsBeyondLoopback(t *testing.T) {
	for host, want := range map[string]bool{"": false, "0.0.0.0": false, "::": false, "127.0.0.1": true, "localhost": true} {
		listener, err := Port{Host: config.RestBindAddress}.ListenAt(configure(t, "rest.bind-address="+host), 0)
		if err == nil {
			_ = listener.Close()
		}
		if strings.Contains(fmt.Sprint(err), "beyond loopback") == want || (err == nil) != want {
			t.Errorf("%q: %v", host, err)
		}
	}
}

// meet returns the errors of both ends of a handshake.
func meet(t *testing.T, client, server *tls.Config) (ofClient, ofServer error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	accepted := make(chan error)
	go func() {
		conn, err := Secure(listener, server).Accept()
		if err == nil {
			defer conn.Close()
			err = conn.(*tls.Conn).Handshake()
		}
		accepted <- err
	}()
	conn, err := tls.Dial("tcp", listener.Addr().String(), client)
	if err == nil {
		defer conn.Close()
	}
	return err, <-accepted
}

func secretFile(t *testing.T, lines ...string) string {
	path := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return "security.internal.secret-file=" + path
}

func TestDaemonsKnowEachOther(t *testing.T) {
	daemon := func(defines ...string) *tls.Config {
		security, err := OpenInternal(configure(t, defines...), zap.NewNop())
		if err != nil {
			t.Fatal(err)
		}
		return security
	}
	certified := func(issuer, trusted *tlstest.Authority) *tls.Config {
		cert, key := issuer.Issue()
		return daemon("security.internal.tls.cert-file="+cert, "security.internal.tls.key-file="+key, "security.internal.tls.ca-file="+trusted.File)
	}
	a, b, ours, theirs := strings.Repeat("a", 32), strings.Repeat("b", 32), tlstest.New(t), tlstest.New(t)
	// It shows a member's certificate, which anyone can get by connecting, with a key of its own.
	genuine, _ := daemon(secretFile(t, a)).GetCertificate(nil)
	other, _ := daemon(secretFile(t, b)).GetCertificate(nil)
	copied := &tls.Config{InsecureSkipVerify: true, Certificates: []tls.Certificate{{Certificate: genuine.Certificate, PrivateKey: other.PrivateKey}}}
	for name, c := range map[string]struct {
		one, another *tls.Config
		want         bool
	}{
		"same secret":        {daemon(secretFile(t, a)), daemon(secretFile(t, a+"\r\n")), true},
		"halfway to another": {daemon(secretFile(t, a, b)), daemon(secretFile(t, b, a)), true},
		"other secret":       {daemon(secretFile(t, a)), daemon(secretFile(t, b)), false},
		"one-sided trust":    {daemon(secretFile(t, a)), daemon(secretFile(t, b, a)), false},
		"copied certificate": {daemon(secretFile(t, a)), copied, false},
		"no certificate":     {daemon(secretFile(t, a)), &tls.Config{InsecureSkipVerify: true}, false},
		"same authority":     {certified(ours, ours), certified(ours, ours), true},
		"other authority":    {certified(ours, ours), certified(theirs, ours), false},
	} {
		for _, err := range []error{errors.Join(meet(t, c.one, c.another)), errors.Join(meet(t, c.another, c.one))} {
			if (err == nil) != c.want {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	cert, _ := tlstest.New(t).Issue()
	_, otherKey := tlstest.New(t).Issue()
	for want, defines := range map[string][]string{
		"line 1: the secret has fewer than 32": {secretFile(t, "canary")},
		"found no secret":                      {secretFile(t)},
		"not both":                             {secretFile(t), "security.internal.tls.ca-file=c"},
		"set all of security.internal.tls":     {"security.internal.tls.ca-file=c"},
		"TLS needs security.tls.cert-file":     {"security.tls.key-file=" + otherKey},
		"private key does not match":           {"security.tls.cert-file=" + cert, "security.tls.key-file=" + otherKey},
		"no such file":                         {"security.tls.cert-file=" + cert + "x", "security.tls.key-file=" + otherKey},
	} {
		_, internal := OpenInternal(configure(t, defines...), zap.NewNop())
		_, public := OpenPublic(configure(t, defines...), zap.NewNop())
		if got := fmt.Sprint(internal, public); !strings.Contains(got, want) || strings.Contains(got, "canary") {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
