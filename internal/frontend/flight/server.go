// Package flight serves Arrow Flight SQL, which JDBC and ADBC drivers speak.
//
// A statement starts in GetFlightInfo, or in DoPut if it is sent as an update, and nowhere else. Its ticket is a random name for
// the result, which one DoGet can take. A write has committed before its ticket is given out.
package flight

import (
	"context"
	"crypto/tls"
	"math"
	"net"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/procs"
	"github.com/flottdb/flott/internal/frontend/session"
)

const (
	maxSessions, maxPrepared, maxTickets = 10_000, 10_000, 1_000
	// maxKeptBytes bounds each of the three.
	maxKeptBytes = 256 << 20
	maxStreams   = 256 // on one connection
	pingInterval = time.Minute
	// minClientPing is the least that gRPC's clients can be told to wait between pings.
	minClientPing = 5 * time.Second
)

// Backend is what a server stands on.
type Backend struct {
	Config  *config.Config
	Log     *zap.Logger
	Version string
	// Enter returns the runner for one call, and a function for the call's end. It fails unless this JobManager leads.
	Enter        func() (runner session.Runner, leave func(), err error)
	Governor     *procs.Governor
	Authenticate auth.Authenticator
	// TLS may be nil. Refused is called for each call whose token is missing or wrong, and RefusedUser for each of another user.
	TLS                  *tls.Config
	Refused, RefusedUser func()
}

// Server is a gRPC server of Flight SQL.
type Server struct {
	grpc    *grpc.Server
	service *service
}

// service has the commands of Flight SQL. What it keeps belongs to no term, so it outlasts one.
type service struct {
	flightsql.BaseServer
	Backend
	maxRequestBytes int64
	readTimeout     time.Duration
	info            map[flightsql.SqlInfo]any

	sessions *cookieJar
	prepared *session.Registry[*prepared]
	// A ticket is claimed while its result is being sent.
	tickets *session.Registry[*result]
}

// NewServer returns a server that must be stopped.
func NewServer(backend Backend) *Server {
	idle, read := config.FlightSQLIdleTimeout.Get(backend.Config), config.ResultIdleTimeout.Get(backend.Config)
	maxRequestBytes := min(config.RestMaxContentLength.Get(backend.Config), math.MaxInt32)
	s := &service{
		Backend: backend, maxRequestBytes: maxRequestBytes, readTimeout: read,
		sessions: newCookieJar(idle, maxRequestBytes),
		prepared: session.NewRegistry(session.Policy[*prepared]{
			Noun: "prepared statement", Missing: func(string) error { return errNotPrepared }, MaxCount: maxPrepared, MaxBytes: maxKeptBytes, Idle: idle,
		}),
		tickets: session.NewRegistry(session.Policy[*result]{
			Noun: "ticket", Missing: func(string) error { return errNoTicket }, MaxCount: maxTickets, MaxBytes: maxKeptBytes, Idle: read, Discard: (*result).Close,
		}),
	}
	s.registerInfo()
	security := insecure.NewCredentials()
	if s.TLS != nil {
		security = credentials.NewTLS(s.TLS)
	}
	server := grpc.NewServer(
		grpc.Creds(security), grpc.InTapHandle(s.admit),
		grpc.UnaryInterceptor(s.interceptUnary), grpc.StreamInterceptor(s.interceptStream), grpc.StatsHandler(connectionTagger{}),
		grpc.MaxRecvMsgSize(int(s.maxRequestBytes)), grpc.MaxConcurrentStreams(maxStreams), grpc.ConnectionTimeout(config.RestHeaderTimeout.Get(backend.Config)),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: minClientPing, PermitWithoutStream: true}),
	)
	commands := flightsql.NewFlightServerWithAllocator(s, &boundedAllocator{limit: int(s.maxRequestBytes)})
	flight.RegisterFlightServiceServer(server, calls{FlightServer: commands, service: s})
	return &Server{grpc: server, service: s}
}

// Serve answers calls until Stop.
func (s *Server) Serve(listener net.Listener) error { return s.grpc.Serve(listener) }

// Pending is a dispatcher.Pending.
func (s *Server) Pending(since time.Time) bool {
	return s.service.tickets.Any(func(_ *result, used time.Time) bool { return used.After(since) })
}

// Stop gives the calls under way so long to end, then hangs up and discards all that was kept.
func (s *Server) Stop(patience time.Duration) {
	defer time.AfterFunc(patience, s.grpc.Stop).Stop()
	s.grpc.GracefulStop()
	s.service.tickets.Close()
	s.service.prepared.Close()
	s.service.sessions.changed.Close()
}

// calls has the calls of Flight that package flightsql does not hand on as they are needed here.
type calls struct {
	flight.FlightServer
	service *service
}

// ListActions names only those that work.
func (calls) ListActions(_ *flight.Empty, stream flight.FlightService_ListActionsServer) error {
	for _, action := range []string{
		flightsql.CreatePreparedStatementActionType, flightsql.ClosePreparedStatementActionType,
		flight.CancelFlightInfoActionType, flightsql.CancelQueryActionType,
		flight.SetSessionOptionsActionType, flight.GetSessionOptionsActionType, flight.CloseSessionActionType,
	} {
		if err := stream.Send(&flight.ActionType{Type: action}); err != nil {
			return err
		}
	}
	return nil
}

// DoGet sends a statement's rows itself, since they are lent one batch at a time.
func (c calls) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	if query, err := flightsql.GetStatementQueryTicket(ticket); err == nil {
		return c.service.send(string(query.GetStatementHandle()), stream)
	}
	return c.FlightServer.DoGet(ticket, stream)
}

// DoPut gives out no cookie. Go's client would take it late, in place of one that it has got since.
func (c calls) DoPut(stream flight.FlightService_DoPutServer) error {
	callOf(stream.Context()).quiet = true
	return c.FlightServer.DoPut(stream)
}

func (*service) BeginTransaction(context.Context, flightsql.ActionBeginTransactionRequest) ([]byte, error) {
	return nil, status.Error(codes.Unimplemented, "there are no transactions, and each statement commits by itself; turn auto-commit on")
}

func (*service) DoPutCommandStatementIngest(context.Context, flightsql.StatementIngest, flight.MessageReader) (int64, error) {
	return 0, status.Error(codes.Unimplemented, "there is no bulk ingestion; declare a table over files, or bind rows to INSERT INTO ... VALUES (?, ...)")
}
