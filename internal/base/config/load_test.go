package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeYAML(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "flott.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLaterSourcesWin(t *testing.T) {
	c, err := Load(Sources{
		Base: mustWith(t, Default(), map[string]string{"cluster.profile": "olap", "rest.port": "9"}),
		File: writeYAML(t, `
rest:
  port: 1
heartbeat:
taskmanager.numberOfTaskSlots: 1
taskmanager:
  memory.managed.size: 1kb
execution.batch-size: 1
io.tmp.dirs: [/a, /b]
`),
		Environ: []string{"HOME=/", "FLOTT_TASKMANAGER_NUMBEROFTASKSLOTS=2", "FLOTT_EXECUTION_BATCH_SIZE=2"},
		Defines: []string{"execution.batch-size=4", "execution.batch-size=3", "cluster.data-dir=a=b"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if RestPort.Get(c) != 1 || TaskSlots.Get(c) != 2 || BatchSize.Get(c) != 3 || ManagedMemory.Get(c) != 1024 ||
		DataDir.Get(c) != "a=b" || RetrySleepMillis.Get(c) != 10 || !slices.Equal(TmpDirs.Get(c), []string{"/a", "/b"}) {
		t.Errorf("wrong values: %+v", c.Entries())
	}
}

func TestLoadErrorsNameTheSource(t *testing.T) {
	for want, sources := range map[string]Sources{
		`flott.yaml: unknown configuration key "rest.prot"; did you mean "rest.port"?`: {File: writeYAML(t, "rest: {prot: 1}")},
		`FLOTT_REST_PROT: unknown configuration key; did you mean "FLOTT_REST_PORT"?`:  {Environ: []string{"FLOTT_REST_PROT=1"}},

		"flott.yaml: yaml: ": {File: writeYAML(t, "a: [")},
		"missing.yaml":       {File: filepath.Join(t.TempDir(), "missing.yaml")},
		`FLOTT_REST_PORT: configuration key "rest.port"`:   {Environ: []string{"FLOTT_REST_PORT=x"}},
		"-D rest.port: expected key=value":                 {Defines: []string{"rest.port"}},
		`-D: configuration key "rest.port": bad value "x"`: {Defines: []string{"rest.port=x"}},
	} {
		if _, err := Load(sources); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}
