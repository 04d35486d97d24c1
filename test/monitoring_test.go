package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

func TestManualListsEveryMetric(t *testing.T) {
	manual, err := os.ReadFile("../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	c := harness.Start(t, 1)
	c.Rows(sample.Query)
	find := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, strings.Join(match[1:], " "))
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	for daemon, address := range map[string]string{"JobManager": c.Address, "TaskManager": c.TaskManagerAddress()} {
		_, section, _ := strings.Cut(string(manual), "### "+daemon+" metrics\n")
		section, _, _ = strings.Cut(section, "\n#")
		exported := c.GetAt(address, "/metrics").Body
		if diff := cmp.Diff(find("(?m)^\\| `(flott_\\w+)[^`]*` \\| (\\w+)", section), find(`# TYPE (flott_\w+) (\w+)`, exported)); diff != "" {
			t.Errorf("%s (-manual +exported):\n%s", daemon, diff)
		}
		for _, label := range find(`(?m)^flott_\w+\{(\w+)="([a-zA-Z]+)"`, exported) {
			if name, value, _ := strings.Cut(label, " "); !bytes.Contains(manual, []byte("`"+value+"`")) {
				t.Errorf("the manual lacks %s=%s", name, value)
			}
		}
	}
}

type phases []struct {
	Name      string
	ElapsedMs float64
}

func (list phases) summary() (names, text string, total float64) {
	for _, p := range list {
		names, text, total = names+p.Name+" ", text+fmt.Sprintf(", %s %.3f ms", p.Name, p.ElapsedMs), total+p.ElapsedMs
	}
	return strings.TrimSpace(names), strings.TrimPrefix(text, ", "), total
}

func TestPhasesAddUpAndAreTheSameEverywhere(t *testing.T) {
	c := harness.Start(t, 2)
	var explained struct {
		JobID string
		Rows  [1][1]string
	}
	if got := c.Query("EXPLAIN ANALYZE "+sample.Query, spread); json.Unmarshal([]byte(got.Body), &explained) != nil || got.Status != http.StatusOK {
		t.Fatalf("%+v", got)
	}
	var profile struct {
		ElapsedMs         float64
		Phases            phases
		TaskManagerPhases []struct{ Phases phases }
	}
	c.Get("/v1/jobs/"+explained.JobID+"/profile", &profile)
	printed := harness.Run(t, "client", "profile", "-m", c.Address, explained.JobID).Stdout
	check := func(list phases, want string) float64 {
		names, text, total := list.summary()
		if names != want || !strings.Contains(explained.Rows[0][0], ": "+text+"\n") {
			t.Errorf("the profile has %s, want %s as in\n%s", text, want, explained.Rows[0][0])
		}
		for _, p := range list {
			if !regexp.MustCompile(fmt.Sprintf(`%s +\| +%.3f `, p.Name, p.ElapsedMs)).MatchString(printed) {
				t.Errorf("%v is not in\n%s", p, printed)
			}
		}
		return total
	}
	// Each figure is rounded to a microsecond.
	if total := check(profile.Phases, "receive deserialise plan splits checkpoint store queue schedule deploy run fetch"); math.Abs(total-profile.ElapsedMs) > 0.006 {
		t.Errorf("the phases add up to %v ms of %v", total, profile.ElapsedMs)
	}
	if len(profile.TaskManagerPhases) != 2 {
		t.Fatalf("%+v", profile)
	}
	for _, host := range profile.TaskManagerPhases {
		check(host.Phases, "schedule deserialise state-backend deploy run release")
	}
	for _, p := range profile.Phases {
		if sum := c.Metric(fmt.Sprintf("flott_job_phase_seconds_sum{phase=%q}", p.Name)); math.Abs(sum*1000-p.ElapsedMs) > 0.001 {
			t.Errorf("the histogram has %v s for %v", sum, p)
		}
	}
}

func TestVerboseLogsTheClientsPhases(t *testing.T) {
	c := harness.Start(t, 1)
	want := regexp.MustCompile(`^job \w{32}: ` + strings.ReplaceAll("plan #, serialise #, upload #, submit #, first row #, last row #, total #\n$", "#", `\d+\.\d{3} ms`))
	for _, args := range [][]string{
		{"sql", "-e", sample.Query}, {"sql", "-e", sample.Query, "-D", "client.result.delivery=poll"}, {"run", compile(t, c, sample.Query, "job.graph")},
	} {
		if got := harness.Run(t, "client", append(args, "-m", c.Address, "--verbose", "--format", "csv")...); got.Stdout != sampleCSV() || !want.MatchString(got.Stderr) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}

func TestSlowQueryLogKeepsParametersOut(t *testing.T) {
	c := harness.Start(t, 1, "log.slow-query.threshold=50ms")
	statement := busy + " WHERE a.region <> ? -- " + strings.Repeat("long ", 1000)
	c.Call(http.MethodPost, "/v1/query", fmt.Sprintf(`{"sql": %q, "params": ["secret"], "config": {"execution.timeout": "100ms"}}`, statement))
	var entry struct {
		Msg, Job, State, Duration, SQL string
		Phases                         map[string]string
	}
	harness.Eventually(t, "the log's entry", func() bool {
		lines := slices.Collect(bytes.Lines(c.JobManager.Log()))
		return json.Unmarshal(lines[len(lines)-1], &entry) == nil && entry.Msg == "slow query"
	})
	if entry.Job != c.AwaitJob("FAILED") || entry.Duration == "" || entry.Phases["plan"] == "" || !strings.HasPrefix(entry.SQL, busy) || len(entry.SQL) > 1100 {
		t.Errorf("%+v", entry)
	}
	if strings.Contains(c.Logs(), "secret") {
		t.Error("a parameter was logged")
	}
}

func TestProfilerIsBehindAKey(t *testing.T) {
	for want, defines := range map[int][]string{http.StatusNotFound: nil, http.StatusOK: {"debug.pprof.enabled=true"}} {
		c := harness.Start(t, 1, defines...)
		for _, address := range []string{c.Address, c.TaskManagerAddress()} {
			if got := c.GetAt(address, "/debug/pprof/goroutine?debug=1"); got.Status != want {
				t.Errorf("with %v: %d", defines, got.Status)
			}
		}
	}
}

func TestOLAPProfileChangesOnlyDefaults(t *testing.T) {
	const pause, file = "retry.sleep.interval.in.mills", "client.job.graph.local.file.enabled"
	settings := func(defines ...string) map[string]string {
		var entries []struct{ Key, Value string }
		harness.Start(t, 0, append(defines, "cluster.data-dir="+t.TempDir())...).Get("/v1/jobmanager/config", &entries)
		values := map[string]string{}
		for _, entry := range entries {
			values[entry.Key] = entry.Value
		}
		delete(values, "cluster.data-dir")
		return values
	}
	want := settings()
	maps.Copy(want, map[string]string{
		"cluster.profile": "olap", pause: "10", file: "false", "execution-plan-store.type": "standalone", "job-result-store.type": "embedded",
		"short.cut.checkpoint.on.master": "true", "short.cut.checkpoint.on.slave": "true",
	})
	if diff := cmp.Diff(want, settings("cluster.profile=olap")); diff != "" {
		t.Error(diff)
	}
	if got := settings(pause+"=100", "cluster.profile=olap", file+"=true"); got[pause] != "100" || got[file] != "true" {
		t.Errorf("explicit keys became %s and %s", got[pause], got[file])
	}
}
