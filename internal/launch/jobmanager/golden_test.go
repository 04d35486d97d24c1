package jobmanager

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
)

var add = flag.Bool("add", false, "store the interrupted jobs that testdata lacks")

const goldenRows = `(VALUES
	(1, 'a', 1.50, 0.5e0, DATE '2024-02-29', TRUE, CAST(12345678901234567890.5 AS DECIMAL(30,1))),
	(2, 'a longer string than sixteen bytes', -2.25, -0e0, DATE '1969-12-31', FALSE, 7),
	(3, 'é', 1.50, 2e0, DATE '2000-01-01', TRUE, -3), (1, NULL, NULL, NULL, NULL, NULL, NULL), (2, '', 0, 1e10, DATE '2024-02-29', TRUE, 0),
	(4, 'b', 3, 3e0, DATE '2001-01-01', FALSE, 1), (5, 'c', 4, 4e0, DATE '2002-01-01', FALSE, 2), (1, 'd', 5, 5e0, DATE '2003-01-01', TRUE, 3))`

// The jobs in testdata were interrupted after their first stage by the release that stored them. They must never be rewritten.
// One side of a join was dealt to its tasks by that release's hash, and the aggregates have its states.
// The cast gives a fresh run the scale that the stored graph has.
func TestJobsOfEarlierReleasesResume(t *testing.T) {
	jobs := map[string]string{
		"v1-aggregates": `SELECT i, COUNT(*), COUNT(s), SUM(i), SUM(n), SUM(f), SUM(w), AVG(i), CAST(AVG(n) AS DECIMAL(38,6)), AVG(f), MIN(s), MAX(w), MIN(d), MAX(f), BOOL_AND(b), BOOL_OR(b),
			ROUND(VAR_SAMP(f), 3), ROUND(STDDEV_POP(n), 3), ROUND(CORR(f, n), 3), ROUND(COVAR_POP(f, n), 3), ANY_VALUE(i), APPROX_COUNT_DISTINCT(i)
			FROM %[1]s AS t (i, s, n, f, d, b, w) GROUP BY i ORDER BY i`,
		"v1-join": `SELECT x.i, y.s, y.a FROM %[1]s AS x (i, s, n, f, d, b, w)
			FULL JOIN (SELECT *, ARRAY[i, NULL] AS a FROM %[1]s AS t (i, s, n, f, d, b, w) WHERE i < 9) AS y
			ON x.i = y.i AND x.s = y.s AND x.n = y.n AND x.f = y.f AND x.d = y.d AND x.b = y.b AND x.w = y.w ORDER BY 1, 2`,
	}
	for name, sql := range jobs {
		t.Run(name, func(t *testing.T) {
			sql, golden := fmt.Sprintf(sql, goldenRows), filepath.Join("testdata", name)
			if _, err := os.Stat(golden); err != nil && *add {
				interrupt(t, sql, golden)
			}
			r := newRig(t, nil)
			want := r.query("", sql)
			r.expect(want, "200 [[")
			r.stop()
			r.must(os.CopyFS(r.dir, os.DirFS(golden)))
			r.start(func(home *Home) { r.moveTo(home, r.path("checkpoints")) })
			r.expect(r.query(jobID, sql), want.String())
			if runs := r.runs(); !strings.HasPrefix(runs, "[0 1") {
				t.Errorf("the vertices ran %s times", runs)
			}
		})
	}
}

func (r *rig) moveTo(home *Home, checkpoints string) {
	plan, err := home.Jobs.Plans.Get(r.Context(), jobID)
	r.must(err)
	plan = proto.CloneOf(plan)
	g := &pb.JobGraph{}
	r.must(proto.Unmarshal(plan.Graph, g))
	plan.Directory, plan.Config["execution.checkpointing.dir"] = filepath.Join(checkpoints, jobID+".default"), checkpoints
	g.Config = plan.Config
	plan.Graph, err = proto.Marshal(g)
	r.must(err)
	r.must(home.Jobs.Plans.Put(r.Context(), plan))
}

func interrupt(t *testing.T, sql, golden string) {
	r := newRig(t, nil)
	held := r.atDeploy(2, 2, errHold)
	r.submit(sql)
	<-held
	r.stop()
	home, err := LocalHome(t.Context(), r.cfg)
	r.must(err)
	r.moveTo(&home, "/checkpoints")
	r.must(home.Catalog.Close())
	r.must(os.Remove(r.path("data", "catalog.lock")))
	r.must(os.CopyFS(golden, os.DirFS(r.dir)))
}
