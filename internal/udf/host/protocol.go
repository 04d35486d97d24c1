package host

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/flottdb/flott/internal/udf/abi"
)

// Both ends of the pipes are the same binary, so the protocol needs no version. A frame is a header that starts with
// the size of the body, and the body. Replies have the form that the calling convention gives them.

// RequestHeaderSize is the room that a request leaves before its body.
const RequestHeaderSize = 24

// opLoad compiles and starts a module.
const opLoad = ^abi.Op(0)

// Call says what a request is for.
type Call struct {
	// Module is the position of the module among those that the child was started with.
	Module   uint32
	Op       abi.Op
	Function uint32
	Limit    uint32
}

func (c Call) put(request []byte) {
	header := abi.AppendHeader(request[:0], uint32(len(request)-RequestHeaderSize), c.Module)
	abi.AppendHeader(abi.AppendHeader(header, uint32(c.Op), c.Function), c.Limit, 0)
}

func readCall(frame []byte) Call {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(frame[4*i:]) }
	return Call{Module: word(1), Op: abi.Op(word(2)), Function: word(3), Limit: word(4)}
}

// readFrame reads a frame into buffer, usually by one system call. The ends take turns, so it cannot read too much.
func readFrame(r io.Reader, buffer []byte, headerSize int) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], 16<<10)
	n, err := io.ReadAtLeast(r, buffer[:cap(buffer)], headerSize)
	if err != nil {
		return nil, err
	}
	size, _ := abi.ReadHeader(buffer[:n])
	total := headerSize + int(size)
	if size > abi.MaxMessage || n > total {
		return nil, fmt.Errorf("a frame of %d bytes is out of place", size)
	}
	buffer = slices.Grow(buffer[:n], total-n)[:total]
	_, err = io.ReadFull(r, buffer[n:])
	return buffer, err
}
