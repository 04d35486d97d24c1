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
	"sync"
	"sync/atomic"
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
	"github.com/flottdb/flott/internal/frontend/statement"
)

const (
	maxSessions, maxPrepared, maxTickets = 10_000, 10_000, 1_000
	// maxShelfBytes bounds each of the three.
	maxShelfBytes = 256 << 20
	maxStreams    = 256 // on one connection
	pingInterval  = time.Minute
	// minClientPing is the least that gRPC's clients can be told to wait between pings.
	minClientPing = 5 * time.Second
)

// Backend is what a server stands on.
type Backend struct {
	Config  *config.Config
	Log     *zap.Logger
	Version string
	// Enter returns the runner for one call, and a function for the call's end. It fails unless this JobManager leads.
	Enter        func() (runner statement.Runner, leave func(), err error)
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

	sessions *roster
	prepared *shelf[*prepared]
	unread   *shelf[*result]
	// open has every result that has a ticket and is not closed.
	open sync.Map
	// sending counts the results that are being sent. One that waits for a slow client looks forsaken.
	sending atomic.Int64
}

// NewServer returns a server that must be stopped.
func NewServer(backend Backend) *Server {
	idle, read := config.FlightSQLIdleTimeout.Get(backend.Config), config.ResultIdleTimeout.Get(backend.Config)
	s := &service{
		Backend: backend, maxRequestBytes: min(config.RestMaxContentLength.Get(backend.Config), math.MaxInt32), readTimeout: read,
		sessions: newRoster(idle),
		prepared: newShelf(maxPrepared, maxShelfBytes, idle, func(*prepared) {}),
		unread:   newShelf(maxTickets, maxShelfBytes, read, (*result).close),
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

// Owing is a dispatcher.Owing.
func (s *Server) Owing(since time.Time) bool {
	return s.service.sending.Load() > 0 || s.service.unread.usedSince(since)
}

// Stop gives the calls under way so long to end, then hangs up and discards all that was kept.
func (s *Server) Stop(patience time.Duration) {
	defer time.AfterFunc(patience, s.grpc.Stop).Stop()
	s.grpc.GracefulStop()
	s.service.unread.clear()
	s.service.prepared.clear()
	s.service.sessions.shelf.clear()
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
		c.service.sending.Add(1)
		defer c.service.sending.Add(-1)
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
