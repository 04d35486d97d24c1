package ha

import (
	"context"
	"errors"
	"sync/atomic"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// login gives each call a token for a user's password. The client's own login sends the stale token along when it asks
// for a new one, which etcd 3.4 refuses, and so it never recovers.
type login struct {
	request *etcdserverpb.AuthenticateRequest
	// token is nil until there is one that etcd may know, and empty while etcd asks for none.
	token atomic.Pointer[string]
	// turn lets one of many calls log in for all, since checking a password is costly for etcd.
	turn chan struct{}
}

func newLogin(user, password string) *login {
	return &login{request: &etcdserverpb.AuthenticateRequest{Name: user, Password: password}, turn: make(chan struct{}, 1)}
}

func (l *login) unary(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if request == l.request {
		return invoke(ctx, method, request, reply, conn, options...)
	}
	for again := false; ; again = true {
		token, err := l.current(ctx, conn, options)
		if err != nil {
			return err
		}
		err = invoke(withToken(ctx, *token), method, request, reply, conn, options...)
		// A token names an index of etcd's log. An etcd that was restored or replaced waits for that index, and never answers.
		if stale(err) || status.Code(err) == codes.DeadlineExceeded {
			l.token.CompareAndSwap(token, nil)
		}
		if again || !stale(err) {
			return err
		}
	}
}

// stream always logs in, since etcd 3.4 reports a watch's stale token as a missing permission.
func (l *login) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	token, err := l.renew(ctx, conn, options)
	if err != nil {
		return nil, err
	}
	return open(withToken(ctx, *token), desc, conn, method, options...)
}

func (l *login) current(ctx context.Context, conn *grpc.ClientConn, options []grpc.CallOption) (*string, error) {
	if token := l.token.Load(); token != nil {
		return token, nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	if token := l.token.Load(); token != nil {
		return token, nil
	}
	return l.renew(ctx, conn, options)
}

func (l *login) renew(ctx context.Context, conn *grpc.ClientConn, options []grpc.CallOption) (*string, error) {
	answer, err := etcdserverpb.NewAuthClient(conn).Authenticate(ctx, l.request, options...)
	if err != nil && !errors.Is(rpctypes.Error(err), rpctypes.ErrAuthNotEnabled) {
		return nil, err
	}
	token := new(answer.GetToken())
	l.token.Store(token)
	return token, nil
}

func withToken(ctx context.Context, token string) context.Context {
	if token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, token)
}

// stale reports whether etcd refused a call for its token, and so did not apply it.
func stale(err error) bool {
	if err == nil {
		return false
	}
	known := rpctypes.Error(err)
	return errors.Is(known, rpctypes.ErrInvalidAuthToken) || errors.Is(known, rpctypes.ErrUserEmpty) || errors.Is(known, rpctypes.ErrAuthOldRevision) ||
		rpctypes.ErrorDesc(err) == "auth: revision in header is old" // etcd 3.4 has no code for it
}
