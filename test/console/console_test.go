//go:build browser

// Package console starts an open cluster and a secured one, and runs the browser tests beside it. .ci/test-console installs what they need.
package console

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestInChromium(t *testing.T) {
	c := harness.Start(t, 2, "taskmanager.memory.managed.size=256mb")
	bundle := filepath.Join(c.Dir, "example.bundle")
	if got := harness.Run(t, "client", "bundle", "build", "../../examples/udf", "-o", bundle); got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	secured := harness.StartSecured(t, 1)
	tests := exec.CommandContext(t.Context(), "npm", "test", "--silent")
	tests.Env = append(os.Environ(), "CONSOLE_URL=http://"+c.Address, "CONSOLE_DIR="+c.Dir, "CONSOLE_BUNDLE="+bundle, "CONSOLE_QUERY="+sample.Query,
		"CONSOLE_SECURED_URL="+secured.URL, "NODE_EXTRA_CA_CERTS="+secured.Authority.File, "CONSOLE_TOKENS_FILE="+secured.TokensFile,
		"CONSOLE_ADMIN_TOKEN="+harness.AdminToken, "CONSOLE_QUERY_TOKEN="+harness.QueryToken)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	if err := tests.Run(); err != nil {
		t.Fatal(err)
	}
}
