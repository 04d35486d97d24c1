package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
)

const (
	// With its own header, a frame fits gRPC's largest pooled buffer, far below the 4 MiB limit on a message.
	frameSize  = 1<<20 - 16
	headerSize = 16
)

var errBadFrame = errors.New("the peer does not speak Flott's protocol")

// stream is either end of a gRPC stream of frames.
type stream interface {
	SendMsg(m any) error
	RecvMsg(m any) error
}

// frameWriter packs records into frames.
type frameWriter struct {
	stream  stream
	frame   pb.Frame
	scratch []byte
}

func (w *frameWriter) writeRecord(message proto.Message, payload []byte) error {
	defer memory.Free(payload)
	head, err := proto.MarshalOptions{}.MarshalAppend(slices.Grow(w.scratch[:0], headerSize)[:headerSize], message)
	if err != nil {
		return fmt.Errorf("cannot encode a message: %w", err)
	}
	if cap(head) <= frameSize {
		w.scratch = head
	}
	binary.LittleEndian.PutUint64(head, uint64(len(head)-headerSize))
	binary.LittleEndian.PutUint64(head[8:], uint64(len(payload)))
	if err := w.write(head); err != nil {
		return err
	}
	return w.write(payload)
}

func (w *frameWriter) write(data []byte) error {
	for len(data) > 0 {
		if len(w.frame.Data) == frameSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
		n := min(len(data), frameSize-len(w.frame.Data))
		w.frame.Data, data = append(w.frame.Data, data[:n]...), data[n:]
	}
	return nil
}

func (w *frameWriter) flush() error {
	if len(w.frame.Data) == 0 {
		return nil
	}
	err := w.stream.SendMsg(&w.frame) // encodes a copy before it returns
	w.frame.Data = w.frame.Data[:0]
	return err
}

// frameReader unpacks records from frames, all of which it receives into one buffer.
type frameReader struct {
	stream       stream
	buffer, rest []byte
}

func (r *frameReader) readRecord(message proto.Message) (payload []byte, err error) {
	header, err := r.read(headerSize)
	if err != nil {
		return nil, err
	}
	messageSize, payloadSize := binary.LittleEndian.Uint64(header), binary.LittleEndian.Uint64(header[8:])
	memory.Free(header)
	encoded, err := r.read(messageSize)
	if err != nil {
		return nil, err
	}
	defer memory.Free(encoded)
	if proto.Unmarshal(encoded, message) != nil {
		return nil, errBadFrame
	}
	return r.read(payloadSize)
}

// read grows its result as the bytes arrive, so that a wrong length allocates little.
func (r *frameReader) read(size uint64) ([]byte, error) {
	data := memory.Alloc[byte](int(min(size, frameSize)))[:0]
	for uint64(len(data)) < size {
		if len(r.rest) == 0 {
			if err := r.stream.RecvMsg(r); err != nil {
				return nil, err
			}
		}
		at, n := len(data), int(min(size-uint64(len(data)), uint64(len(r.rest))))
		data = memory.Resize(data, at+n)
		r.rest = r.rest[copy(data[at:], r.rest):]
	}
	return data, nil
}

// frameCodec is the protobuf codec, except that it decodes a Frame into a frameReader without allocating.
type frameCodec struct{ encoding.CodecV2 }

func newFrameCodec() frameCodec { return frameCodec{encoding.GetCodecV2(protocodec.Name)} }

func (frameCodec) Unmarshal(data mem.BufferSlice, into any) error {
	r := into.(*frameReader)
	r.buffer = slices.Grow(r.buffer[:0], data.Len())[:data.Len()]
	data.CopyTo(r.buffer)
	field, kind, tagSize := protowire.ConsumeTag(r.buffer)
	if field != 1 || kind != protowire.BytesType {
		return errBadFrame
	}
	rest, size := protowire.ConsumeBytes(r.buffer[tagSize:])
	if tagSize+size != len(r.buffer) {
		return errBadFrame
	}
	r.rest = rest
	return nil
}
