package transport

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/flottdb/flott/internal/base/config"
)

// Java connects to an IPv4 address from an IPv6 socket, which package net never does.
func TestUserOfAPeerWithAMappedAddress(t *testing.T) {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer listener.Close()
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Skip("this machine lacks IPv6:", err)
	}
	defer unix.Close(fd)
	if err := unix.Connect(fd, &unix.SockaddrInet6{Addr: netip.MustParseAddr("::ffff:127.0.0.1").As16(), Port: listener.Addr().(*net.TCPAddr).Port}); err != nil {
		t.Fatal(err)
	}
	server := must(listener.AcceptTCP())
	defer server.Close()
	if uid, err := peerUser(server); uid != os.Geteuid() || err != nil {
		t.Errorf("got %d and %v", uid, err)
	}
}

func BenchmarkPeerUser(b *testing.B) {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer listener.Close()
	defer must(net.Dial("tcp", listener.Addr().String())).Close()
	server := must(listener.AcceptTCP())
	defer server.Close()
	for b.Loop() {
		must(peerUser(server))
	}
}

func TestDaemonHearsNothingFromAnotherUsersPort(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root to act as another user")
	}
	for uid, refused := range map[int]bool{0: false, 65534: true} {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer listener.Close()
		go func() {
			// A socket belongs to the user of the thread that accepts it. The thread ends with the goroutine.
			runtime.LockOSThread()
			_ = unix.Setfsuid(uid)
			conn := must(listener.Accept())
			defer conn.Close()
			must(conn.Write([]byte("x")))
			_, _ = conn.Read(make([]byte, 1))
		}()
		conn := must(Handshake(config.Default(), nil)(t.Context(), must(net.Dial("tcp", listener.Addr().String()))))
		defer conn.Close()
		if n, err := conn.Read(make([]byte, 1)); (n == 0) != refused || strings.Contains(fmt.Sprint(err), "another user (uid 65534)") != refused {
			t.Errorf("uid %d: read %d bytes, %v", uid, n, err)
		}
	}
}
