package deploy

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

func writeTemp(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryConfigurationLoadsAndFitsItsDeployment(t *testing.T) {
	deployments := map[string][]daemon{"compose": composeDaemons(t), "kubernetes": kubernetesDaemons(t)}
	for _, file := range must(os.ReadDir(shipped + "config")) {
		deployments[file.Name()] = systemdDaemons(t, shipped+"config/"+file.Name())
	}
	for name, daemons := range deployments {
		for _, d := range daemons {
			t.Run(name+"/"+d.program, func(t *testing.T) { checkDaemon(t, d) })
		}
	}
	if _, err := config.Load(config.Sources{Environ: composeServices(t)["client"].environ()}); err != nil {
		t.Errorf("Compose's client: %v", err)
	}
}

// Kubernetes otherwise takes a pod out of its Services as soon as it is told to stop.
func TestDrainingJobManagerStaysInItsServices(t *testing.T) {
	type object struct {
		Kind     string
		Metadata struct{ Name string }
		Spec     struct {
			NotReady bool `yaml:"publishNotReadyAddresses"`
		}
	}
	var kept []string
	for _, o := range decode[object](t, shipped+"kubernetes/jobmanager.yaml") {
		if o.Kind == "Service" && o.Spec.NotReady {
			kept = append(kept, o.Metadata.Name)
		}
	}
	if !slices.Equal(kept, []string{"flott", "flott-rpc"}) {
		t.Errorf("it stays only in %q", kept)
	}
}

func checkDaemon(t *testing.T, d daemon) {
	cfg, err := config.Load(config.Sources{File: writeTemp(t, "flott.yaml", d.file), Environ: d.environ})
	if err != nil {
		t.Fatal(err)
	}
	if profile := config.Profile.Get(cfg); profile != config.ProfileOLAP {
		t.Errorf("the profile is %s", profile)
	}
	// After the grace period, the term, REST and Flight SQL each get two seconds to end.
	if grace := config.ShutdownGracePeriod.Get(cfg); d.killedIn < grace+10*time.Second {
		t.Errorf("it is killed after %s, and drains for %s", d.killedIn, grace)
	}
	if config.AllowUnauthenticated.Get(cfg) || config.InternalSecretFile.Get(cfg) == "" || len(config.AllowedPaths.Get(cfg)) == 0 {
		t.Error("it is not secured")
	}
	written := slices.Concat([]string{config.TmpDir(cfg)}, config.AllowedPaths.Get(cfg))
	ports := []int{config.TaskManagerDataPort.Get(cfg), config.TaskManagerMetricsPort.Get(cfg)}
	if d.program == "jobmanager" {
		if config.TokensFile.Get(cfg) == "" {
			t.Error("it has no tokens")
		}
		if !net.ParseIP(config.RestBindAddress.Get(cfg)).IsLoopback() && config.TLSCertFile.Get(cfg) == "" && !config.TLSByProxy.Get(cfg) {
			t.Error("it would not start, since nothing encrypts its tokens")
		}
		written = append(written, config.DataDir.Get(cfg))
		if dir := config.HAStorageDir.Get(cfg); dir != "" {
			written = append(written, dir)
		}
		ports = []int{config.RestPort.Get(cfg), config.FlightSQLPort.Get(cfg), config.JobManagerRPCPort.Get(cfg)}
	}
	for _, dir := range written {
		if !slices.ContainsFunc(d.writable, func(parent string) bool { return strings.HasPrefix(dir+"/", parent+"/") }) {
			t.Errorf("it writes to %q, and may only write to %q", dir, d.writable)
		}
	}
	for _, port := range d.ports {
		if !slices.Contains(ports, must(strconv.Atoi(port))) {
			t.Errorf("it is expected on port %s, and listens on %d", port, ports)
		}
	}
}
