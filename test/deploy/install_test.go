//go:build deploy

package deploy

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/udf/bundletest"
	"github.com/flottdb/flott/test/harness"
)

func TestInstallingAgainKeepsSettingsAndSecrets(t *testing.T) {
	t.Parallel()
	m := install(t, "ha")
	etc := m.root + "/etc/flott/"
	if host := must(os.Hostname()); !strings.Contains(read(t, etc+"flott.yaml"), "\njobmanager.rpc.address: "+host+"\n") {
		t.Errorf("flott.yaml does not name %s", host)
	}
	for name, want := range map[string]os.FileMode{".": 0o750, "flott.yaml": 0o640, "tokens": 0o640, "internal.secret": 0o640} {
		if got := must(os.Stat(etc + name)).Mode().Perm(); got != want {
			t.Errorf("%s has the mode %o, want %o", name, got, want)
		}
	}
	secrets := read(t, etc+"tokens") + read(t, etc+"internal.secret")
	if distinct := slices.Compact(slices.Sorted(slices.Values(matches(`([0-9a-f]{64})\n`, secrets)))); len(distinct) != 4 {
		t.Errorf("want three tokens and a secret that all differ, got\n%s", secrets)
	}

	m.write("/etc/flott/flott.yaml", "edited")
	m.write("/opt/flott/bin/client", "old")
	m.install("single")
	if read(t, etc+"flott.yaml") != "edited" || read(t, etc+"tokens")+read(t, etc+"internal.secret") != secrets {
		t.Error("the configuration changed")
	}
	run(t, m.root+"/opt/flott/bin/client", "--version")
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	t.Parallel()
	m := install(t, "single")
	// The units depend on the system's.
	run(t, "mkdir", "-p", m.root+"/usr/lib/systemd")
	run(t, "cp", "-R", "/lib/systemd/system", m.root+"/usr/lib/systemd/")
	for _, unit := range []string{"flott-jobmanager.service", "flott-taskmanager.service"} {
		// An unknown directive is only a warning.
		if output := run(t, "systemd-analyze", "verify", "--root="+m.root, "--man=no", unit); strings.Contains(output, "flott") {
			t.Error(output)
		}
		run(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", filepath.Join(m.root, "etc/systemd/system", unit))
	}
}

func TestComposeAcceptsItsFile(t *testing.T) {
	t.Parallel()
	if output := run(t, "docker-compose", "-f", archive(t, "deploy/docker/compose.yaml"), "--profile", "client", "config", "--quiet"); output != "" {
		t.Error(output)
	}
}

func TestEachDeploymentsSettingsRunACluster(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"single", "compose", "kubernetes"} {
		t.Run(name, func(t *testing.T) {
			m := install(t, "single")
			daemons := map[string][]daemon{
				"single": systemdDaemons(t, m.root+"/etc/flott/flott.yaml"), "compose": composeDaemons(t), "kubernetes": kubernetesDaemons(t),
			}[name]
			address := m.start(daemons[0])
			m.awaitOK("http://" + address + "/healthz")
			m.awaitOK("http://"+m.start(daemons[1])+"/readyz", "http://"+address+"/readyz")
			if status, answer := m.call("http://"+address+"/v1/query", "", harness.QueryBody("SELECT 1")); status != http.StatusUnauthorized {
				t.Errorf("without a token: %d %s", status, answer)
			}

			client := func(caller string, args ...string) string {
				return run(t, slices.Concat([]string{"env", "FLOTT_CLIENT_TOKEN=" + m.token(caller), m.root + "/opt/flott/bin/client"}, args, []string{"-m", address})...)
			}
			if bundle := string(bundletest.Tiny(t, 1)); name == "kubernetes" {
				m.write("/opt/flott/bundles/tiny.bundle", bundle)
			} else {
				client("admin", "bundle", "add", writeTemp(t, "tiny.bundle", bundle))
			}
			client("admin", "sql", "-e", strings.Join(append(m.createNumbers(4), "CREATE FUNCTION successor AS 'plus' USING JAR 'tiny.bundle'"), ";"))
			if got := client("analyst", "sql", "--format", "csv", "-e", "SELECT SUM(successor(CAST(i AS INT))) AS total FROM t"); got != "total\n14\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}
