package daemon

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// exchange writes text as it is, and returns the status line and the body of the answer.
func exchange(t *testing.T, conn net.Conn, text string) string {
	t.Helper()
	_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.WriteString(conn, text); err != nil {
		t.Fatal(err)
	}
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	return answer.Status + " " + string(body)
}

func TestForeignPageIsRefusedByLeaderAndStandby(t *testing.T) {
	c := newCluster(t)
	c.settings["rest.allowed-hosts"] = "proxy.example"
	leader := c.startJobManager()
	epoch := leader.logged("leading", 1)["epoch"]
	standby := c.startJobManager()
	standby.follows(leader, epoch)
	for _, m := range []*member{leader, standby} {
		for headers, want := range map[string]string{
			"Host: localhost\r\nContent-Type: application/x-www-form-urlencoded": "200",
			"Host: proxy.example\r\nOrigin: https://proxy.example":               "200",
			"Host: rebound.example\r\nOrigin: http://rebound.example":            `403 Forbidden {"errors":["this cluster does not answer to the host name`,
			"Host: localhost\r\nOrigin: http://localhost:3000":                   `403 Forbidden {"errors":["a page of another origin`,
			"Host: localhost\r\nContent-Type: text/plain":                        "415",
		} {
			got := exchange(t, dial(t, m.address), "POST /v1/query HTTP/1.1\r\n"+headers+"\r\nContent-Length: 22\r\n\r\n"+`{"sql": "SHOW TABLES"}`)
			if !strings.HasPrefix(got, want) {
				t.Errorf("%q: %s", headers, got)
			}
		}
	}
}

func TestConnectionBeyondTheLimitIsToldSo(t *testing.T) {
	c := newCluster(t)
	c.settings["rest.server.max-connections"] = "2"
	m := c.startJobManager()
	m.logged("leading", 1)
	const overview, want = "GET /overview HTTP/1.1\r\nHost: localhost\r\n\r\n", "2 connections open (rest.server.max-connections)"
	first, second := dial(t, m.address), dial(t, m.address)
	if got := m.get("/overview"); !got.retry || !strings.Contains(got.body, want) {
		t.Errorf("%+v", got)
	}
	if got := m.get("/healthz"); got.status != http.StatusOK {
		t.Errorf("%+v", got)
	}
	if got := exchange(t, second, overview); !strings.HasPrefix(got, "200") {
		t.Error(got)
	}
	_ = first.Close()
	eventually(t, "a place", func() bool { return m.get("/overview").status == http.StatusOK })

	flightAddress := m.logged("listening", 1)["flightSql"].(string)
	held := []net.Conn{dial(t, flightAddress), dial(t, flightAddress)}
	client, err := flightsql.NewClient(flightAddress, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if _, err := client.GetCatalogs(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Error(err)
	}
	for _, conn := range held {
		_ = conn.Close()
	}
}

func TestSlowHeadersAreToldSo(t *testing.T) {
	s := newSecured(t)
	s.settings["rest.server.header-timeout"] = "500ms"
	m := s.startJobManager()
	security := s.authority.Client()
	security.ServerName = "127.0.0.1"
	for _, text := range []string{"GET /healthz HTTP/1.1\r\nHost: localhost\r\n", "GET /hea"} {
		if got := exchange(t, tls.Client(dial(t, m.address), security), text); !strings.HasPrefix(got, "408") || !strings.Contains(got, "within 500ms (rest.server.header-timeout)") {
			t.Errorf("%q: %s", text, got)
		}
	}
	// The end of a request interrupts a read too, which must not count against one that is already in the buffer.
	conn := tls.Client(dial(t, m.address), security)
	const probe = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
	_, _ = io.WriteString(conn, probe+"\r\n"+probe+"Connection: close\r\n\r\n")
	if got, err := io.ReadAll(conn); err != nil || strings.Count(string(got), "200 OK") != 2 {
		t.Errorf("%s, %v", got, err)
	}
}
