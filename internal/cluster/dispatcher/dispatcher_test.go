package dispatcher

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

func sequence(n int64) (list []int64) {
	for i := range n {
		list = append(list, i)
	}
	return list
}

func TestOneTaskJobAnswersInOnePiece(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		j := c.submit(numbers(3, 1))
		defer j.Close()
		b, err := j.Next(c.Context())
		if err != nil || !slices.Equal(b.Cols[0].Ints, sequence(3)) {
			c.Fatal(b, err)
		}
		if b, err := j.Next(c.Context()); b != nil || err != nil {
			c.Fatal(b, err)
		}
		info := j.Info()
		var phases []string
		for _, p := range info.Phases {
			phases = append(phases, p.Name)
		}
		if step := info.Vertices[0].Steps[0]; info.State != lifecycle.StateFinished || info.TaskManagers != 1 || step.Name != "values" || step.Rows != 3 ||
			strings.Join(phases, " ") != "splits checkpoint store queue schedule deploy run fetch" || j.Cancel() {
			c.Errorf("%+v", info)
		}
	})
}

func TestShuffleSortAndMerge(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		keys := []*pb.SortKey{{}}
		g := via(power(300, 1, 3), &pb.Edge{Distribution: pb.Edge_HASH, HashColumns: []uint32{0}}, 4)
		then(g, &pb.Operator{Op: &pb.Operator_Sort{Sort: &pb.Sort{Keys: keys}}})
		j := c.submit(via(g, &pb.Edge{Distribution: pb.Edge_MERGE, MergeKeys: keys}, 1))
		rows, err := c.read(j)
		if err != nil || len(rows) != 90000 || !slices.IsSorted(rows) || !slices.Equal(slices.Compact(rows), sequence(300)) {
			c.Fatalf("%d rows, error %v", len(rows), err)
		}
		info := j.Info()
		if info.TaskManagers != len(c.workers) || info.Vertices[2].Steps[1].Rows != 90000 || len(info.Sorters) == 0 ||
			!slices.Equal(info.Vertices[2].Inputs, []InputInfo{{Vertex: 1, Distribution: "HASH"}}) ||
			(info.ExchangedBytes > 0) != (len(c.workers) > 1) {
			c.Errorf("%+v", info)
		}
	})
}

func scanOf(path string, tasks int) *pb.JobGraph {
	g := numbers(0, tasks)
	g.Vertices[0].Source = &pb.Vertex_Scan{Scan: &pb.Scan{Table: &pb.Table{Name: "t", Path: path, Format: "csv", Columns: g.Columns}, Columns: []uint32{0}}}
	return g
}

func TestEachSplitIsReadOnce(t *testing.T) {
	dir := t.TempDir()
	for i := range 40 {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), fmt.Appendln(nil, i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	eachCluster(t, nil, func(c *cluster) {
		for _, tasks := range []int{1, 2, 5, 50} {
			rows := c.rows(scanOf(dir, tasks))
			if slices.Sort(rows); !slices.Equal(rows, sequence(40)) {
				c.Errorf("%d tasks read %v", tasks, rows)
			}
		}
		_, err := c.Submit(c.Context(), auth.Admin, Submission{Graph: scanOf(filepath.Join(dir, "absent.csv"), 1)})
		c.expectError(err, lifecycle.KindCaller, "absent.csv")
		if state := c.Jobs(auth.Admin)[0].State; state != lifecycle.StateFailed {
			c.Errorf("the job is %s", state)
		}
	})
}

func TestLimitEndsAnEndlessJob(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		shuffled := via(endless(4), &pb.Edge{Distribution: pb.Edge_HASH, HashColumns: []uint32{0}}, 3)
		if rows := c.rows(limit(gather(shuffled), 1)); len(rows) != 1 {
			c.Errorf("got %v", rows)
		}
		if rows := c.rows(limit(gather(via(silent(4), &pb.Edge{Distribution: pb.Edge_FORWARD}, 4)), 0)); len(rows) != 0 {
			c.Errorf("got %v", rows)
		}
	})
}

func TestRootCauseReachesTheReader(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		for range 10 {
			quotient := jobgraph.Call("/", bigint, literal(1), jobgraph.Call("-", bigint, jobgraph.Column(0, bigint), literal(499)))
			g := via(numbers(500, 4), &pb.Edge{Distribution: pb.Edge_HASH, HashColumns: []uint32{0}}, 4)
			then(g, &pb.Operator{Op: &pb.Operator_Project{Project: &pb.Project{Exprs: []*pb.Expr{quotient}}}})
			c.expectEnd(c.submit(gather(g)), lifecycle.StateFailed, lifecycle.KindCaller, "by zero")
		}
	})
}

func TestPanicFailsItsJobAlone(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		bystander := c.submit(silent(1))
		defer bystander.Close()
		invalid := numbers(10, 2)
		invalid.Vertices[0].GetValues().Rows[7].Values = nil
		c.expectEnd(c.submit(gather(invalid)), lifecycle.StateFailed, lifecycle.KindInternal, "internal error")
		if state := bystander.Info().State; state != lifecycle.StateRunning {
			c.Errorf("another job is %s", state)
		}
	})
}

func TestCancelTimeoutAndLeavingClient(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		j := c.submit(gather(silent(4)))
		c.await("the job to compute", func() bool { return c.workerGauge("cpu_tokens_used") > 0 })
		if !j.Cancel() {
			c.Error("the job had ended")
		}
		c.expectEnd(j, lifecycle.StateCanceled, lifecycle.KindCanceled, "cancelled")

		j = c.submit(endless(2))
		j.Close()
		c.expectEnd(j, lifecycle.StateCanceled, lifecycle.KindCanceled, "client left")
		if recalled := j.dispatcher.recall(j.outcome(time.Now())); recalled.life.Err() != ErrClientLeft {
			c.Errorf("its stored outcome gives %v", recalled.life.Err())
		}

		g := silent(2)
		g.Config = settings{"execution.timeout": "20ms"}
		c.expectEnd(c.submit(g), lifecycle.StateFailed, lifecycle.KindTimeout, "execution.timeout")
	})
}

func TestQueue(t *testing.T) {
	c := newCluster(t, settings{"taskmanager.numberOfTaskSlots": "1", "jobmanager.queue.capacity": "2"})
	c.addWorker(c.Connect)
	running, cancelled, waiting := c.submit(silent(1)), c.submit(silent(1)), c.submit(numbers(2, 1))
	_, err := c.Submit(t.Context(), auth.Admin, Submission{Graph: numbers(1, 1)})
	c.expectError(err, lifecycle.KindQueueFull, "jobmanager.queue.capacity")
	cancelled.Cancel()
	if o := c.Overview(); o.Queued != 1 || o.Canceled != 1 || waiting.Info().State != lifecycle.StateCreated {
		t.Errorf("%+v", o)
	}
	running.Close()
	if rows, err := c.read(waiting); err != nil || len(rows) != 2 {
		t.Error(rows, err)
	}
}

func TestBoundedWaits(t *testing.T) {
	c := newCluster(t, settings{"taskmanager.numberOfTaskSlots": "1", "jobmanager.queue.timeout": "30ms", "jobmanager.queue.no-taskmanager-timeout": "10ms"})
	c.expectEnd(c.submit(numbers(1, 1)), lifecycle.StateFailed, lifecycle.KindUnavailable, "no TaskManager is registered")
	c.addWorker(c.Connect)
	defer c.submit(silent(1)).Close()
	c.expectEnd(c.submit(numbers(1, 1)), lifecycle.StateFailed, lifecycle.KindUnavailable, "no slot came free")
}

func TestStalledReadersHoldUpNobody(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		var stalled []*Job
		for range 4 {
			j := c.submit(gather(endless(2)))
			defer j.Close()
			stalled = append(stalled, j)
			c.await("a full buffer", func() bool { return j.result.Bytes() >= resultCredit/2 })
		}
		c.await("the producers to wait", func() bool { return c.workerGauge("cpu_tokens_used") == 0 })
		if rows := c.rows(gather(power(1000, 1, 2))); len(rows) != 1_000_000 {
			c.Errorf("another job got %d rows", len(rows))
		}
		for _, j := range stalled {
			if held := j.result.Bytes(); held > 5*resultCredit {
				c.Errorf("a stalled job holds %d bytes", held)
			}
		}
	})
}

func TestIdleClientsAreReclaimed(t *testing.T) {
	c := newCluster(t, settings{"rest.result.idle-timeout": "100ms"})
	c.addWorker(c.Connect)
	finished, running := c.submit(numbers(5, 1)), c.submit(endless(1))
	c.await("both to be retired", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.history.retired) == 2 && c.history.unreadBytes == 0
	})
	c.expectEnd(running, lifecycle.StateCanceled, lifecycle.KindCanceled, "rest.result.idle-timeout")
	_, err := c.read(finished)
	c.expectError(err, lifecycle.KindCanceled, "rest.result.idle-timeout")
}

func TestUnreadResultsAreBounded(t *testing.T) {
	c := newCluster(t, settings{"jobmanager.unread-results.max-size": "4kb"})
	c.addWorker(c.Connect)
	unread := c.submit(numbers(2000, 1))
	c.awaitIdle()
	_, err := c.Submit(t.Context(), auth.Admin, Submission{Graph: numbers(1, 1)})
	c.expectError(err, lifecycle.KindQueueFull, "jobmanager.unread-results.max-size")
	unread.Close()
	c.rows(numbers(1, 1))
}

func TestPagesLoseAndRepeatNothing(t *testing.T) {
	eachCluster(t, nil, func(c *cluster) {
		j, total := c.submit(power(1200, 1, 3)), 0
		count := func(token int) (rows int, last bool) {
			page, err := j.Page(c.Context(), token, time.Second)
			if err != nil {
				c.Fatal(err)
			}
			for _, b := range page.Batches {
				rows += b.Len
			}
			return rows, page.Last
		}
		for token, last := 0, false; !last; {
			var rows int
			if rows, last = count(token); rows == 0 && !last {
				continue
			}
			if again, lastAgain := count(token); again != rows || lastAgain != last {
				c.Fatalf("page %d had %d rows, and then %d", token, rows, again)
			}
			total, token = total+rows, token+1
		}
		if total != 1200*1200 {
			c.Errorf("got %d rows", total)
		}
	})
}

func TestHistoryIsBounded(t *testing.T) {
	for _, keys := range []settings{{"jobmanager.history.max-jobs": "4"}, {"jobmanager.history.max-size": "12kb"}} {
		c := newCluster(t, keys)
		c.addWorker(c.Connect)
		var ids []string
		for range 20 {
			g := numbers(1, 1)
			g.Name = strings.Repeat("é", 1<<16)
			j := c.submit(g)
			if _, err := c.read(j); err != nil {
				t.Fatal(err)
			}
			ids = append(ids, j.ID)
		}
		jobs := c.Jobs(auth.Admin)
		if len(jobs) != 4 || jobs[0].ID != ids[19] || jobs[3].ID != ids[16] || c.Overview().Finished != 20 {
			t.Errorf("with %v, %d jobs are remembered", keys, len(jobs))
		}
	}
}

func TestGraphLargerThanAMessage(t *testing.T) {
	c := newCluster(t, nil)
	c.addWorker(nil)
	text, stringType := strings.Repeat("x", 20<<20), types.Type{Kind: types.String}
	g := then(numbers(1, 1), &pb.Operator{Op: &pb.Operator_Project{Project: &pb.Project{Exprs: []*pb.Expr{jobgraph.Literal(types.Value{Text: text}, stringType)}}}})
	g.Columns[0].Type = jobgraph.TypeProto(stringType)
	j := c.submit(g)
	defer j.Close()
	if b, err := j.Next(t.Context()); err != nil || string(b.Cols[0].Bytes(0)) != text {
		t.Errorf("the text did not come back: %v", err)
	}
}

func TestManyClients(t *testing.T) {
	eachCluster(t, settings{"taskmanager.numberOfTaskSlots": "3"}, func(c *cluster) {
		var clients sync.WaitGroup
		for client := range 12 {
			clients.Go(func() {
				for i := range 25 {
					g := gather(via(numbers(i, 1+client%4), &pb.Edge{Distribution: pb.Edge_REBALANCE, Blocking: i%2 == 0}, 1+i%3))
					j, err := c.Submit(c.Context(), auth.Admin, Submission{Graph: g})
					if err != nil {
						c.Error(err)
						return
					}
					cancelled := i%5 == 0 && j.Cancel()
					rows, err := c.read(j)
					if slices.Sort(rows); (err != nil) != cancelled || err == nil && !slices.Equal(rows, sequence(int64(i))) {
						c.Errorf("%d numbers: got %v, %v", i, rows, err)
					}
				}
			})
		}
		clients.Wait()
	})
}

func BenchmarkOneTaskJob(b *testing.B) {
	c := newCluster(b, nil)
	c.addWorker(nil)
	g := numbers(1, 1)
	b.ReportAllocs()
	for b.Loop() {
		c.rows(g)
	}
}
