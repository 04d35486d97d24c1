package syntax

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 'a secret' = 'b', token FROM t WHERE x = 'token'":   "SELECT 'a secret' = 'b', token FROM t WHERE x = 'token'",
		"SELECT /*+ H('s3.Secret-Key'='it''s', 'a' = 'b') */ 1":     "SELECT /*+ H('s3.Secret-Key'='******', 'a' = 'b') */ 1",
		"SELECT 's3://id:key@bucket/k', 'password' = 'cut off here": "SELECT 's3://******@bucket/k', 'password' = '******'",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	for _, text := range []string{
		"SET 's3.secret-key' 'CANARY'", "SET 's3.secret-key' = 'a'CANARY'", "SET s3.secret-key 'CANARY'", "SET 's3.secret-key' == 'CANARY'",
		"CREATE TABLE t WITH ('s3.secret-key' = CANARY)", "CREATE TABLE t WITH ('password' = 1CANARY)", "CREATE TABLE t WITH ('token' 'CANARY')",
		"CREATE TABLE 's3://id:CANARY/and-a-tail-that-is-longer-than-is-quoted@bucket'",
	} {
		if _, err := Parse(text); err != nil && strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%s: %v", text, err)
		}
	}
	if _, err := Parse("CREATE TABLE t WITH ('token' = 'a', 'path' = here)"); err == nil || !strings.Contains(err.Error(), `found "here"`) {
		t.Errorf("the next option is hidden too: %v", err)
	}
}
