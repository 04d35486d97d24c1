package transport

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// The structures of sock_diag(7).
type (
	diagSocketID struct {
		SourcePort, DestinationPort [2]byte
		Source, Destination         [16]byte
		Interface                   uint32
		Cookie                      uint64
	}
	diagRequest struct {
		Header                          unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              diagSocketID
	}
	diagAnswer struct {
		Family, State, Timer, Retransmits          uint8
		ID                                         diagSocketID
		Expires, ReadQueue, WriteQueue, UID, Inode uint32
	}
)

const diagNoCookie = ^uint64(0)

// socketUser returns the owner of the TCP socket with these two ends. It is one look-up in the kernel's hash table.
func socketUser(local, remote netip.AddrPort) (int, error) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, ID: diagSocketID{Cookie: diagNoCookie}}
	if local.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], local.Port())
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], remote.Port())
	copy(request.ID.Source[:], local.Addr().AsSlice())
	copy(request.ID.Destination[:], remote.Addr().AsSlice())
	answer, err := askDiag(request)
	if errors.Is(err, unix.ENOENT) {
		return -1, errPeerGone
	} else if err != nil {
		return -1, fmt.Errorf("sock_diag: %w", err)
	}
	// A closed socket has no inode, and may show uid 0. If none has both ends, the kernel answers with one that listens on the first.
	connected := []uint8{unix.BPF_TCP_ESTABLISHED, unix.BPF_TCP_FIN_WAIT1, unix.BPF_TCP_FIN_WAIT2}
	if answer.Inode == 0 || !slices.Contains(connected, answer.State) {
		return -1, errPeerGone
	}
	return int(answer.UID), nil
}

func askDiag(request diagRequest) (answer diagAnswer, err error) {
	// The kernel has answered by the time that the request is sent, so nothing blocks.
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return answer, err
	}
	defer unix.Close(fd)
	buffer, err := binary.Append(make([]byte, 0, 1<<10), binary.NativeEndian, request)
	if err != nil {
		return answer, err
	}
	if err := unix.Sendto(fd, buffer, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return answer, err
	}
	n, err := unix.Read(fd, buffer[:cap(buffer)])
	if err != nil {
		return answer, err
	}
	var header unix.NlMsghdr
	size, err := binary.Decode(buffer[:n], binary.NativeEndian, &header)
	if err != nil {
		return answer, err
	}
	if header.Type != unix.SOCK_DIAG_BY_FAMILY {
		var failure unix.NlMsgerr
		if _, err := binary.Decode(buffer[size:n], binary.NativeEndian, &failure); err != nil {
			return answer, err
		}
		return answer, unix.Errno(-failure.Error)
	}
	_, err = binary.Decode(buffer[size:n], binary.NativeEndian, &answer)
	return answer, err
}
