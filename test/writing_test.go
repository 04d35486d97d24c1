package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

// endless writes a trickle of rows for minutes.
const endless = "INSERT OVERWRITE out SELECT a.id FROM sales a, sales b, products c WHERE (a.id + b.id + c.id) % 1000 = 0"

// declareOut makes a table with the one row 7.
func declareOut(c *harness.Cluster) (directory string) {
	directory = filepath.Join(c.Dir, "out")
	c.Rows(fmt.Sprintf("CREATE TABLE out (id BIGINT) WITH ('path' = '%s', 'format' = 'csv')", directory))
	c.Rows("INSERT INTO out VALUES (7)")
	return directory
}

func matches(elements ...string) int {
	found, _ := filepath.Glob(filepath.Join(elements...))
	return len(found)
}

func TestStoppedWriteLeavesTheOldDataAndNoFiles(t *testing.T) {
	c := harness.Start(t, 2)
	directory := declareOut(c)
	check := func(how string, got harness.Answer, want string) {
		t.Helper()
		if got.Status == http.StatusOK || !strings.Contains(got.Errors(), want) {
			t.Errorf("%s: %+v", how, got)
		}
		if rows, staged := c.Rows("SELECT * FROM out"), matches(directory, "_flott", "*", "*"); rows != "[[7]]" || staged > 0 || matches(directory, "part-*") != 1 {
			t.Errorf("%s: the table has %s, and %d staged files", how, rows, staged)
		}
	}
	interrupt := func(stop func(id string)) harness.Answer {
		answer := make(chan harness.Answer, 1)
		go func() { answer <- c.Query(endless, spread) }()
		id := c.AwaitJob("RUNNING")
		harness.Eventually(t, "a staged file", func() bool { return matches(directory, "_flott", id, "*") > 0 })
		stop(id)
		return <-answer
	}
	check("failure", c.Query("INSERT OVERWRITE out SELECT 1000000 / (id - 90000) FROM sales", spread), "division by zero")
	check("cancel", interrupt(func(id string) { harness.Run(t, "client", "cancel", "-m", c.Address, id) }), "cancel")
	check("kill", interrupt(func(string) { c.TaskManagers[0].Stop(os.Kill) }), "TaskManager")
}

func TestJobManagerKilledInMidCommit(t *testing.T) {
	const partitions = 600
	c := harness.Start(t, 1)
	directory := filepath.Join(c.Dir, "out")
	c.Rows(fmt.Sprintf("CREATE TABLE out (round INT, k INT) PARTITIONED BY (k) WITH ('path' = '%s', 'format' = 'csv')", directory))
	fill := func(round int) string {
		return fmt.Sprintf("INSERT OVERWRITE out SELECT %d, id FROM sales WHERE id < %d", round, partitions)
	}
	c.Rows(fill(1))
	var writer sync.WaitGroup
	writer.Go(func() { c.Query(fill(2)) })
	// Whether the kill lands before or after the deciding step, the table must be of one round.
	for range 1_000_000 {
		if record, _ := os.ReadFile(filepath.Join(directory, "_flott", "commits")); strings.Contains(string(record), "pending") ||
			strings.Count(string(record), `"write"`) > 1 {
			break
		}
	}
	c.JobManager.Stop(os.Kill)
	writer.Wait()
	if err := c.StartJobManager(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := c.AwaitTaskManagers(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	if got := c.Rows("SELECT COUNT(*), COUNT(DISTINCT round) FROM out"); got != fmt.Sprintf("[[%d,1]]", partitions) {
		t.Errorf("the table has %s rows and rounds", got)
	}
	c.Rows("INSERT INTO out VALUES (3, -1)")
	if got := matches(directory, "k=*", "*"); got != partitions+1 {
		t.Errorf("the next write left %d files", got)
	}
}

func TestConcurrentWritesLoseNoRow(t *testing.T) {
	c := harness.Start(t, 2)
	directory := declareOut(c)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 5 {
				if got := c.Query("INSERT INTO out VALUES (1)"); got.Status != http.StatusOK {
					t.Errorf("%+v", got)
				}
				// This may lose to another write, and then names the directory or a file in it.
				if got := c.Query("INSERT OVERWRITE out SELECT * FROM out"); got.Status != http.StatusOK && !strings.Contains(got.Errors(), directory) {
					t.Errorf("%+v", got)
				}
			}
		})
	}
	writers.Wait()
	if got := c.Rows("SELECT SUM(id) FROM out"); got != "[[27]]" {
		t.Errorf("the sum is %s", got)
	}
}

func TestCompiledInsertWritesAtEachRun(t *testing.T) {
	c := harness.Start(t, 2)
	declare := fmt.Sprintf("CREATE TABLE out (id BIGINT) WITH ('path' = '%s', 'format' = 'csv');", declareOut(c))
	graph := compile(t, c, declare+"INSERT INTO out SELECT id FROM sales WHERE id < 1234", "insert.graph")
	for _, delivery := range []string{"push", "poll"} {
		if got := harness.Run(t, "client", "run", "-m", c.Address, "-D", "client.result.delivery="+delivery, graph); got.Status != 0 || !strings.Contains(got.Stdout, "1234") {
			t.Errorf("%+v", got)
		}
	}
	if got := c.Rows("SELECT COUNT(*) FROM out"); got != "[[2469]]" {
		t.Errorf("the table has %s rows", got)
	}
}
