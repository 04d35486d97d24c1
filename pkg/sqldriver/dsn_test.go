package sqldriver

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/pkg/client"
)

func TestDSN(t *testing.T) {
	got, err := parseDSN("flott://a:1,[::1]:2/my%20shop?table.local-time-zone=+08:00&k=%26")
	want := client.Options{Addresses: []string{"a:1", "[::1]:2"}, Database: "my shop", Settings: map[string]string{"table.local-time-zone": "+08:00", "k": "&"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for dsn, want := range map[string]string{
		"a:1": "expected flott://", "flott://": "HOST:PORT", "flott://a": "HOST:PORT", "flott://u:secret@a:1": "no user",
		"flott://a:1/b/c": "one database", "flott://a:1?k=1&k=2": "twice", "flott://a:1?tls=true": `"tls"`, "flott://a:1/%zz": "escape",
	} {
		if _, err := open(dsn); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", dsn, err, want)
		}
	}
}

func TestDSNKeepsItsTokenToItself(t *testing.T) {
	got, err := parseDSN("flotts://a:1,b:2?client.token=se+cr/et%26==&client.tls.ca-file=/ca.pem")
	want := client.Options{Addresses: []string{"https://a:1", "b:2"}, Settings: map[string]string{"client.token": "se+cr/et&==", "client.tls.ca-file": "/ca.pem"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, dsn := range []string{
		"flot://a:1?client.token=qq", "flotts://qq@a:1", "flott://a:1&client.token=qq", "flott://a:1/db&token=qq", "flott://a?client.token=qq",
		"flott://a:1?client.token:qq", "flott://a:1?token=qq", "flott://a:1?client.token=%qq", "flott://a:1?client.token=a&qq",
		"flott://a:1?client.token=qq%20qq", "flott://a:1?client.token=qq;a", "flott://a:1?client.token=qq&client.token=qq",
		"flott://a:1?execution.timeout=1s?client.token=qq", "flott://a:1?client.token-file=qq",
	} {
		if _, err := open(dsn); err == nil || strings.Contains(err.Error(), "qq") {
			t.Errorf("%s: got %v", dsn, err)
		}
	}
}
