package jobmanager

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/store"
)

// threeStages is a scan, an aggregate and a merge.
const (
	threeStages = "SELECT i % 3 AS k, SUM(i) FROM n GROUP BY i % 3 ORDER BY k"
	threeSums   = "200 [[0,166833] [1,166167] [2,166500]]"
)

func hasPhase(phases []telemetry.Phase, name string) bool {
	return slices.ContainsFunc(phases, func(p telemetry.Phase) bool { return p.Name == name })
}

func shortCuts(master, slave bool) keys {
	return keys{"short.cut.checkpoint.on.master": fmt.Sprint(master), "short.cut.checkpoint.on.slave": fmt.Sprint(slave)}
}

func TestEachShortCutSkipsItsOwnSide(t *testing.T) {
	// The shared subquery makes a blocking edge, and its rows are too many for the job to end before they are read.
	const sql = "WITH g AS (SELECT i, COUNT(*) AS c FROM n GROUP BY i) SELECT i, c FROM g UNION ALL SELECT c, i FROM g"
	for _, test := range []struct {
		master, slave, noDirectory bool
		written                    string
	}{
		{written: "chk counter manifest"},
		{slave: true, written: "counter"},
		{master: true, written: "spool"},
		{master: true, slave: true},
		{noDirectory: true},
	} {
		t.Run(fmt.Sprint(test.master, test.slave, test.noDirectory), func(t *testing.T) {
			t.Parallel()
			settings := shortCuts(test.master, test.slave)
			if test.noDirectory {
				settings["execution.checkpointing.dir"] = ""
			}
			r := newRig(t, settings)
			r.numbers(300_000)
			r.submit(sql)
			j := r.job()
			r.await("the first rows", j.Ready)
			var written []string
			for _, file := range r.files("checkpoints", jobID+".default") {
				written = append(written, strings.FieldsFunc(file, func(c rune) bool { return c == '-' || c == '/' })[0])
			}
			if got := strings.Join(slices.Compact(written), " "); got != test.written {
				t.Errorf("the directory has %q, want %q", got, test.written)
			}
			if got := r.query(jobID, sql); len(got.Rows) != 600_000 {
				t.Errorf("got %d rows and %v", len(got.Rows), got.Errors)
			}
			coordinator, backend := hasPhase(j.Info().Phases, "checkpoint"), hasPhase(j.TaskManagerPhases()[0].Phases, "state-backend")
			if coordinator == test.master || backend == test.slave {
				t.Errorf("built a coordinator: %v; opened a backend: %v", coordinator, backend)
			}
			r.expectNothingLeft()
		})
	}
}

func TestLossOfATaskManager(t *testing.T) {
	for _, test := range []struct {
		settings    keys
		first, last int
		want, runs  string
	}{
		{shortCuts(false, false), 2, 2, threeSums, "[1 2 1]"},
		{shortCuts(false, false), 3, 5, threeSums, "[1 1 4]"},
		{shortCuts(false, false), 2, 99, "already outlived 3 losses (execution.recovery.attempts)", "[1 4 0]"},
		{shortCuts(false, true), 1, 2, threeSums, "[3 3 3]"},
		{shortCuts(true, false), 1, 1, "503 []TaskManager", "[1 1 1]"},
		{shortCuts(true, true), 1, 1, "503 []TaskManager", "[1 1 1]"},
		{keys{"execution.checkpointing.dir": ""}, 1, 1, "503 []TaskManager", "[1 1 1]"},
		{keys{"cluster.profile": "olap", "execution-plan-store.type": "standalone", "short.cut.checkpoint.on.master": "false"}, 1, 1, threeSums, "[2 2 2]"},
	} {
		t.Run(fmt.Sprint(test.settings, test.first, test.last), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, test.settings)
			r.numbers(1000)
			r.atDeploy(test.first, test.last, errLose)
			r.expect(r.query(jobID, threeStages), test.want)
			if got := r.runs(); got != test.runs {
				t.Errorf("the vertices ran %s times, want %s", got, test.runs)
			}
			r.expectNothingLeft()
		})
	}
}

func TestJobDoesNotStartAgainOnceRowsHaveLeft(t *testing.T) {
	r := newRig(t, shortCuts(false, true))
	r.numbers(1 << 40)
	r.submit("SELECT i FROM n")
	r.await("the first rows", r.job().Ready)
	r.expect(r.call(http.MethodGet, "/v1/jobs/"+jobID+"/result/0", nil), "200 [[")
	r.atDeploy(1, 1, errLose)
	r.expect(r.query("", "SELECT 1"), "200 [[1]]")
	r.expect(r.call(http.MethodGet, "/v1/jobs/"+jobID+"/result/1", nil), "503", "some of its rows have been read")
	r.expectNothingLeft()
}

func TestNextJobManagerDoesNotStartAgainForAReaderWithAToken(t *testing.T) {
	r := newRig(t, shortCuts(false, true))
	r.numbers(1 << 40)
	r.submit("SELECT i FROM n")
	r.await("the first rows", r.job().Ready)
	r.expect(r.call(http.MethodGet, "/v1/jobs/"+jobID+"/result/0", nil), "200 [[")
	r.restart()
	// Once the job has failed, nobody can splice its pages with the earlier ones.
	for _, token := range []string{"1", "0"} {
		r.expect(r.call(http.MethodGet, "/v1/jobs/"+jobID+"/result/"+token, nil), "503", "JobManager was lost", "some of its rows have been read")
	}
	r.expectNothingLeft()
}

func TestFailureOfTheQueryIsNotRetried(t *testing.T) {
	r := newRig(t, nil)
	r.numbers(10)
	for range 2 {
		r.expect(r.query(jobID, "SELECT SUM(1 / i) FROM n"), "400", "division by zero")
		r.expectNothingLeft()
		if r.job().Info().Restarts != 0 {
			t.Error("it was retried")
		}
		r.restart()
	}
}

func TestNextJobManagerResumes(t *testing.T) {
	for _, test := range []struct {
		settings   keys
		held       int
		want, runs string
	}{
		{nil, 3, threeSums, "[0 0 1]"},
		{keys{"job-stores.recoverable-only": "true"}, 2, threeSums, "[0 1 1]"},
		{shortCuts(false, true), 1, threeSums, "[1 1 1]"},
		{keys{"execution.recovery.attempts": "0"}, 2, "the JobManager was lost", "[0 0 0]"},
	} {
		t.Run(fmt.Sprint(test.settings), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, test.settings)
			r.numbers(1000)
			held := r.atDeploy(test.held, test.held, errHold)
			r.submit(threeStages)
			<-held
			r.restart()
			r.expect(r.query(jobID, threeStages), test.want)
			if got := r.runs(); got != test.runs {
				t.Errorf("the vertices ran %s times, want %s", got, test.runs)
			}
			r.expectNothingLeft()
		})
	}
}

func TestPagesAreTheSameFromTheNextJobManager(t *testing.T) {
	const count = 700_000
	r := newRig(t, nil)
	r.numbers(count)
	r.submit("SELECT i * 10000000000 FROM n")
	seen := map[string]bool{}
	for token, restarted := 0, false; ; {
		if token == 2 && !restarted {
			r.restart()
			restarted = true
		}
		page := r.call(http.MethodGet, fmt.Sprintf("/v1/jobs/%s/result/%d", jobID, token), nil)
		for _, row := range page.Rows {
			if seen[string(row)] {
				t.Fatalf("%s came twice", row)
			}
			seen[string(row)] = true
		}
		if page.NextToken == nil {
			if len(seen) != count || !restarted || page.status != http.StatusOK {
				t.Fatalf("%d rows in %d pages, and %v", len(seen), token, page.Errors)
			}
			break
		}
		token = *page.NextToken
	}
	r.expectNothingLeft()
}

// crashing is a result store whose JobManager dies before it can store the outcome of a job.
type crashing struct{ store.JobResultStore }

func (crashing) Put(context.Context, *pb.JobResult) error { return store.ErrFenced }

func TestWriteHappensOnce(t *testing.T) {
	const rows, total = "200 [[1000]]", "200 [[1000,499500]]"
	// Each mishap sends the statement to a first JobManager, and leaves the rig with the next.
	mishaps := map[string]func(r *rig, sql string){
		"a worker is lost": func(r *rig, sql string) {
			r.atDeploy(2, 2, errLose)
			r.expect(r.query(jobID, sql), rows)
		},
		"before the last stage": func(r *rig, sql string) {
			held := r.atDeploy(2, 2, errHold)
			var client sync.WaitGroup
			client.Go(func() { r.expect(r.query(jobID, sql), "503", "the next one will resume the job") })
			<-held
			r.stop()
			client.Wait()
		},
		"before the commit": func(r *rig, sql string) { r.deposeAtCommit(sql) },
		"staged files are removed": func(r *rig, sql string) {
			r.deposeAtCommit(sql)
			r.must(os.RemoveAll(r.path("t", "_flott", jobID)))
		},
		"in the commit": func(r *rig, sql string) {
			r.deposeAtCommit(sql)
			staged := r.files("t", "_flott", jobID)[0]
			r.must(os.Rename(r.path("t", "_flott", jobID, staged), r.path("t", "part-"+jobID+"-"+staged+".parquet")))
			r.must(os.WriteFile(r.path("t", "_flott", "commits"), []byte(`{"version":1,"sequence":1,"pending":{"`+jobID+`":1}}`), 0o600))
		},
		"after the commit": func(r *rig, sql string) {
			r.stop()
			r.start(func(home *Home) { home.Jobs.Results = crashing{home.Jobs.Results} })
			r.expect(r.query(jobID, sql), rows)
		},
	}
	for name, mishap := range mishaps {
		for _, statement := range []string{"INSERT INTO t", "CREATE TABLE t WITH (%s) AS"} {
			t.Run(name+"/"+statement[:6], func(t *testing.T) {
				t.Parallel()
				r := newRig(t, nil)
				r.numbers(1000)
				options := fmt.Sprintf("'connector' = 'filesystem', 'path' = '%s', 'format' = 'parquet'", r.path("t"))
				sql := strings.Replace(statement, "%s", options, 1) + " SELECT i FROM n GROUP BY i"
				if !strings.HasPrefix(sql, "CREATE") {
					r.expect(r.query("", "CREATE TABLE t (i BIGINT) WITH ("+options+")"), "200")
				}
				mishap(r, sql)
				for range 2 {
					r.restart()
					r.expect(r.query(jobID, sql), rows)
					r.expect(r.query("", "SELECT COUNT(*), SUM(i) FROM t"), total)
				}
				r.expectNothingLeft()
				if staged := r.files("t", "_flott", jobID); len(staged) > 0 {
					t.Errorf("staged files are left: %v", staged)
				}
			})
		}
	}
}

// deposeAtCommit ends the JobManager's lease while the last of a write's two stages runs.
func (r *rig) deposeAtCommit(sql string) {
	var deposed atomic.Bool
	r.stop()
	r.start(func(home *Home) {
		home.Leading = func() error { return map[bool]error{true: store.ErrFenced}[deposed.Load()] }
	})
	r.setGate(func(deploy *pb.Deploy) error {
		deposed.Store(deploy.State.Stage.Vertex == 1)
		return nil
	})
	r.expect(r.query(jobID, sql), "503", "the next one will resume the job")
	if files := r.files("t"); slices.ContainsFunc(files, func(f string) bool { return !strings.HasPrefix(f, "_flott") }) {
		r.Fatalf("a deposed leader changed the table: %v", files)
	}
}

func TestJobThatCannotResumeIsSettled(t *testing.T) {
	for _, committed := range []bool{false, true} {
		r := newRig(t, shortCuts(true, true))
		r.expect(r.query("", fmt.Sprintf("CREATE TABLE t (i INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", r.path("t"))), "200")
		r.stop()
		r.start(func(home *Home) { home.Jobs.Results = crashing{home.Jobs.Results} })
		const insert = "INSERT INTO t VALUES (1), (2)"
		want := "the JobManager was lost"
		if committed {
			r.expect(r.query(jobID, insert), "200 [[2]]")
			want = "200 [[null]]"
		} else {
			held := r.atDeploy(1, 1, errHold)
			r.submit(insert)
			<-held
		}
		r.restart()
		r.expect(r.query(jobID, insert), want)
	}
}

func TestSameIDRunsOnce(t *testing.T) {
	for _, settings := range []keys{nil, {"cluster.profile": "olap", "execution-plan-store.type": "standalone", "job-result-store.type": "embedded"}} {
		r := newRig(t, settings)
		r.expect(r.query("", fmt.Sprintf("CREATE TABLE t (i INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", r.path("t"))), "200")
		var clients sync.WaitGroup
		for range 8 {
			clients.Go(func() { r.expect(r.query(strings.ToUpper(jobID), "INSERT INTO t VALUES (1), (2)"), "200 [[2]]") })
		}
		clients.Wait()
		other := strings.Repeat("a", 32)
		r.expect(r.query(other, "SELECT COUNT(*) FROM t"), "200 [[2]]")
		r.expect(r.query(other, "SELECT COUNT(*) FROM t"), "409", "a new id runs it again")
		r.expect(r.query("abc", "SELECT 1"), "400", "expected 32 hexadecimal digits")
		if settings == nil {
			r.restart()
			r.expect(r.query(other, "SELECT COUNT(*) FROM t"), "409", "its rows are no longer kept")
		}
	}
}

func TestCancelledJobIsNotResumed(t *testing.T) {
	r := newRig(t, nil)
	r.numbers(math.MaxInt64)
	running := r.atDeploy(1, 1, nil)
	r.submit(threeStages)
	<-running
	r.job().Cancel()
	r.expectNothingLeft()
	r.restart()
	if info := r.job().Info(); info.State != lifecycle.StateCanceled {
		t.Errorf("%+v", info)
	}
}

func TestOrphansAreRemovedAndUnreadableRecordsKept(t *testing.T) {
	r := newRig(t, nil)
	r.numbers(1000)
	held := r.atDeploy(2, 2, errHold)
	r.submit(threeStages)
	<-held
	r.stop()
	orphan := strings.Repeat("b", 32)
	for _, name := range []string{orphan + ".default", orphan + ".other", "notes.default"} {
		r.must(os.MkdirAll(r.path("checkpoints", name), 0o700))
		r.must(os.WriteFile(r.path("checkpoints", name, "file"), nil, 0o600))
	}
	want := slices.DeleteFunc(r.files("checkpoints"), func(f string) bool { return f == orphan+".default/file" })
	manifest := r.path("checkpoints", want[slices.IndexFunc(want, func(f string) bool { return strings.Contains(f, "manifest") })])
	whole, err := os.ReadFile(manifest)
	r.must(err)
	r.must(os.WriteFile(manifest, whole[:len(whole)-1], 0o600))
	r.restart()
	r.expect(r.query(jobID, threeStages), "500", manifest, "left untouched")
	if got := r.files("checkpoints"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	r.must(os.WriteFile(manifest, whole, 0o600))
	r.restart()
	r.expect(r.query(jobID, threeStages), threeSums)
}

func TestLeaderDeposedInASubmissionLeavesTheNextOnesFiles(t *testing.T) {
	r := newRig(t, nil)
	r.numbers(10)
	r.expect(r.query("", fmt.Sprintf("CREATE TABLE copy (i BIGINT) WITH ('path' = '%s', 'format' = 'csv')", r.path("copy"))), "200")
	for file, sql := range map[string]string{
		r.path("chosen", jobID+".default", "chk-1"):  threeStages,
		r.path("copy", "_flott", jobID, "0-0-00000"): "INSERT INTO copy SELECT i FROM n",
	} {
		// The lease ends just after the check at the start of the submission.
		var checks atomic.Int32
		r.stop()
		r.start(func(home *Home) {
			home.Leading = func() error { return map[bool]error{true: store.ErrFenced}[checks.Add(1) > 1] }
		})
		r.must(os.MkdirAll(filepath.Dir(file), 0o700))
		r.must(os.WriteFile(file, nil, 0o600))
		checks.Store(0)
		settings := keys{"execution.checkpointing.dir": r.path("chosen")}
		r.expect(r.call(http.MethodPost, "/v1/query", map[string]any{"sql": sql, "jobId": jobID, "config": settings}), "503")
		if _, err := os.Stat(file); err != nil {
			t.Errorf("%s: %v", sql, err)
		}
		r.must(os.RemoveAll(filepath.Dir(file)))
	}
}

func TestWhatALostTaskManagerMadeLateIsRemovedWhenItReturns(t *testing.T) {
	r := newRig(t, nil)
	r.numbers(1000)
	r.expect(r.query(jobID, threeStages), threeSums)
	r.expectNothingLeft()
	late := r.path("checkpoints", jobID+".default", "chk-1")
	r.must(os.MkdirAll(late, 0o700))
	// A job that runs meanwhile keeps its stages.
	r.atDeploy(2, 2, errLose)
	r.expect(r.query("", threeStages), threeSums)
	r.await("the directory to be removed", func() bool {
		_, err := os.Stat(late)
		return os.IsNotExist(err)
	})
}

func TestDamagedRowsFailTheJobByName(t *testing.T) {
	damages := map[string]func([]byte) []byte{
		"wrong checksum":       func(b []byte) []byte { b[5] ^= 1; return b },
		"its index has":        func(b []byte) []byte { b[len(b)-17] ^= 1; return b },
		"it does not end":      func(b []byte) []byte { return b[:len(b)-1] },
		"does not match":       func(b []byte) []byte { return b[1:] },
		"it is too short":      func([]byte) []byte { return []byte{} },
		"has format version 2": func(b []byte) []byte { b[len(b)-8] = 2; return b },
		"is missing":           func([]byte) []byte { return nil },
	}
	for want, damage := range damages {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, nil)
			r.numbers(1000)
			held := r.atDeploy(3, 3, errHold)
			r.submit("SELECT i FROM n GROUP BY i ORDER BY i")
			<-held
			r.stop()
			file := r.path("checkpoints", jobID+".default", "chk-2", "edge-1-0")
			content, err := os.ReadFile(file)
			r.must(err)
			if r.must(os.Remove(file)); want != "is missing" {
				r.must(os.WriteFile(file, damage(content), 0o600))
			}
			r.restart()
			r.expect(r.query(jobID, "SELECT i FROM n GROUP BY i ORDER BY i"), "503", file, want)
		})
	}
}
