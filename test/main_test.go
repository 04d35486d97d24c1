// Package test checks the built programs from outside, as their users see them.
package test

import (
	"os"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

const (
	spread = "parallelism.default=4"
	// busy runs for minutes and yields one row.
	busy = "SELECT MAX(a.id * b.id % 1000003 + c.id) FROM sales a, sales b, products c"
	// flood yields more rows than anybody reads.
	flood = "SELECT a.id, b.region FROM sales a, sales b"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestProgramsCheckTheirArguments(t *testing.T) {
	harness.DependOnSources(t)
	for _, program := range []string{"jobmanager", "taskmanager", "client"} {
		if got := harness.Run(t, program, "--version"); got.Status != 0 || !strings.HasPrefix(got.Stdout, program+" version ") {
			t.Errorf("%s --version: %+v", program, got)
		}
		args := []string{"-D", "rest.prot=1"}
		if program == "client" {
			args = append(args, "sql")
		}
		if got := harness.Run(t, program, args...); got.Status != 2 || !strings.Contains(got.Stderr, `did you mean "rest.port"`) {
			t.Errorf("%s with an unknown key: %+v", program, got)
		}
	}
}

func TestDemoShowsTheSampleAndStops(t *testing.T) {
	got := harness.Run(t, "demo", "--free-ports")
	top := sampleAnswer()[0]
	if got.Status != 0 || !strings.Contains(got.Stdout, top.category) || !strings.Contains(got.Stdout, " "+top.revenue()+" |") {
		t.Errorf("%+v", got)
	}
}
