package client

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/cluster/transport/tlstest"
)

// serveTLS admits someToken, under a certificate for the host. It offers HTTP/2 too.
func serveTLS(t *testing.T, authority *tlstest.Authority, host string) (address string) {
	certificate, err := tls.LoadX509KeyPair(authority.Issue(host))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(admit(someToken))
	server.TLS, server.EnableHTTP2 = &tls.Config{Certificates: []tls.Certificate{certificate}}, true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// hangUp ends every connection at once.
func hangUp(t *testing.T) (address string) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.Close() }
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestDisagreementAboutTLSIsExplainedAtOnce(t *testing.T) {
	authority := tlstest.New(t)
	good, misnamed := serveTLS(t, authority, "127.0.0.1"), serveTLS(t, authority, "jm.invalid")
	plain := strings.TrimPrefix(scripted(t), plainScheme)
	trusting := authority.Client()
	trusting.NextProtos = []string{"h2", "http/1.1"}
	for _, c := range []struct {
		addresses []string
		secure    *tls.Config
		want      string
	}{
		{[]string{good}, trusting, ""},
		{[]string{misnamed, hangUp(t), good}, trusting, ""},
		{[]string{good}, nil, "speaks only TLS; write https://" + good},
		{[]string{plain}, trusting, "does not speak TLS; check the port, or write http://" + plain},
		{[]string{secureScheme + good}, nil, "unknown authority; set client.tls.ca-file"},
		{[]string{good}, tlstest.New(t).Client(), "unknown authority"},
		{[]string{hangUp(t), misnamed}, trusting, "is for another host"},
	} {
		for _, r := range []request{
			{method: http.MethodGet, path: overviewPath, repeat: repeatAlways},
			{method: http.MethodPatch, path: overviewPath, repeat: repeatAlways},
			{method: http.MethodPost, path: queryPath, contentType: jsonType, body: bytesBody(make([]byte, 200<<10))},
		} {
			err := patientClient(t, Access{Token: someToken, TLS: c.secure}, c.addresses...).call(t.Context(), r, &struct{}{})
			if wantFailure(t, err, c.want); Unsettled(err) {
				t.Errorf("%s %s may have had an effect: %v", r.method, c.addresses, err)
			}
		}
	}
}

func TestTokenFollowsNoRedirectAndMeetsNoProxy(t *testing.T) {
	redirect := http.RedirectHandler(scripted(t)+overviewPath, http.StatusTemporaryRedirect)
	c := patientClient(t, Access{Token: someToken}, scripted(t, exchange{overview, redirect.ServeHTTP}))
	wantFailure(t, c.Get(t.Context(), overviewPath, &struct{}{}), "follows no redirect")
	// No request can show this, since the proxy of the environment is never used for loopback.
	if newTransport(nil).Proxy != nil {
		t.Error("the transport may use a proxy")
	}
}
