package daemon

import (
	"net"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/config"
)

func TestOnlyAFlightPortThatWasChosenMustBeFree(t *testing.T) {
	first, err := listenFlight(config.Default(), zap.NewNop(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	taken := first.Addr().(*net.TCPAddr).Port
	second, err := listenFlight(config.Default(), zap.NewNop(), taken)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	chosen, _ := config.Default().With(map[string]string{"flight-sql.port": "0"})
	if _, err := listenFlight(chosen, zap.NewNop(), taken); err == nil || !strings.Contains(err.Error(), "flight-sql.port") {
		t.Errorf("got %v", err)
	}
}

func TestFlightSQLFollowsTheTerm(t *testing.T) {
	c := newCluster(t)
	leader := c.startJobManager()
	leader.logged("leading", 1)
	standby := c.startJobManager()
	address := standby.logged("listening", 1)["flightSql"].(string)
	client, err := flightsql.NewClient(address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	eventually(t, "the standby to name the leader", func() bool {
		_, err := client.ExecuteUpdate(t.Context(), "CREATE DATABASE shop")
		return status.Code(err) == codes.Unavailable && strings.Contains(err.Error(), leader.address)
	})
	leader.stop()
	standby.logged("leading", 1)
	if _, err := client.ExecuteUpdate(t.Context(), "CREATE DATABASE shop"); err != nil {
		t.Error(err)
	}
}

func TestFlightSQLCanBeOff(t *testing.T) {
	c := newCluster(t)
	c.settings["flight-sql.enabled"] = "false"
	m := c.startJobManager()
	m.logged("leading", 1)
	if address, overview := m.logged("listening", 1)["flightSql"], m.get("/v1/overview").body; address != nil || !strings.Contains(overview, `"flight-sql-port":0`) {
		t.Errorf("listens at %v, and tells %s", address, overview)
	}
}
