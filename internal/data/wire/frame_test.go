package wire

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
)

// loop is a stream that receives what it has sent.
type loop struct{ frames [][]byte }

func (l *loop) SendMsg(m any) error {
	frame, err := proto.Marshal(m.(proto.Message))
	l.frames = append(l.frames, frame)
	return err
}

func (l *loop) RecvMsg(m any) error {
	if len(l.frames) == 0 {
		return io.EOF
	}
	frame := l.frames[0]
	l.frames = l.frames[1:]
	return frameCodec{}.Unmarshal(mem.BufferSlice{mem.SliceBuffer(frame)}, m)
}

func TestRecordsOfAnySizeSurviveFraming(t *testing.T) {
	sizes := []int{0, 1, frameSize - 2*headerSize - 3, 100, frameSize, 5 << 20, 0, 7}
	stream, random := &loop{}, rand.NewChaCha8([32]byte{})
	w := &frameWriter{stream: stream}
	var payloads [][]byte
	for i, size := range sizes {
		payload := memory.Alloc[byte](size)
		_, _ = random.Read(payload) // it cannot fail
		payloads = append(payloads, bytes.Clone(payload))
		if err := w.writeRecord(&pb.Failure{Message: strings.Repeat("m", sizes[len(sizes)-1-i])}, payload); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.flush(); err != nil {
		t.Fatal(err)
	}
	for _, frame := range stream.frames {
		if len(frame) > 1<<20 {
			t.Errorf("a frame has %d bytes", len(frame))
		}
	}
	r := &frameReader{stream: stream}
	for i, want := range payloads {
		var message pb.Failure
		got, err := r.readRecord(&message)
		if err != nil || !bytes.Equal(got, want) || len(message.Message) != sizes[len(sizes)-1-i] {
			t.Fatalf("record %d: error %v, a message of %d bytes, a payload of %d", i, err, len(message.Message), len(got))
		}
	}
}

func TestDamagedFramesAreErrors(t *testing.T) {
	endless, _ := proto.Marshal(&pb.Frame{Data: bytes.Repeat([]byte{0xff}, 40)})
	for _, frame := range [][]byte{{}, {0x0a}, {0x0a, 9, 1}, {0x08, 1}, endless} {
		r := &frameReader{stream: &loop{frames: [][]byte{frame}}}
		if _, err := r.readRecord(&pb.Failure{}); !errors.Is(err, errBadFrame) && !errors.Is(err, io.EOF) {
			t.Errorf("frame %x: got %v", frame, err)
		}
	}
}
