package rest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/frontend/session"
)

func TestPanicIsAnErrorBodyOrABrokenConnection(t *testing.T) {
	s := &server{Backend: Backend{Runner: session.Runner{Log: zap.NewNop()}}, idleTimeout: time.Minute}
	server := httptest.NewServer(s.respond(func(w *response, r *http.Request) error {
		w.body = append(w.body, "some rows"...)
		if r.URL.Path == "/late" {
			_ = w.flush()
		}
		panic("oops")
	}))
	defer server.Close()
	get := func(path string) (int, string, error) {
		answer, err := server.Client().Get(server.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		return answer.StatusCode, string(body), err
	}
	if status, body, _ := get("/early"); status != http.StatusInternalServerError || !strings.HasPrefix(body, `{"errors":["internal error: oops`) {
		t.Errorf("got %d %s", status, body)
	}
	if _, body, err := get("/late"); err == nil {
		t.Errorf("%q looks complete", body)
	}
}

func TestNegotiate(t *testing.T) {
	for accept, want := range map[string]resultformat.Format{
		"":                                     resultformat.JSON,
		"text/html, */*;q=0.8":                 resultformat.JSON,
		"TEXT/CSV; charset=utf-8":              resultformat.CSV,
		"text/csv;q=0":                         resultformat.JSON,
		"text/csv;q=0.5, application/x-ndjson": resultformat.NDJSON,
		"application/vnd.apache.arrow.stream,*/*": resultformat.Arrow,
	} {
		if got := negotiate(accept); got != want {
			t.Errorf("%q: got %s", accept, got.MediaType())
		}
	}
}
