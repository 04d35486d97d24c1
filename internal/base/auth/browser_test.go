package auth

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

func post(headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://localhost:8081/v1/query", strings.NewReader("{}"))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	return r
}

func TestOnlyOwnHostNamesAreAnswered(t *testing.T) {
	cfg, _ := config.Default().With(map[string]string{"rest.allowed-hosts": "Proxy.example:443", "rest.address": "own.example"})
	for host, want := range map[string]bool{
		"localhost:8081": true, "LOCALHOST.": true, "a.localhost:1": true, "127.0.0.1:8081": true, "[::1]:8081": true, "[::1]": true, "": true,
		"proxy.example": true, "own.example:8081": true,
		"other.example:8081": false, "localhost.other.example": false, "127.0.0.1.other.example:8081": false, "notlocalhost": false,
	} {
		if err := OwnHosts(cfg).Check(&http.Request{Host: host}); (err == nil) != want {
			t.Errorf("%q: %v", host, err)
		}
	}
}

func TestOnlyProgramsAndOwnPagesPass(t *testing.T) {
	const browser = "User-Agent: Mozilla/5.0"
	for _, c := range []struct {
		want    bool
		headers []string
	}{
		{true, nil},
		{true, []string{"Content-Type: application/x-www-form-urlencoded", "User-Agent: curl/8"}},
		{true, []string{"Content-Type: multipart/form-data; boundary=b", browser + " PowerShell/7"}},
		{true, []string{browser, "Content-Type: application/json; charset=utf-8", "Origin: http://localhost:8081"}},
		{true, []string{browser, "Content-Type: application/json", "Origin: https://proxy.example", "Sec-Fetch-Site: same-origin"}},
		{true, []string{browser, "Content-Type: multipart/form-data; boundary=b", "Origin: http://localhost:8081"}},
		{false, []string{"Content-Type: application/json", "Origin: http://localhost:3000"}},
		{false, []string{"Content-Type: application/json", "Origin: null"}},
		{false, []string{"Content-Type: application/json", "Sec-Fetch-Site: same-site"}},
		{false, []string{"Content-Type: application/json", "Sec-Fetch-Site: cross-site", "Origin: http://localhost:8081"}},
		{false, []string{"Content-Type: TEXT/plain;charset=UTF-8"}},
		{false, []string{"Content-Type: text/plain; application/json"}},
		{false, []string{browser}},
		{false, []string{browser, "Content-Type: multipart/form-data; boundary=b"}},
	} {
		r := post(c.headers...)
		if origin, content := CheckOrigin(r), CheckContentType(r); (origin == nil && content == nil) != c.want {
			t.Errorf("%q: %v, %v", c.headers, origin, content)
		}
	}
}
