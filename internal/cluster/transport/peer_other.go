//go:build !linux && !darwin

package transport

import "net/netip"

func socketUser(local, remote netip.AddrPort) (int, error) {
	return socketUserByLsof("lsof", local, remote)
}
