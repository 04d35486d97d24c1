package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/transport/tlstest"
	"github.com/flottdb/flott/internal/launch/jobmanager"
	"github.com/flottdb/flott/internal/sql/catalog"
)

const (
	adminToken, dashToken, otherToken = "canary-admin-0123456789", "canary-dash-0123456789", "canary-other-0123456789"

	tokenLines = "ops admin " + adminToken + "\ndash query " + dashToken + "\nother query " + otherToken + "\n"
)

// secured is a cluster with every protection on.
type secured struct {
	*cluster
	authority *tlstest.Authority
	client    *http.Client
}

func newSecured(t *testing.T) *secured {
	s := &secured{cluster: newCluster(t), authority: tlstest.New(t)}
	cert, key := s.authority.Issue("127.0.0.1")
	maps.Copy(s.settings, map[string]string{
		"security.tls.cert-file": cert, "security.tls.key-file": key, "security.tls.ca-file": s.authority.File,
		"security.tokens-file": filepath.Join(t.TempDir(), "tokens"), "security.internal.secret-file": filepath.Join(t.TempDir(), "secret"),
	})
	s.write("security.tokens-file", tokenLines)
	s.write("security.internal.secret-file", strings.Repeat("canary", 6))
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: s.authority.Client(), DisableKeepAlives: true}}
	return s
}

func (s *secured) write(key, content string) {
	if err := os.WriteFile(s.settings[key], []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// send takes a request as "METHOD /path".
func (s *secured) send(m *member, token, line, body string) (reply, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, "https://"+m.address+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := s.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	return reply{answer.StatusCode, string(text), answer.Header.Get("Retry-After") != ""}, err
}

// expect waits out the absence of a leader, and returns the answer's object.
func (s *secured) expect(m *member, token, line, body string, status int, want string) (object map[string]any) {
	s.t.Helper()
	var got reply
	var err error
	eventually(s.t, "a leader", func() bool { got, err = s.send(m, token, line, body); return !got.retry })
	if err != nil || got.status != status || !strings.Contains(got.body, want) || strings.Contains(got.body, "canary") {
		s.t.Fatalf("%s %s: %+v, %v; want %d with %s", line, body, got, err, status, want)
	}
	_ = json.Unmarshal([]byte(got.body), &object) // not every answer is one
	return object
}

func statementBody(sql string) string { return fmt.Sprintf(`{"sql": %q}`, sql) }

func TestEveryRouteNeedsAToken(t *testing.T) {
	s := newSecured(t)
	leader := s.startJobManager()
	leader.logged("leading", 1)
	standby := s.startJobManager()
	routes := jobmanager.New(config.Default(), catalog.New(), zap.NewNop(), prometheus.NewRegistry())
	defer routes.Close()
	lines := []string{"GET /leader", "GET /debug/pprof/", "GET /nowhere", "POST /", "POST /console/../v1/query"}
	_ = chi.Walk(routes.Handler.(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if !strings.HasPrefix(route, "/v") && route != "/" && route != "/console/{file}" && route != "/healthz" && route != "/readyz" {
			lines = append(lines, method+" "+pathParameter.ReplaceAllString(route, "0"))
		}
		return nil
	})
	for _, m := range []*member{leader, standby} {
		for _, line := range lines {
			s.expect(m, "", line, "", http.StatusUnauthorized, "needs a token")
		}
		s.expect(m, adminToken+"x", "GET /v1/overview", "", http.StatusUnauthorized, "not one of this cluster's")
		s.expect(m, "", "GET /healthz", "", http.StatusOK, "ok")
		s.expect(m, "", "GET /", "", http.StatusOK, "<html")
		s.expect(m, "", "GET /console/../v1/jobs", "", http.StatusNotFound, "")
		s.expect(m, dashToken, "GET /v1/caller", "", http.StatusOK, `{"authenticated":true,"name":"dash","role":"query"}`)
	}
	s.expect(leader, dashToken, "GET /metrics", "", http.StatusOK, fmt.Sprintf(`flott_requests_refused_total{reason="token"} %d`, len(lines)+1))
	if got := leader.get("/healthz"); got.status != http.StatusBadRequest {
		t.Errorf("without TLS: %+v", got)
	}
}

func TestQueryRoleReadsAndMindsItsOwnJobs(t *testing.T) {
	s := newSecured(t)
	leader := s.startJobManager()
	leader.logged("leading", 1)
	m := s.startJobManager()
	s.startTaskManager()
	s.startTaskManager()
	const query, refusal = "POST /v1/query", `needs the admin role, and the token of \"dash\" has the query role`
	s.expect(m, dashToken, query, statementBody(s.table("t")), http.StatusForbidden, refusal)
	s.expect(m, adminToken, query, statementBody(s.table("t")), http.StatusOK, "")
	eventually(t, "both TaskManagers", func() bool {
		return s.expect(m, dashToken, "GET /overview", "", http.StatusOK, "")["taskmanagers"] == 2.0
	})
	own := s.expect(m, dashToken, query, `{"sql": "SELECT SUM(v) FROM t", "config": {"parallelism.default": 2}}`, http.StatusOK, `[[42]]`)["jobId"].(string)

	const values = `{"version": 1, "columns": [{"name": "n", "type": {"kind": "INT"}}], "vertices": [{"parallelism": 1, "values": {"types": [{"kind": "INT"}]}}]`
	s.expect(m, dashToken, "POST /v1/jobs", values+"}", http.StatusAccepted, "")
	for line, body := range map[string]string{
		query: statementBody("INSERT INTO t VALUES (1)"), "POST /query": statementBody("DROP TABLE t"),
		"POST /v1/jobs":             values + fmt.Sprintf(`, "config": {"execution.checkpointing.dir": %q}}`, t.TempDir()),
		"GET /v1/jobmanager/config": "", "POST /v1/shared-jars": "x", "PUT /v1/shared-jars/a": "x", "DELETE /v1/shared-jars/a": "", "POST /v1/job-jars": "x",
	} {
		s.expect(m, dashToken, line, body, http.StatusForbidden, refusal)
	}

	// The outcome is in etcd, and keeps its owner under the next leader.
	for range 2 {
		for _, path := range []string{"", "/status", "/profile", "/exceptions", "/result/0", "/stream/0"} {
			s.expect(m, otherToken, "GET /v1/jobs/"+own+path, "", http.StatusForbidden, "another caller's")
		}
		s.expect(m, otherToken, "PATCH /v1/jobs/"+own, "", http.StatusForbidden, "another caller's")
		s.expect(m, otherToken, query, `{"sql": "SELECT 1", "jobId": "`+own+`"}`, http.StatusForbidden, "another caller's")
		s.expect(m, otherToken, "POST /v1/jobs?jobid="+own, values+"}", http.StatusForbidden, "another caller's")
		s.expect(m, otherToken, "GET /v1/jobs", "", http.StatusOK, `{"jobs":[]}`)
		s.expect(m, otherToken, "GET /v1/jobs/overview", "", http.StatusOK, `{"jobs":[]}`)
		for _, token := range []string{dashToken, adminToken} {
			s.expect(m, token, "GET /v1/jobs/"+own+"/status", "", http.StatusOK, "FINISHED")
			s.expect(m, token, "GET /v1/jobs/overview", "", http.StatusOK, own)
		}
		leader.stop()
		m.logged("leading", 1)
	}
	for _, entry := range append(leader.logs.All(), m.logs.All()...) {
		if text := fmt.Sprint(entry.Message, entry.ContextMap()); strings.Contains(text, "canary") {
			t.Error(text)
		}
	}
}

func TestGatewayAndFlightKnowTheCaller(t *testing.T) {
	s := newSecured(t)
	m := s.startJobManager()
	s.startTaskManager()
	session := "/v2/sessions/" + s.expect(m, dashToken, "POST /v2/sessions", "", http.StatusOK, "")["sessionHandle"].(string)
	s.expect(m, otherToken, "GET "+session, "", http.StatusForbidden, "another caller's session")
	s.expect(m, dashToken, "POST "+session+"/configure-session", `{"statement": "CREATE VIEW v AS SELECT 1"}`, http.StatusForbidden, "admin role")
	s.expect(m, dashToken, "POST "+session+"/configure-session", `{"statement": "SET 's3.endpoint' = 'http://127.0.0.1:1'"}`, http.StatusBadRequest, "cluster-level")
	s.expect(m, dashToken, "POST "+session+"/configure-session", `{"statement": "CREATE TEMPORARY VIEW v AS SELECT 1"}`, http.StatusOK, "")

	client, err := flightsql.NewClient(m.logged("listening", 1)["flightSql"].(string), nil, nil, grpc.WithTransportCredentials(credentials.NewTLS(s.authority.Client())))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	bearing := func(token string) context.Context {
		return metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token)
	}
	if _, err := client.Client.AuthenticateBasicToken(t.Context(), "anyone", "wrong"); status.Code(err) != codes.Unauthenticated {
		t.Errorf("a wrong password: %v", err)
	}
	loggedIn, err := client.Client.AuthenticateBasicToken(t.Context(), "anyone", dashToken)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range []struct {
		ctx  context.Context
		sql  string
		want codes.Code
	}{
		{t.Context(), "SELECT 1", codes.Unauthenticated},
		{bearing("anonymous"), "SELECT 1", codes.Unauthenticated},
		{loggedIn, "SELECT 1", codes.OK},
		{loggedIn, "CREATE VIEW v AS SELECT 1", codes.PermissionDenied},
		{bearing(adminToken), "CREATE VIEW v AS SELECT 1", codes.OK},
	} {
		if _, err := client.ExecuteUpdate(c.ctx, c.sql); status.Code(err) != c.want {
			t.Errorf("case %d: %v; want %s", i, err, c.want)
		}
	}
	s.expect(m, dashToken, "GET /v1/jobs/overview", "", http.StatusOK, "SELECT 1")
}

func TestTokensAndCertificatesChangeWithoutARestart(t *testing.T) {
	s := newSecured(t)
	m := s.startJobManager()
	s.expect(m, dashToken, "GET /v1/caller", "", http.StatusOK, "query")
	s.write("security.tokens-file", "ops admin "+adminToken)
	eventually(t, "the token to be revoked", func() bool {
		got, _ := s.send(m, dashToken, "GET /v1/caller", "")
		return got.status == http.StatusUnauthorized
	})
	next := tlstest.New(t)
	cert, key := next.Issue("127.0.0.1")
	for name, from := range map[string]string{"security.tls.cert-file": cert, "security.tls.key-file": key} {
		if err := os.Rename(from, s.settings[name]); err != nil {
			t.Fatal(err)
		}
	}
	s.client.Transport.(*http.Transport).TLSClientConfig = next.Client()
	eventually(t, "the new certificate", func() bool {
		got, _ := s.send(m, adminToken, "GET /v1/caller", "")
		return got.status == http.StatusOK
	})
}
