package transport

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// The kernel's list of TCP sockets is a header and then records, each of which begins with its length and kind and is padded
// to 8 bytes. A socket's xinpcb_n (netinet/in_pcb.h) is followed by its xsocket_n (sys/socketvar.h).
const (
	kindSocket, kindPCB = 0x01, 0x10

	pcbRemotePort, pcbLocalPort, pcbVersion, pcbRemote, pcbLocal, pcbEnd = 16, 18, 44, 48, 64, 80
	socketState, socketUID, socketEnd                                    = 26, 64, 68

	versionIPv4              = 0x1
	stateClosed, stateJoined = 0x1, 0x2 // SS_NOFDREF, SS_ISCONNECTED
)

// socketUser returns the owner of the TCP socket with these two ends.
func socketUser(local, remote netip.AddrPort) (int, error) {
	// macOS hides other processes' sockets from some programs, but not from its own lsof.
	list, _ := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	for matched := false; len(list) >= 8; {
		size, kind := int(binary.NativeEndian.Uint32(list)), binary.NativeEndian.Uint32(list[4:])
		if size < 8 || size > len(list) {
			break
		}
		switch {
		case kind == kindPCB && size >= pcbEnd:
			matched = pcbEndpoint(list, pcbLocal, pcbLocalPort) == local && pcbEndpoint(list, pcbRemote, pcbRemotePort) == remote
		case kind == kindSocket && size >= socketEnd && matched:
			if binary.NativeEndian.Uint16(list[socketState:])&(stateClosed|stateJoined) != stateJoined {
				return -1, errPeerGone
			}
			return int(binary.NativeEndian.Uint32(list[socketUID:])), nil
		}
		list = list[min((size+7)&^7, len(list)):]
	}
	return socketUserByLsof("/usr/sbin/lsof", local, remote)
}

func pcbEndpoint(pcb []byte, addressAt, portAt int) netip.AddrPort {
	address := netip.AddrFrom16([16]byte(pcb[addressAt:]))
	if pcb[pcbVersion]&versionIPv4 != 0 {
		address = netip.AddrFrom4([4]byte(pcb[addressAt+12:]))
	}
	return netip.AddrPortFrom(address, binary.BigEndian.Uint16(pcb[portAt:]))
}
