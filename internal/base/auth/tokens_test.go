package auth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
)

const canary = "canary-0123456789abcdef"

func open(t *testing.T, content string) (*Tokens, error) {
	path := filepath.Join(t.TempDir(), "tokens")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, _ := config.Default().With(map[string]string{config.TokensFile.Name(): path})
	return OpenTokens(cfg, zap.NewNop())
}

func TestTokensNameTheirCallers(t *testing.T) {
	tokens, err := open(t, "# two for one caller\ndash query "+canary+"1\ndash\tquery "+canary+"2\r\nops admin "+canary+"3")
	if err != nil {
		t.Fatal(err)
	}
	for header, want := range map[string]Caller{
		"Bearer " + canary + "1": {"dash", RoleQuery}, "bearer  " + canary + "2": {"dash", RoleQuery}, "Bearer " + canary + "3": {"ops", RoleAdmin},
		"": {}, "Bearer": {}, "Bearer " + canary: {}, "Basic " + canary + "3": {}, canary + "3": {},
	} {
		if got, err := tokens.Identify(Bearer(header)); got != want || (err == nil) != (want.Name != "") {
			t.Errorf("%q: got %+v, %v", header, got, err)
		}
	}
}

func TestBadFileIsExplainedWithoutItsTokens(t *testing.T) {
	for content, want := range map[string]string{
		"# none\n":                   "has no token",
		canary:                       "line 1: expected NAME ROLE TOKEN",
		"\xff admin " + canary:       "line 1: expected NAME ROLE TOKEN, in UTF-8",
		"\nops " + canary + " admin": "line 2: the second field must be the role",
		"ops admin é" + canary:       "not printable ASCII",
		"ops admin canary":           "line 1: the token has fewer than 16",
		"a admin " + canary + "\nb query " + canary: "line 2: an earlier line has the same token",
	} {
		if _, err := open(t, content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("%q: %v; want %s", content, err, want)
		}
	}
}
