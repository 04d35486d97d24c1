package daemon

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/cluster/ha"
)

// relay is a standby in front of a leader that the test plays.
type relay struct {
	leader, standby *httptest.Server
	depose          func()
}

func startRelay(t *testing.T, idleTimeout time.Duration, leader http.HandlerFunc) relay {
	tenure, end := context.WithCancelCause(context.Background())
	r := relay{leader: httptest.NewServer(leader), depose: func() { end(ha.ErrReplaced) }}
	u := newUpstream(tenure, ha.Leader{Addresses: ha.Addresses{REST: r.leader.Listener.Addr().String()}}, nil, idleTimeout, zap.NewNop())
	c := &candidate{self: ha.Addresses{REST: "standby:1"}}
	c.upstream.Store(u)
	r.standby = httptest.NewServer(http.HandlerFunc(c.route))
	t.Cleanup(func() {
		r.depose()
		r.standby.Close()
		u.close()
		r.leader.Close()
	})
	return r
}

func (r relay) post(t *testing.T, body io.Reader) *http.Response {
	t.Helper()
	answer, err := r.standby.Client().Post(r.standby.URL+"/v1/a%2Fb?x=1;y", "text/plain", body)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func say(w http.ResponseWriter, line string) {
	_, _ = io.WriteString(w, line+"\n")
	_ = http.NewResponseController(w).Flush()
}

func TestForwardingStreamsBothWays(t *testing.T) {
	r := startRelay(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		say(w, r.RequestURI)
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			say(w, strings.ToUpper(lines.Text()))
		}
	})
	rest, upload := io.Pipe()
	answer := r.post(t, io.MultiReader(strings.NewReader("one\n"), rest))
	defer answer.Body.Close()
	lines := bufio.NewScanner(answer.Body)
	expect := func(want string) {
		if lines.Scan(); lines.Text() != want || lines.Err() != nil {
			t.Fatalf("got %q, %v; want %q", lines.Text(), lines.Err(), want)
		}
	}
	expect("/v1/a%2Fb?x=1;y")
	expect("ONE")
	_, _ = io.WriteString(upload, "two\n")
	expect("TWO")
	upload.Close()
	expect("")
}

func TestAnswerThatIsCutShortNeverLooksComplete(t *testing.T) {
	for name, cut := range map[string]func(relay){
		"the leader dies":             func(r relay) { r.leader.CloseClientConnections() },
		"a frozen leader is replaced": func(r relay) { r.depose() },
	} {
		r := startRelay(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			say(w, "row")
			<-r.Context().Done()
		})
		answer := r.post(t, nil)
		cut(r)
		if body, err := io.ReadAll(answer.Body); err == nil {
			t.Errorf("%s: %q ended cleanly", name, body)
		}
		answer.Body.Close()
	}
}

func TestSlowClientGetsAllThatALeaderSaidBeforeItLeft(t *testing.T) {
	const size = 32 << 20 // more than the sockets hold
	r := startRelay(t, time.Minute, func(w http.ResponseWriter, _ *http.Request) { say(w, strings.Repeat("x", size-1)) })
	answer := r.post(t, nil)
	defer answer.Body.Close()
	if _, err := io.ReadFull(answer.Body, make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	r.depose()
	time.Sleep(3 * lastWordsWait)
	if rest, err := io.Copy(io.Discard, answer.Body); rest != size-1 || err != nil {
		t.Errorf("got %d more bytes: %v", rest, err)
	}
}

func TestClientThatLeavesOrStallsIsPassedOn(t *testing.T) {
	for _, leaves := range []bool{true, false} {
		cancelled := make(chan struct{})
		r := startRelay(t, map[bool]time.Duration{true: time.Hour, false: 200 * time.Millisecond}[leaves], func(w http.ResponseWriter, r *http.Request) {
			for say(w, "row"); !leaves && r.Context().Err() == nil; {
				say(w, strings.Repeat("x", 1<<16))
			}
			<-r.Context().Done()
			close(cancelled)
		})
		answer := r.post(t, nil)
		if leaves {
			answer.Body.Close()
		}
		<-cancelled
		answer.Body.Close()
	}
}

func TestOnlyARequestWithoutEffectInvitesARetry(t *testing.T) {
	var r relay
	r = startRelay(t, time.Minute, func(_ http.ResponseWriter, request *http.Request) {
		r.depose()
		<-request.Context().Done()
	})
	if got := call(t, http.MethodPost, r.standby.URL, ""); got.status != http.StatusBadGateway || got.retry || !strings.Contains(got.body, "term has ended") {
		t.Errorf("a frozen leader: %+v", got)
	}
	r = startRelay(t, time.Minute, func(http.ResponseWriter, *http.Request) { t.Error("a request made a second hop") })
	if got := call(t, http.MethodPost, r.standby.URL, "", forwardedHeader); got.status != http.StatusServiceUnavailable || !got.retry {
		t.Errorf("a forwarded request: %+v", got)
	}
	r.leader.Close()
	for _, size := range []int{10, 10, 100 << 10} {
		if got := call(t, http.MethodPost, r.standby.URL, strings.Repeat("x", size)); got.status != http.StatusServiceUnavailable || !got.retry {
			t.Errorf("a dead leader: %+v", got)
		}
	}
}
