package transport

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect returns both ends of a connection to a listener on one host, which is dialled as another.
func connect(t *testing.T, bound, dialled string) (client, server *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(bound)})
	if err != nil {
		t.Skip("this machine lacks the address:", err)
	}
	defer listener.Close()
	client = must(net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.ParseIP(dialled), Port: listener.Addr().(*net.TCPAddr).Port}))
	server = must(listener.AcceptTCP())
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestUserOfAPeer(t *testing.T) {
	for _, hosts := range [][2]string{{"127.0.0.1", "127.0.0.1"}, {"127.0.0.2", "127.0.0.2"}, {"::1", "::1"}} {
		t.Run(hosts[0], func(t *testing.T) {
			client, server := connect(t, hosts[0], hosts[1])
			if uid, err := peerUser(server); uid != os.Geteuid() || err != nil {
				t.Errorf("got %d and %v", uid, err)
			}
			if program, err := exec.LookPath("lsof"); err == nil {
				if uid, err := socketUserByLsof(program, endpoint(client.LocalAddr()), endpoint(client.RemoteAddr())); uid != os.Geteuid() || err != nil {
					t.Errorf("lsof gave %d and %v", uid, err)
				}
			}
			_ = client.CloseWrite()
			must(io.ReadAll(server))
			if uid, err := peerUser(server); uid != os.Geteuid() || err != nil {
				t.Errorf("a peer that only awaits its answer: got %d and %v", uid, err)
			}
		})
	}
}

func TestPeerThatHasLeftIsNobody(t *testing.T) {
	for name, leave := range map[string]func(t *testing.T, client, server *net.TCPConn){
		"closed": func(_ *testing.T, client, _ *net.TCPConn) { _ = client.Close() },
		"in TIME_WAIT": func(_ *testing.T, client, server *net.TCPConn) {
			_ = client.Close()
			must(io.ReadAll(server))
			_ = server.CloseWrite()
		},
		"reset, and its port is listened on": func(t *testing.T, client, _ *net.TCPConn) {
			_, _ = client.SetLinger(0), client.Close()
			if listener, err := net.Listen("tcp", client.LocalAddr().String()); err == nil {
				t.Cleanup(func() { _ = listener.Close() })
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := connect(t, "127.0.0.1", "127.0.0.1")
			leave(t, client, server)
			if uid, err := socketUser(endpoint(server.RemoteAddr()), endpoint(server.LocalAddr())); err == nil {
				t.Errorf("got uid %d", uid)
			}
			if err := checkPeer(server, "advice"); !strings.Contains(fmt.Sprint(err), "cannot tell whose") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestUserIsFoundOnceForAConnection(t *testing.T) {
	listener := must(Port{Host: config.RestBindAddress}.ListenAt(configure(t), 0))
	defer listener.Close()
	client := must(net.Dial("tcp", listener.Addr().String()))
	server := must(Limit(listener, configure(t), func() {}).Accept())
	defer server.Close()
	first := CheckUser(server.LocalAddr())
	_ = client.Close()
	if second := CheckUser(server.LocalAddr()); first != nil || second != nil || !IsPrivate(server.LocalAddr()) {
		t.Errorf("got %v and then %v", first, second)
	}
}

func TestWhichPortsArePrivate(t *testing.T) {
	const tokens, secret, paths = "security.tokens-file=t", "security.internal.secret-file=s", "fs.allowed-paths=/"
	const open = "security.allow-unauthenticated-network-access=true"
	for _, c := range []struct {
		defines          []string
		public, internal bool
	}{
		{nil, true, true},
		{[]string{tokens}, false, true},
		{[]string{paths}, false, true},
		{[]string{secret}, true, false},
		{[]string{"security.internal.tls.ca-file=c"}, true, false},
		{[]string{open}, true, true},
		{[]string{open, paths}, false, false},
	} {
		cfg := configure(t, c.defines...)
		if public, internal := (Port{}).advice(cfg) != "", (Port{Internal: true}).advice(cfg) != ""; public != c.public || internal != c.internal {
			t.Errorf("%+v: got %t and %t", c, public, internal)
		}
	}
}
