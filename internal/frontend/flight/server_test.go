package flight

import (
	"net"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/frontend/session"
)

func TestServerSurvivesPanicsAndNonsense(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// A runner without an engine panics at any use.
	enter := func() (session.Runner, func(), error) { return session.Runner{}, func() {}, nil }
	server := NewServer(Backend{Config: config.Default(), Log: zap.NewNop(), Enter: enter, Authenticate: auth.EveryoneIsAdmin})
	defer server.Stop(time.Second)
	go func() { _ = server.Serve(listener) }()
	client, err := flightsql.NewClient(listener.Addr().String(), nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()

	if _, err := client.Execute(t.Context(), "SELECT 1"); status.Code(err) != codes.Internal {
		t.Errorf("a panic in a single call: %v", err)
	}
	if _, err := client.ExecuteUpdate(t.Context(), "SELECT 1"); status.Code(err) != codes.Internal {
		t.Errorf("a panic in a stream: %v", err)
	}
	if _, err := client.DoGet(t.Context(), &flight.Ticket{Ticket: []byte("nonsense")}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("a bad ticket: %v", err)
	}
	if _, err := client.GetCatalogs(t.Context()); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}
