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
