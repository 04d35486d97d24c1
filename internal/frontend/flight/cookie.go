package flight

import (
	"context"
	"net/http"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
)

const cookieName = "arrow_flight_session_id"

// connection is what the calls on one connection share.
type connection struct{ hasCookie atomic.Bool }

type connectionKey struct{}

func connectionOf(ctx context.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

// readCookie returns the session cookie's value, or "" if none came.
func readCookie(ctx context.Context) string {
	request := http.Request{Header: http.Header{"Cookie": metadata.ValueFromIncomingContext(ctx, "cookie")}}
	if cookie, err := request.Cookie(cookieName); err == nil {
		return cookie.Value
	}
	return ""
}

func (c *call) sendCookie(ctx context.Context) {
	if c.setCookie == "" || c.quiet {
		return
	}
	// It fails only if the client has gone.
	_ = grpc.SetHeader(ctx, metadata.Pairs("set-cookie", cookieName+"="+c.setCookie))
	connectionOf(ctx).hasCookie.Store(true)
	c.setCookie = ""
}

// connectionTagger is gRPC's way to put something into the context of every call on a connection.
type connectionTagger struct{}

func (connectionTagger) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{})
}

func (connectionTagger) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connectionTagger) HandleConn(context.Context, stats.ConnStats)                     {}
func (connectionTagger) HandleRPC(context.Context, stats.RPCStats)                       {}
