package test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/test/harness"
)

const otherUser = 65534

// asOtherUser returns an address that leads to the given one, through a process of another user for each connection.
func asOtherUser(t *testing.T, address string) string {
	bash, err := exec.LookPath("bash")
	if err != nil || os.Geteuid() != 0 {
		t.Skip("needs bash, and root to act as another user")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	host, port, _ := net.SplitHostPort(address)
	relay := func(conn net.Conn) {
		defer conn.Close()
		command := exec.CommandContext(t.Context(), bash, "-c", `exec 3<>"/dev/tcp/$0/$1" 4<&0; cat <&4 >&3 & exec cat <&3`, host, port)
		command.Dir, command.Stdout = "/", conn
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: otherUser, Gid: otherUser}}
		if input, err := command.StdinPipe(); err == nil {
			go func() { _, _ = io.Copy(input, conn) }()
			_ = command.Run()
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go relay(conn)
		}
	}()
	return listener.Addr().String()
}

func wantForbidden(t *testing.T, what string, got harness.Answer, words ...string) {
	t.Helper()
	for _, word := range words {
		if got.Status != http.StatusForbidden || !strings.Contains(got.Errors(), word) {
			t.Errorf("%s: got %+v, want 403 with %q", what, got, word)
		}
	}
}

func TestOtherUsersAreRefusedOnEveryPort(t *testing.T) {
	rpcPort := strconv.Itoa(freePort(t))
	c := harness.Start(t, 1, "jobmanager.rpc.port="+rpcPort)
	other := c.At(asOtherUser(t, c.Address))
	for _, route := range []string{"POST /v1/query", "GET /v1/jobs/overview", "POST /v2/sessions", "POST /v1/jobs", "GET /jobmanager/config"} {
		method, path, _ := strings.Cut(route, " ")
		wantForbidden(t, route, other.Call(method, path, ""), "not uid "+strconv.Itoa(otherUser), "security.tokens-file", "fs.allowed-paths")
	}
	if refused := c.Metric(`flott_requests_refused_total{reason="user"}`); refused != 5 {
		t.Errorf("counted %v refusals", refused)
	}
	for _, daemon := range []*harness.Cluster{other, c.At(asOtherUser(t, c.TaskManagerAddress()))} {
		for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
			if got := daemon.Call(http.MethodGet, path, ""); got.Status != http.StatusOK {
				t.Errorf("%s: %+v", path, got)
			}
		}
	}

	var list struct{ TaskManagers []struct{ DataPort int } }
	c.Get("/v1/taskmanagers", &list)
	for _, port := range []struct{ address, method, key string }{
		{c.JobManager.FlightSQL, "/arrow.flight.protocol.FlightService/GetFlightInfo", "security.tokens-file"},
		{"127.0.0.1:" + rpcPort, pb.JobManagerService_Link_FullMethodName, "security.internal.secret-file"},
		{fmt.Sprint("127.0.0.1:", list.TaskManagers[0].DataPort), pb.ExchangeService_Link_FullMethodName, "security.internal.secret-file"},
	} {
		conn, err := grpc.NewClient(asOtherUser(t, port.address), grpc.WithTransportCredentials(insecure.NewCredentials()))
		if err != nil {
			t.Fatal(err)
		}
		err = conn.Invoke(t.Context(), port.method, &emptypb.Empty{}, &emptypb.Empty{})
		if _ = conn.Close(); status.Code(err) != codes.PermissionDenied || !strings.Contains(err.Error(), port.key) {
			t.Errorf("%s: %v", port.method, err)
		}
	}
}

func TestAllowedPathsLetOtherUsersIn(t *testing.T) {
	c := harness.Start(t, 1, "fs.allowed-paths="+os.TempDir())
	if got := c.At(asOtherUser(t, c.Address)).Query("SELECT 1"); got.Status != http.StatusOK {
		t.Errorf("got %+v", got)
	}
}

func TestStandbyDoesNotLaunderAnotherUsersRequest(t *testing.T) {
	defines := []string{"high-availability.storageDir=" + t.TempDir()}
	for key, value := range etcdtest.Start(t).Settings() {
		defines = append(defines, key+"="+value)
	}
	c := harness.Start(t, 1, defines...)
	startStandby := func() string {
		standby, err := c.StartStandby(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, "the standby to know the leader", func() bool { return c.GetAt(standby.Address, "/readyz").Status == http.StatusOK })
		return standby.Address
	}
	private := startStandby()
	if got := c.At(private).Query("SELECT 1"); got.Status != http.StatusOK {
		t.Errorf("the daemons' own user: %+v", got)
	}
	wantForbidden(t, "a standby like the leader", c.At(asOtherUser(t, private)).Query("SELECT 1"), "not uid")

	t.Setenv("FLOTT_FS_ALLOWED_PATHS", t.TempDir())
	wantForbidden(t, "a standby that serves others", c.At(asOtherUser(t, startStandby())).Query("SELECT 1"), "give every JobManager the same")
}
