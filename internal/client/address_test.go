package client

import (
	"crypto/tls"
	"fmt"
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	for _, c := range []struct {
		given     string
		preferTLS bool
		want      string
	}{
		{"a:1, http://b:2/", false, "http:// [a:1 b:2]"},
		{"a:1,HTTPS://b:2,c,[::1]", false, "https:// [a:1 b:2 c:443 [::1]:443]"},
		{"a:1", true, "https:// [a:1]"},
		{"http://a:1", true, "http:// [a:1]"},
		{"https://a:1,http://b:2", false, "mix http:// and https://"},
		{"a", false, `bad JobManager address "a"`},
		{"https://", false, "bad JobManager address"},
		{"https://a/path", false, "bad JobManager address"},
		{"https://me:" + someToken + "@a:1", false, "no user"},
		{"https://a:1?token=" + someToken, false, "no user, password or parameters"},
	} {
		addresses, scheme, err := parseAddresses(strings.Split(c.given, ","), c.preferTLS)
		if got := fmt.Sprintln(scheme, addresses, err); !strings.Contains(got, c.want) || strings.Contains(got, someToken) {
			t.Errorf("%s: got %s, want %s", c.given, got, c.want)
		}
	}
}

func TestExposure(t *testing.T) {
	for _, c := range []struct {
		addresses string
		access    Access
		want      string
	}{
		{"127.0.0.1:1,[::1]:1,localhost:1,0.0.0.0:1", Access{Token: someToken}, ""},
		{"localhost:1,jm.invalid:2", Access{Token: someToken}, "jm.invalid:2"},
		{"jm.invalid:2", Access{}, ""},
		{"https://jm.invalid:2", Access{Token: someToken}, ""},
		{"jm.invalid:2", Access{Token: someToken, TLS: &tls.Config{}}, ""},
	} {
		if got, exposed := patientClient(t, c.access, strings.Split(c.addresses, ",")...).Exposure(); got != c.want || exposed != (c.want != "") {
			t.Errorf("%s: got %q, %t", c.addresses, got, exposed)
		}
	}
}
