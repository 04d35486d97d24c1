package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

// writeUntilKilled makes views, dropping every other one, and records in exists what the JobManager acknowledged.
func writeUntilKilled(c *harness.Cluster, prefix string, exists *sync.Map, acknowledged *atomic.Int32) {
	run := func(statement, name string, after bool) bool {
		// A statement without an answer may or may not have happened.
		exists.Delete(name)
		if answer := c.Query(statement); answer.Status != http.StatusOK || answer.Err != nil {
			return false
		}
		exists.Store(name, after)
		acknowledged.Add(1)
		return true
	}
	for i := 0; ; i++ {
		name := fmt.Sprint(prefix, i)
		if !run("CREATE VIEW "+name+" AS SELECT 1 AS n", name, true) || i%2 == 1 && !run("DROP VIEW "+name, name, false) {
			return
		}
	}
}

func TestAcknowledgedStatementsSurviveAKill(t *testing.T) {
	c := harness.Start(t, 1)
	tables := c.Rows("SHOW TABLES NOT LIKE 'v_w_n%'")
	var exists sync.Map
	for round := range 3 {
		var acknowledged atomic.Int32
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() { writeUntilKilled(c, fmt.Sprintf("v%dw%dn", round, writer), &exists, &acknowledged) })
		}
		harness.Eventually(t, "some statements", func() bool { return acknowledged.Load() >= 30 })
		c.JobManager.Stop(syscall.SIGKILL)
		writers.Wait()
		if err := c.StartJobManager(t.Context()); err != nil {
			t.Fatal(err)
		}
		views := c.Rows("SHOW VIEWS")
		for name, want := range exists.Range {
			if found := strings.Contains(views, fmt.Sprintf("%q", name)); found != want {
				t.Errorf("round %d: view %s exists: %t", round, name, found)
			}
		}
	}
	if after := c.Rows("SHOW TABLES NOT LIKE 'v_w_n%'"); after != tables {
		t.Errorf("the tables %s became %s", tables, after)
	}
}

func TestDataDirectoryFaults(t *testing.T) {
	c := harness.Start(t, 0)
	dir := filepath.Join(c.Dir, "data")
	file := filepath.Join(dir, "catalog.json")
	wantStop := func(message string) {
		t.Helper()
		got := harness.Run(t, "jobmanager", "-D", "rest.port=0", "-D", "jobmanager.rpc.port=0", "-D", "flight-sql.port=0", "-D", "cluster.data-dir="+dir)
		if got.Status != 1 || !strings.Contains(got.Stderr, message) {
			t.Errorf("got %+v, want %q", got, message)
		}
	}
	wantStop(dir + " is in use by another JobManager")

	if err := os.Rename(dir, dir+".away"); err != nil {
		t.Fatal(err)
	}
	if answer := c.Query("CREATE DATABASE lost"); answer.Status != http.StatusInternalServerError || !strings.Contains(answer.Errors(), "unchanged") {
		t.Errorf("a failed write gave %+v", answer)
	}
	if err := os.Rename(dir+".away", dir); err != nil {
		t.Fatal(err)
	}
	c.Rows("CREATE DATABASE lost")

	c.JobManager.Stop(syscall.SIGTERM)
	if err := os.Truncate(file, 50); err != nil {
		t.Fatal(err)
	}
	wantStop(file)
}

func TestSessionTravelsWithItsCaller(t *testing.T) {
	c := harness.Start(t, 1)
	post := func(body string) harness.Answer {
		return c.Call(http.MethodPost, "/v1/query", body, "Accept", "text/csv")
	}
	var made struct{ Session json.RawMessage }
	if answer := post(`{"sql": "CREATE TEMPORARY VIEW mine AS SELECT 40 AS n"}`); json.Unmarshal([]byte(answer.Body), &made) != nil {
		t.Fatalf("got %+v", answer)
	}
	for body, want := range map[string]string{
		`{"sql": "SELECT n + ? AS n FROM mine", "params": [2], "session": ` + string(made.Session) + `}`: "n\n42\n",
		`{"sql": "SELECT n FROM mine"}`:                       `no table \"mine\"`,
		`{"sql": "SELECT ?", "params": [1, 2]}`:               "the statement has 1 and the request gives 2",
		`{"sql": "CREATE DATABASE d", "params": [1]}`:         "only a query can have parameters",
		`{"sql": "CREATE VIEW v AS SELECT ?", "params": [1]}`: "a view cannot have ? parameters",
	} {
		if answer := post(body); !strings.Contains(answer.Body, want) {
			t.Errorf("%s: got %+v", body, answer)
		}
	}
	got := harness.Run(t, "client", "sql", "-m", c.Address, "--format", "csv", "-e",
		"CREATE DATABASE d; USE d; CREATE TEMPORARY VIEW v AS SELECT 7 AS n; SELECT * FROM v; SHOW CURRENT DATABASE")
	if got.Stdout != "n\n7\ncurrent database name\nd\n" || c.Rows("SHOW TABLES FROM d") != "[]" {
		t.Errorf("got %+v", got)
	}
}
