package jobmanager

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/store"
)

var forgetful = keys{"execution.checkpointing.dir": "", "execution-plan-store.type": "standalone", "job-result-store.type": "embedded"}

func (r *rig) csvTable() {
	r.Helper()
	r.expect(r.query("", fmt.Sprintf("CREATE TABLE t (i INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", r.path("t"))), "200")
}

// interruptCommit leaves table t as a JobManager does that stops after it has moved a file of jobID into place.
func (r *rig) interruptCommit() (placed string) {
	placed = r.path("t", "part-"+jobID+"-0.csv")
	r.must(os.MkdirAll(r.path("t", "_flott"), 0o700))
	r.must(os.WriteFile(placed, []byte("1\n2\n"), 0o600))
	r.must(os.WriteFile(r.path("t", "_flott", "commits"), []byte(`{"version":1,"sequence":1,"pending":{"`+jobID+`":1}}`), 0o600))
	return placed
}

func TestTableRemembersAnIDThatTheStoresForgot(t *testing.T) {
	r := newRig(t, forgetful)
	r.csvTable()
	r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "200 [[2]]")
	r.restart()
	r.expect(r.query(jobID, "INSERT INTO t VALUES (3), (4), (5)"), "409", idTaken)
	r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "200 [[null]]")
	r.expect(r.query("", "SELECT SUM(i) FROM t"), "200 [[3]]")
}

func TestRetryAfterAnInterruptedCommitWritesOnce(t *testing.T) {
	r := newRig(t, forgetful)
	r.csvTable()
	r.interruptCommit()
	r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "200 [[2]]")
	r.expect(r.query("", "SELECT COUNT(*) FROM t"), "200 [[2]]")
}

func TestCommitOfALostWriteIsUndone(t *testing.T) {
	r := newRig(t, shortCuts(true, true))
	r.csvTable()
	r.stop()
	r.start(func(home *Home) { home.Jobs.Results = crashing{home.Jobs.Results} })
	held := r.atDeploy(1, 1, errHold)
	r.submit("INSERT INTO t VALUES (1), (2)")
	<-held
	r.stop()
	placed := r.interruptCommit()
	r.restart()
	r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "the JobManager was lost")
	if _, err := os.Stat(placed); err == nil {
		t.Error("a frozen JobManager could still complete the commit")
	}
}

func TestWriteThatMayHaveCommittedCannotBeStopped(t *testing.T) {
	for _, cut := range []bool{false, true} {
		r := newRig(t, shortCuts(cut, cut))
		r.csvTable()
		r.stop()
		r.start(func(home *Home) { home.Jobs.Results = crashing{home.Jobs.Results} })
		r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "200 [[2]]")
		r.restart()
		if r.job().Cancel() {
			t.Error("it was cancelled")
		}
		r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "200")
	}
}

// doubtful is a plan store that is lost just after it has taken a plan.
type doubtful struct{ store.ExecutionPlanStore }

func (s doubtful) Put(ctx context.Context, plan *pb.ExecutionPlan) error {
	if err := s.ExecutionPlanStore.Put(ctx, plan); err != nil {
		return err
	}
	return store.ErrFenced
}

func (doubtful) Remove(context.Context, string) error { return store.ErrFenced }

func TestRefusalSaysThatThePlanMayBeStored(t *testing.T) {
	r := newRig(t, nil)
	r.csvTable()
	r.stop()
	r.start(func(home *Home) { home.Jobs.Plans = doubtful{home.Jobs.Plans} })
	r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "503", "the next JobManager would then run it")
	r.restart()
	r.expect(r.query(jobID, "INSERT INTO t VALUES (1), (2)"), "200 [[2]]")
}

func TestCheckpointDirectoryThatIsAFile(t *testing.T) {
	r := newRig(t, nil)
	r.numbers(1000)
	held := r.atDeploy(2, 2, errHold)
	r.submit(threeStages)
	<-held
	r.stop()
	r.must(os.Rename(r.path("checkpoints"), r.path("away")))
	r.must(os.WriteFile(r.path("checkpoints"), nil, 0o600))
	r.restart()
	for _, id := range []string{jobID, strings.Repeat("a", 32), ""} {
		r.expect(r.query(id, threeStages), "500", r.path("checkpoints"))
	}
	r.must(os.Remove(r.path("checkpoints")))
	r.must(os.Rename(r.path("away"), r.path("checkpoints")))
	r.restart()
	r.expect(r.query(jobID, threeStages), threeSums)
}

func TestEveryRouteAnswersForARecalledJob(t *testing.T) {
	for sql, page := range map[string]string{"SELECT 1": "409", "INSERT INTO t VALUES (1)": "200 [[1]]", "SELECT SUM(1 / i) FROM n": "400"} {
		r := newRig(t, nil)
		r.csvTable()
		r.numbers(10)
		r.query(jobID, sql)
		r.restart()
		for _, route := range []string{"", "/status", "/exceptions", "/execution-result", "/checkpoints", "/profile"} {
			r.expect(r.call(http.MethodGet, "/v1/jobs/"+jobID+route, nil), "200")
		}
		r.expect(r.call(http.MethodGet, "/v1/jobs/overview", nil), "200")
		r.expect(r.call(http.MethodPatch, "/v1/jobs/"+jobID, nil), "409")
		for _, route := range []string{"/result/0", "/stream/0"} {
			r.expect(r.call(http.MethodGet, "/v1/jobs/"+jobID+route, nil), page)
		}
	}
}

// A stage's blocks are larger than a batch, and its edges are files.
func TestStagesGiveThePipelinedAnswer(t *testing.T) {
	r := newRig(t, keys{"taskmanager.memory.managed.size": "128mb", "execution.batch-size": "100"})
	r.numbers(20_000)
	r.expect(r.query("", "CREATE TABLE endless (i BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000000')"), "200")
	for _, sql := range []string{
		"SELECT COUNT(*) FROM (SELECT i FROM endless LIMIT 5000)",
		"SELECT COUNT(*) FROM (SELECT i FROM endless UNION ALL SELECT i FROM n LIMIT 30000)",
		"SELECT COUNT(*), SUM(b.i) FROM n a LEFT JOIN (SELECT i FROM n WHERE i < 9000) b ON a.i = b.i * 2",
		"SELECT COUNT(*), SUM(a.i) FROM n a FULL JOIN (SELECT i FROM n WHERE i < 0) b ON a.i = b.i",
		"SELECT COUNT(*) FROM n a, (SELECT i FROM n WHERE i < 7) b",
		"SELECT COUNT(*) FROM n WHERE i NOT IN (SELECT i * 3 FROM n)",
		"WITH g AS (SELECT i % 7000 AS k, SUM(i) AS s FROM n GROUP BY i % 7000) SELECT SUM(a.s * b.k) FROM g a JOIN g b ON a.k = b.k + 1",
		"SELECT i, ARRAY[CAST(i AS STRING), NULL], MAP['k', i] FROM n ORDER BY i % 10, i LIMIT 5000 OFFSET 9000",
		"SELECT SUM(r * i) FROM (SELECT i, RANK() OVER (PARTITION BY i % 5 ORDER BY i) AS r FROM n)",
	} {
		pipelined := r.call(http.MethodPost, "/v1/query", map[string]any{"sql": sql, "config": shortCuts(true, true)})
		r.expect(pipelined, "200 [[")
		if staged := r.query("", sql); !slices.EqualFunc(staged.Rows, pipelined.Rows, slices.Equal) {
			t.Errorf("%s: got %.300v, want %.300v", sql, staged, pipelined)
		}
	}
	r.expectNothingLeft()
}
