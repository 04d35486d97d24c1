package flight

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/frontend/session"
)

// call is what a handler finds in its context, since gRPC fixes its arguments. A handler that finds none fails.
type call struct {
	runner session.Runner
	caller auth.Caller
	// cookie is the session cookie's value, or empty if none came.
	cookie string
	// setCookie, if not empty, goes into the answer's headers, unless quiet is set.
	setCookie string
	quiet     bool
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func (s *service) interceptUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (answer any, err error) {
	err = s.serve(ctx, func(ctx context.Context) (err error) {
		answer, err = handler(ctx, request)
		return err
	})
	return answer, err
}

func (s *service) interceptStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if strings.HasSuffix(info.FullMethod, "/Handshake") {
		return handler(server, stream)
	}
	return s.serve(stream.Context(), func(ctx context.Context) error { return handler(server, callStream{stream, ctx}) })
}

// callStream sends the call's cookie ahead of its first message.
type callStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s callStream) Context() context.Context { return s.ctx }

func (s callStream) SendMsg(message any) error {
	callOf(s.ctx).sendCookie(s.ctx)
	return s.ServerStream.SendMsg(message)
}

func (s *service) serve(ctx context.Context, handler func(context.Context) error) (err error) {
	defer s.Governor.End(s.Governor.Begin())
	defer s.survive(&err)
	caller, err := s.identify(ctx)
	if err != nil {
		return err
	}
	runner, leave, err := s.Enter()
	if err != nil {
		return status.Error(codes.Unavailable, err.Error())
	}
	defer leave()
	c := &call{runner: runner, caller: caller, cookie: readCookie(ctx)}
	if c.cookie == "" {
		c.setCookie = s.sessions.newCookie()
	}
	defer c.sendCookie(ctx)
	return statusOf(handler(context.WithValue(ctx, callKey{}, c)))
}

// survive is deferred, and turns a panic into an error.
func (s *service) survive(err *error) {
	if cause := recover(); cause != nil {
		s.Log.Error("a Flight SQL call panicked", zap.Any("cause", cause), zap.Stack("stack"))
		*err = status.Errorf(codes.Internal, "internal error: %v", cause)
	}
}

func statusOf(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	code := cmp.Or(codeOf[session.KindOf(err)], codes.Internal)
	if errors.Is(err, auth.ErrForbidden) {
		code = codes.PermissionDenied
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		code = status.FromContextError(err).Code()
	}
	// The message travels in a header, and clients refuse long ones.
	return status.Errorf(code, "%.2000s", err.Error())
}

var codeOf = map[lifecycle.Kind]codes.Code{
	lifecycle.KindCaller:      codes.InvalidArgument,
	lifecycle.KindQueueFull:   codes.ResourceExhausted,
	lifecycle.KindUnavailable: codes.Unavailable,
	lifecycle.KindCanceled:    codes.Canceled,
	lifecycle.KindTimeout:     codes.DeadlineExceeded,
	lifecycle.KindGone:        codes.NotFound,
}
