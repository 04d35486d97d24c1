package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	insert = "INSERT INTO t VALUES (1)"
	head   = `{"columns":[{"name":"n"}],"rows":[`
)

var (
	unanswered = refuse(http.StatusBadGateway, "the leader did not answer")
	leaderLost = refuse(http.StatusServiceUnavailable, "the JobManager was lost while the job ran")
)

// exchange is a request that a scripted JobManager expects, and what it does about it.
type exchange struct {
	request string
	answer  http.HandlerFunc
}

// scripted serves the exchanges in order and returns its address. A request is spelled "METHOD path", and then the
// id in its body. Ids are replaced by A, B and so on, in the order in which they first appear.
func scripted(t *testing.T, script ...exchange) string {
	var mu sync.Mutex
	var got, want, names []string
	for _, e := range script {
		want = append(want, e.request)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ JobID string }
		text, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(text, &body)
		mu.Lock()
		if id := body.JobID + r.URL.Query().Get("jobid"); id != "" && !strings.Contains(strings.Join(names, " "), id) {
			names = append(names, id, string(rune('A'+len(names)/2)))
		}
		turn := len(got)
		got = append(got, strings.NewReplacer(names...).Replace(strings.TrimSpace(r.Method+" "+r.URL.RequestURI()+" "+body.JobID)))
		mu.Unlock()
		if turn >= len(script) {
			refuse(http.StatusTeapot, "the script has ended")(w, r)
			return
		}
		// The transport would repeat a GET that fails on a used connection by itself.
		w.Header().Set("Connection", "close")
		script[turn].answer(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("requests (-want +got):\n%s", diff)
		}
	})
	return server.URL
}

func say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func result(rows string) http.HandlerFunc { return say(head + rows + `],"stats":{}}`) }

func state(name string) http.HandlerFunc { return say(`{"status":"` + name + `"}`) }

func refuse(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"errors":[%q]}`, message)
	}
}

func noLeader(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "1")
	refuse(http.StatusServiceUnavailable, "no leader")(w, r)
}

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func dropAfter(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, text)
		w.(http.Flusher).Flush()
		drop(w, r)
	}
}

// frozenAddress accepts connections, as the kernel does for a stopped process, and never answers.
func frozenAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func clientOf(t *testing.T, failoverTimeout string, addresses ...string) *Client {
	c, err := New(addresses)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	if failoverTimeout != "" {
		cfg, err := config.Default().With(map[string]string{config.FailoverTimeout.Name(): failoverTimeout})
		if err != nil {
			t.Fatal(err)
		}
		c.Configure(cfg)
	}
	return c
}

func wantOutcome(t *testing.T, got []string, err error, rows, failure string) {
	t.Helper()
	if strings.Join(got, " ") != rows || (err == nil) != (failure == "") || !strings.Contains(fmt.Sprint(err), failure) {
		t.Errorf("got %v and %v, want [%s] and %q", got, err, rows, failure)
	}
}

func TestStatementIsPickedUp(t *testing.T) {
	const post, status, postAnew = "POST /v1/query A", "GET /v1/jobs/A/status", "POST /v1/query B"
	unknown := refuse(http.StatusNotFound, "no job")
	left := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Flott-Error-Code", "client-left")
		refuse(http.StatusConflict, "any words")(w, r)
	}
	var endless []exchange
	for range maxAttempts {
		endless = append(endless, exchange{post, drop}, exchange{status, unknown})
	}
	for name, c := range map[string]struct {
		sql           string
		script        []exchange
		rows, failure string
	}{
		"a write waits for the election": {insert, []exchange{{post, noLeader}, {post, noLeader}, {post, result("[1]")}}, "1", ""},
		"a write that the leader knows":  {insert, []exchange{{post, drop}, {status, noLeader}, {status, state("RUNNING")}, {post, result("[1]")}}, "1", ""},
		"a write that it does not know":  {insert, []exchange{{post, drop}, {status, unknown}}, "", "may or may not have had its effect"},
		"DDL behind a broken forward":    {"DROP TABLE t", []exchange{{post, refuse(http.StatusBadGateway, "lost")}, {status, unknown}}, "", "was not sent again"},
		"a query that it does not know":  {"SELECT 1", []exchange{{post, drop}, {status, unknown}, {post, result("[1]")}}, "1", ""},
		"a job's own 503 is final":       {"SELECT 1", []exchange{{post, refuse(http.StatusServiceUnavailable, "no slot")}, {status, state("FAILED")}}, "", "no slot"},
		"a write that the drop cancelled": {insert, []exchange{
			{post, drop}, {status, state("CANCELED")}, {post, left}, {status, state("CANCELED")}, {postAnew, result("[1]")},
		}, "1", ""},
		"a write that a broken forward cancelled": {insert, []exchange{
			{post, unanswered}, {status, state("CANCELED")}, {post, left}, {status, state("CANCELED")}, {postAnew, result("[1]")},
		}, "1", ""},
		"a write that failed behind a broken forward": {insert, []exchange{
			{post, unanswered}, {status, state("FAILED")}, {post, leaderLost}, {status, state("FAILED")},
		}, "", "was lost while"},
		"a write that may still commit": {insert, []exchange{
			{post, drop}, {status, state("RUNNING")}, {post, left}, {status, state("RUNNING")},
		}, "", "any words"},
		"a query that somebody cancelled": {"SELECT 1", []exchange{
			{post, drop}, {status, state("CANCELED")}, {post, refuse(http.StatusConflict, "the job was cancelled before its client left")}, {status, state("CANCELED")},
		}, "", "was cancelled"},
		"rows go on where they broke off": {"SELECT 1", []exchange{
			{post, dropAfter(head + "[1],[2],[3")}, {status, state("RUNNING")},
			{post, dropAfter(head + "[1],")}, {status, state("RUNNING")},
			{post, say(head + `[1],[2],[3]],"errors":["stepped down"]}`)}, {status, state("RESTARTING")},
			{post, result("[1],[2],[3],[4]")},
		}, "1 2 3 4", ""},
		"rows in another order": {"SELECT 1", []exchange{
			{post, dropAfter(head + "[1],[2],[3")}, {status, unknown}, {post, result("[1],[3],[2]")},
		}, "1 2", "did not begin with the same 2 rows"},
		"fewer rows": {"SELECT 1", []exchange{
			{post, dropAfter(head + "[1],[2],[3")}, {status, unknown}, {post, result("[1]")},
		}, "1 2", "did not begin with the same 2 rows"},
		"attempts are bounded":         {"SELECT 1", endless, "", "after 5 attempts"},
		"the caller's mistake is told": {insert, []exchange{{post, refuse(http.StatusBadRequest, "no table")}}, "", "no table"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readAll(clientOf(t, "", scripted(t, c.script...)).Query(t.Context(), c.sql, nil))
			wantOutcome(t, got, err, c.rows, c.failure)
		})
	}
}

func TestGraphIsSubmittedOnce(t *testing.T) {
	const post, status = "POST /v1/jobs?jobid=A", "GET /v1/jobs/A/status"
	unknown := refuse(http.StatusNotFound, "no job")
	for name, c := range map[string]struct {
		submission Submission
		script     []exchange
		failure    string
	}{
		"the leader has it": {Submission{}, []exchange{{post, drop}, {status, state("RUNNING")}}, ""},
		"an unknown write":  {Submission{}, []exchange{{post, dropAfter("{")}, {status, unknown}}, "was not sent again"},
		"an unknown query":  {Submission{ReadOnly: true}, []exchange{{post, drop}, {status, unknown}, {post, say(`{"jobid":"j"}`)}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := clientOf(t, "", scripted(t, c.script...)).Submit(t.Context(), c.submission, config.Default())
			wantOutcome(t, nil, err, "", c.failure)
		})
	}
}

func TestPagesOutliveALeaderThatStepsDown(t *testing.T) {
	c := clientOf(t, "", scripted(t,
		exchange{"GET /v1/jobs/j/stream/0", say(head + `[1]],"nextToken":1}` + "\n" + `{"errors":["stepped down"]}`)},
		exchange{"GET /v1/jobs/j/status", noLeader},
		exchange{"GET /v1/jobs/j/status", state("RESTARTING")},
		exchange{"GET /v1/jobs/j/stream/1", say(head + `[2],[3]],"nextToken":2}` + "\n" + `{"errors":["division by zero"]}`)},
		exchange{"GET /v1/jobs/j/status", state("FAILED")},
	))
	got, err := readAll(c.Result(t.Context(), "j", config.Default()))
	wantOutcome(t, got, err, "1 2", "division by zero")
}

func TestPagesEndWithTheJobsOwnError(t *testing.T) {
	const page, status = "GET /v1/jobs/j/stream/0", "GET /v1/jobs/j/status"
	c := clientOf(t, "", scripted(t, exchange{page, unanswered}, exchange{status, state("FAILED")}, exchange{page, leaderLost}, exchange{status, state("FAILED")}))
	got, err := readAll(c.Result(t.Context(), "j", config.Default()))
	wantOutcome(t, got, err, "", "was lost while")
}

func TestWriteIsNotSpentOnAFrozenJobManager(t *testing.T) {
	t.Parallel()
	live := scripted(t, exchange{"GET /v1/overview", say("{}")}, exchange{"GET /v1/overview", say("{}")}, exchange{"POST /v1/query A", result("[1]")})
	got, err := readAll(clientOf(t, "", frozenAddress(t), live).Query(t.Context(), insert, nil))
	wantOutcome(t, got, err, "1", "")
}

func TestWaitingIsBounded(t *testing.T) {
	t.Parallel()
	standby := httptest.NewServer(http.HandlerFunc(noLeader))
	defer standby.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	for _, c := range []struct {
		client  *Client
		failure string
	}{
		{clientOf(t, "", gone.URL), "no JobManager answers at"},
		{clientOf(t, "100ms", gone.URL, standby.URL), "no JobManager took the request within 100ms"},
		{clientOf(t, "100ms", frozenAddress(t), gone.URL), "it has stopped answering"},
	} {
		got, err := readAll(c.client.Query(t.Context(), insert, nil))
		wantOutcome(t, got, err, "", c.failure)
	}
}
