package client

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	someToken  = "0123456789-first"
	otherToken = "0123456789-second"
	overview   = "GET " + overviewPath
)

// patientClient would wait for longer than any test runs, if it waited for a leader.
func patientClient(t *testing.T, access Access, addresses ...string) *Client {
	t.Helper()
	c, err := NewWith(addresses, access)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	cfg, err := config.Default().With(map[string]string{config.FailoverTimeout.Name(): "1h"})
	if err != nil {
		t.Fatal(err)
	}
	c.Configure(cfg)
	return c
}

func fileOf(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// admit answers only the bearer of a token.
func admit(token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+token {
			say("{}")(w, r)
		} else {
			refuse(http.StatusUnauthorized, "not with "+r.Header.Get("Authorization"))(w, r)
		}
	}
}

// wantFailure also checks that the error gives no token away. An empty text wants no error.
func wantFailure(t *testing.T, err error, text string) {
	t.Helper()
	if got := fmt.Sprint(err); (err == nil) != (text == "") || !strings.Contains(got, text) || strings.Contains(got, "0123456789-") {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestTokenIsSentAndItsRefusalExplained(t *testing.T) {
	wrong := fileOf(t, otherToken)
	for access, want := range map[Access]string{
		{Token: someToken}: "",
		{TokenFile: fileOf(t, "\ufeff"+someToken+"\r\n")}: "",
		{}:                  "needs a token; set client.token-file",
		{Token: otherToken}: "does not accept the token;",
		{TokenFile: wrong}:  "does not accept the token in " + wrong,
	} {
		c := patientClient(t, access, scripted(t, exchange{overview, admit(someToken)}))
		wantFailure(t, c.Get(t.Context(), overviewPath, &struct{}{}), want)
	}
}

func TestTokenFileIsReadAgainAfterARefusal(t *testing.T) {
	path, turn := fileOf(t, someToken), exchange{overview, admit(otherToken)}
	c := patientClient(t, Access{TokenFile: path}, scripted(t, turn, turn, turn))
	if err := os.WriteFile(path, []byte(otherToken), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		wantFailure(t, c.Get(t.Context(), overviewPath, &struct{}{}), "")
	}
}

func TestBadAccessIsRefusedBeforeConnecting(t *testing.T) {
	for want, settings := range map[string]map[string]string{
		"set only one":                {"client.token": someToken, "client.token-file": fileOf(t, someToken)},
		"has a space":                 {"client.token": "Bearer " + someToken},
		"not even its name or role":   {"client.token-file": fileOf(t, "ada admin "+someToken)},
		"must hold one token":         {"client.token-file": fileOf(t, "\n")},
		"client.token-file: cannot":   {"client.token-file": someToken},
		"client.tls.ca-file: open no": {"client.tls.ca-file": "no.pem"},
		"holds no PEM certificate":    {"client.tls.ca-file": fileOf(t, someToken)},
	} {
		cfg, err := config.Default().With(settings)
		if err != nil {
			t.Fatal(err)
		}
		access, err := AccessOf(cfg)
		if err == nil {
			_, err = NewWith([]string{"jm.invalid:1"}, access)
		}
		wantFailure(t, err, want)
	}
}

func TestSetOfATokenIsNotSent(t *testing.T) {
	c := patientClient(t, Access{}, scripted(t, exchange{"POST /v1/query A", result("[1]")}))
	for _, sql := range []string{"SET 'client.token' = '%s'", "/* */ set client.token = %s", "SET 'client.token-file' '%s"} {
		_, err := c.Query(t.Context(), fmt.Sprintf(sql, someToken), nil)
		wantFailure(t, err, "set it when the client starts")
	}
	rows, err := c.Query(t.Context(), "SELECT client.token FROM client", nil)
	if wantFailure(t, err, ""); err == nil {
		_ = rows.Close()
	}
}

func TestRefusedReaderLeavesItsJobUnsettled(t *testing.T) {
	address := scripted(t, exchange{"GET /v1/jobs/j/stream/0", admit(otherToken)})
	if _, err := patientClient(t, Access{Token: someToken}, address).Result(t.Context(), "j", config.Default()); !Unsettled(err) {
		t.Errorf("got %v", err)
	}
}
