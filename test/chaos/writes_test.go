//go:build chaos && linux

package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// fate is what the cluster has said about a write.
type fate int

const (
	undecided fate = iota
	committed
	failed
)

// entry is one INSERT. Its rows carry its job id.
type entry struct {
	fate fate
	// summary is its row in the audit.
	summary string
	// mayLeaveFiles is set if no JobManager was left that knew of its staged files.
	mayLeaveFiles bool
}

// ledger is a table that only INSERTs fill.
type ledger struct {
	name, dir string

	mu      sync.Mutex
	entries map[string]entry
}

func (l *ledger) set(id string, e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[id] = e
}

func (l *ledger) snapshot() map[string]entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.entries)
}

// books has a ledger for each episode, so that an audit takes no longer late in the run. It grows only in quiet spells.
type books []*ledger

func (b books) current() *ledger { return b[len(b)-1] }

func (b *books) open(r *run, episode int) {
	l := &ledger{name: fmt.Sprint("ledger", episode), entries: map[string]entry{}}
	l.dir = r.mkdir(filepath.Join("tables", l.name))
	table := l.name + " (job STRING, id BIGINT, region BIGINT, part BIGINT)"
	if episode%3 == 1 {
		table += " PARTITIONED BY (part)"
	}
	r.declare(table, l.dir, []string{"parquet", "csv"}[episode%2])
	*b = append(*b, l)
}

func (b books) auditAll(r *run) {
	for _, l := range b {
		r.auditQuietly(l)
	}
}

// plainOrder is for a statement that is tried until it succeeds.
func plainOrder(name string) order {
	return order{kind: &kind{name: name}, route: routes[0], parallelism: taskManagers, recovery: "none"}
}

func (r *run) declare(table, path, format string) {
	sql := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = '%s')", table, path, format)
	r.await(sql, func() error { return r.ask(plainOrder("CREATE TABLE"), sql, func(string) {}) })
}

// insert sends a write under its job id, to one JobManager and the other, until it learns what became of it.
func (r *run) insert(o order) bool {
	const stride = 16
	l, remainder := r.books.current(), o.number%stride
	sql := fmt.Sprintf(`INSERT INTO %s SELECT 'j%s', id, region, id %% 3 FROM sales JOIN shops ON sales.shop = shops.shop WHERE id %% %d = %d`,
		l.name, o.jobID, stride, remainder)
	var count, ids, regions int64
	for _, s := range r.data.sales {
		if s.ID%stride == remainder && s.Shop < shopCount {
			count, ids, regions = count+1, ids+s.ID, regions+r.data.regions[s.Shop]
		}
	}
	e := entry{summary: rowOf("j"+o.jobID, count, count, ids, regions)}
	l.set(o.jobID, e)

	// Half of the writes that succeed are sent once more, which must change nothing.
	repeat := o.named
	o.named, o.route = true, routes[0]
	if o.mischief == hangUp {
		ctx, cancel := context.WithTimeout(r.t.Context(), o.delay)
		_, _ = r.call(ctx, r.jobManagers[o.door], http.MethodPost, "/v1/query", (&exchange{order: o, sql: sql}).request(false))
		cancel()
	}
	send := func() error {
		var answer string
		err := r.ask(o, sql, func(row string) { answer += row })
		// The count is NULL if the table alone remembers the write.
		if err == nil && answer != fmt.Sprint(count) && answer != "null" {
			r.t.Errorf("%s wrote %s rows, want %d", o, answer, count)
		}
		o.door = 1 - o.door
		return err
	}
	var last error
	r.await("the outcome of "+o.String(), func() error {
		if last = send(); last == nil {
			e.fate = committed
			return nil
		}
		var job struct{ Status string }
		err := r.getJSON(r.jobManagers[o.door], "/v1/jobs/"+o.jobID+"/status", &job)
		if job.Status == "FAILED" || job.Status == "CANCELED" {
			e.fate = failed
			return nil
		}
		r.note("%s is in doubt: %v; its status is %q (%v)", o, last, job.Status, err)
		e.mayLeaveFiles = o.recovery == "none"
		time.Sleep(breath)
		return last
	})
	l.set(o.jobID, e)
	if e.fate == committed && repeat && send() == nil {
		r.tally.add(sightings, "write sent again after it had committed")
	}
	return r.judge(o, last)
}

func (r *run) audit(o order) bool { return r.judge(o, r.auditLedger(o, r.books.current())) }

func (r *run) auditQuietly(l *ledger) {
	r.await("an audit of "+l.name, func() error { return r.auditLedger(plainOrder("audit"), l) })
}

// auditLedger checks that a table has each write whole and once, or not at all, and that this agrees with what its client was told.
func (r *run) auditLedger(o order, l *ledger) error {
	before, rows := l.snapshot(), map[string]string{}
	err := r.ask(o, "SELECT job, COUNT(*) AS n, COUNT(DISTINCT id) AS ids, SUM(id) AS total, SUM(region) AS regions FROM "+l.name+" GROUP BY job", func(row string) {
		job, _, _ := strings.Cut(strings.TrimPrefix(row, "j"), ",")
		rows[job] += row
	})
	if err != nil {
		return err
	}
	var wrong error
	after := l.snapshot()
	for job, row := range rows {
		wrong = errors.Join(wrong, wantTrue(row == after[job].summary, "it has %s, want %s", row, after[job].summary),
			wantTrue(after[job].fate != failed, "it has the rows of job %s, which failed", job))
	}
	for job, e := range before {
		wrong = errors.Join(wrong, wantTrue(e.fate != committed || rows[job] != "", "it lacks the rows of job %s, which committed", job))
	}
	if wrong != nil {
		r.t.Errorf("%s of %s: %v", o, l.name, wrong)
	}
	return nil
}
