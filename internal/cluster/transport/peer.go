package transport

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
)

var errPeerGone = errors.New("no program holds its other end")

// peerUser returns the user who opened the other end of a loopback connection.
func peerUser(c *net.TCPConn) (uid int, err error) {
	if uid, err = socketUser(endpoint(c.RemoteAddr()), endpoint(c.LocalAddr())); err != nil {
		return -1, err
	}
	// After a reset the same addresses may be those of a new connection, while this one still has bytes to read.
	raw, err := c.SyscallConn()
	if err != nil {
		return -1, err
	}
	var reset error
	if err := raw.Control(func(fd uintptr) { _, reset = syscall.Getpeername(int(fd)) }); cmp.Or(err, reset) != nil {
		return -1, errPeerGone
	}
	return uid, nil
}

// endpoint unmaps an IPv4 address, since its connection is one of IPv4 whatever the family of either socket.
func endpoint(address net.Addr) netip.AddrPort {
	a := address.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
}

// checkPeer returns an error, which ends with the advice, unless the peer is this process's user or root.
func checkPeer(c *net.TCPConn, advice string) error {
	const rule = "this port serves only root and the user who runs the daemon"
	switch uid, err := peerUser(c); {
	case err != nil:
		return fmt.Errorf("%s, and cannot tell whose this connection is: %w; %s", rule, err, advice)
	case uid != 0 && uid != os.Geteuid():
		return fmt.Errorf("%s (uid %d), not uid %d; %s", rule, os.Geteuid(), uid, advice)
	}
	return nil
}

// CheckUser returns an error if the connection with this local address came to a private port from another user.
// Only the first call for a connection asks the system.
func CheckUser(local any) error {
	if address, ok := local.(*markedAddr); ok && address.checkUser != nil {
		return address.checkUser()
	}
	return nil
}

// IsPrivate reports whether the connection with this local address came to a private port.
func IsPrivate(local any) bool {
	address, ok := local.(*markedAddr)
	return ok && address.checkUser != nil
}
