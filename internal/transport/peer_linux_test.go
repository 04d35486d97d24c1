package transport

import (
	"net"
	"net/netip"
	"os"
	"testing"

	"golang.org/x/sys/unix"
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
