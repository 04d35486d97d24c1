package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/flottdb/flott/api/flott/v1"
)

func TestDialTellsAClosedPortFromOneThatHangsUp(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	dial := func() error {
		link := Dial[pb.DataMessage, *pb.DataMessage, *pb.DataMessage](listener.Addr().String(), "/a/b", time.Minute, nil)
		return link(t.Context(), NewOutbox[*pb.DataMessage](), nil)
	}
	if err := dial(); errors.Is(err, ErrUnreachable) || !strings.Contains(fmt.Sprint(err), "security.internal") {
		t.Errorf("a port that hangs up: %v", err)
	}
	_ = listener.Close()
	if err := dial(); !errors.Is(err, ErrUnreachable) || strings.Contains(fmt.Sprint(err), "security.internal") {
		t.Errorf("a closed port: %v", err)
	}
}

func TestOnlyItsCodeSaysThatALinkWasClosed(t *testing.T) {
	for _, err := range []error{io.EOF, context.Canceled, status.Error(codes.Canceled, "any words")} {
		if got := plain(err); !errors.Is(got, ErrClosed) {
			t.Errorf("%v gave %v", err, got)
		}
	}
	if got := plain(status.Error(codes.Internal, context.Canceled.Error())); errors.Is(got, ErrClosed) {
		t.Error("a failure was taken for a close")
	}
}
