package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"
)

const (
	// A fixed window turns off gRPC's bandwidth probes, which would add a ping to every small exchange.
	windowSize = 8 << 20
	bufferSize = 128 << 10
	// Pings find a connection that is cut without a reset. gRPC allows no shorter interval.
	pingInterval = 10 * time.Second
)

// Message is a pointer to the generated message type M.
type Message[M any] interface {
	*M
	proto.Message
}

// NewServer returns a gRPC server for services whose handlers call Accept.
// A connection that does not answer a ping within patience is closed.
func NewServer(patience time.Duration, checkUser UserCheck) *grpc.Server {
	return grpc.NewServer(
		grpc.ForceServerCodecV2(newFrameCodec()), grpc.InTapHandle(checkUser.admit),
		grpc.StaticStreamWindowSize(windowSize), grpc.StaticConnWindowSize(windowSize),
		grpc.ReadBufferSize(bufferSize), grpc.WriteBufferSize(bufferSize),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: patience}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2, PermitWithoutStream: true}),
		grpc.ConnectionTimeout(pingInterval),
		grpc.WaitForHandlers(true),
	)
}

// UserCheck refuses the connection with a local address, if its other end is a user who may not use the port.
type UserCheck func(local any) error

// admit runs before any message of a connection is read.
func (check UserCheck) admit(ctx context.Context, _ *tap.Info) (context.Context, error) {
	if from, ok := peer.FromContext(ctx); ok {
		if err := check(from.LocalAddr); err != nil {
			return nil, status.Error(codes.PermissionDenied, err.Error())
		}
	}
	return ctx, nil
}

// Accept returns the link that a client has opened. Only the return of the gRPC handler interrupts a server's stream,
// so a record that was already on its way may still be handled after the link has ended.
func Accept[In any, PIn Message[In], Out proto.Message](s grpc.ServerStream) Link[PIn, Out] {
	return func(ctx context.Context, out *Outbox[Out], handle Handler[PIn]) error {
		defer out.close()
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go func() { cancel(receive(s, handle)) }()
		go func() { cancel(transmit(ctx, s, out)) }()
		<-ctx.Done()
		return context.Cause(ctx)
	}
}

// Handshake makes sure who is at the other end of a new connection, and returns the connection to use.
type Handshake = func(context.Context, net.Conn) (net.Conn, error)

// Dial returns a link to a streaming method. Each use of it makes a connection of its own. The handshake may be nil.
func Dial[In any, PIn Message[In], Out proto.Message](address, method string, patience time.Duration, handshake Handshake) Link[PIn, Out] {
	return func(ctx context.Context, out *Outbox[Out], handle Handler[PIn]) error {
		defer out.close()
		var reached atomic.Bool
		conn, err := grpc.NewClient("passthrough:///"+address,
			grpc.WithContextDialer(dialer(handshake, &reached)), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableRetry(),
			grpc.WithStaticStreamWindowSize(windowSize), grpc.WithStaticConnWindowSize(windowSize),
			grpc.WithReadBufferSize(bufferSize), grpc.WithWriteBufferSize(bufferSize),
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: patience}),
		)
		if err != nil {
			return err
		}
		defer conn.Close()
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		s, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method, grpc.ForceCodecV2(newFrameCodec()))
		if err != nil {
			cancel(explain(plain(err), reached.Load()))
			return context.Cause(ctx)
		}
		var writer sync.WaitGroup
		writer.Go(func() {
			// When the server ends the stream, it is the receiving side that learns why.
			if err := transmit(ctx, s, out); !errors.Is(err, ErrClosed) {
				cancel(err)
			}
		})
		cancel(receive(s, handle))
		writer.Wait()
		return context.Cause(ctx)
	}
}

// dialer lays the handshake beneath gRPC, as the listeners do. It sets reached once the port accepts, since gRPC keeps only the text of an error.
func dialer(handshake Handshake, reached *atomic.Bool) func(context.Context, string) (net.Conn, error) {
	return func(ctx context.Context, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		if reached.Store(true); handshake == nil {
			return conn, nil
		}
		secure, err := handshake(ctx, conn)
		if err != nil {
			_ = conn.Close()
		}
		return secure, err
	}
}

// explain tells why a stream could not be opened.
func explain(err error, reached bool) error {
	switch {
	case errors.Is(err, ErrClosed):
		return err
	case reached:
		return fmt.Errorf("%w; check that both daemons have the same security.internal keys", err)
	default:
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
}

func transmit[M proto.Message](ctx context.Context, s stream, out *Outbox[M]) error {
	w := &frameWriter{stream: s}
	return out.drain(ctx, func(records []record[M]) error {
		for _, r := range records {
			if err := w.writeRecord(r.message, r.payload); err != nil {
				return plain(err)
			}
		}
		return plain(w.flush())
	})
}

func receive[M any, PM Message[M]](s stream, handle Handler[PM]) error {
	r := &frameReader{stream: s}
	for {
		message := PM(new(M))
		payload, err := r.readRecord(message)
		if err != nil {
			return plain(err)
		}
		if err := handle(message, payload); err != nil {
			return err
		}
	}
}

// plain strips gRPC's wrapping from an error that users will read.
func plain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, context.Canceled), status.Code(err) == codes.Canceled:
		return ErrClosed
	}
	return errors.New(status.Convert(err).Message())
}
