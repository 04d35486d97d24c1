//go:build chaos && linux

// Package chaos runs mixed queries on a cluster of real processes while it kills, stops and freezes them and fills their disk.
//
// A run is a series of episodes. In each, clients work while one daemon is ended and another fault strikes. A quiet spell
// follows, in which every query must end and everything must come back. A daemon is ended only at the start of an episode,
// just after it was checked, so its end hides no leak.
package chaos

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/flottdb/flott/test/harness"
)

const (
	clients = 6
	// patience bounds every wait. It is far more than a slow machine needs, so what outlasts it hangs.
	patience = 2 * time.Minute
	// breath is the pause before another try.
	breath = 50 * time.Millisecond
)

var (
	seedFlag = flag.Uint64("seed", 0, "fixes the schedule of faults and queries; 0 picks one")
	keep     = flag.Bool("keep", false, "keep the logs of a run that passes")
	duration = flag.Duration("duration", 10*time.Minute, "how long to go on; every kind of fault strikes once however short this is")
)

func TestMain(m *testing.M) {
	if status, ran := rerunWithPrivateMounts(); ran {
		os.Exit(status)
	}
	os.Exit(harness.Main(m))
}

// run is the state of the test. Its methods may be called from any goroutine, and report what is wrong with t.Errorf.
type run struct {
	*cluster
	seed   uint64
	data   *data
	books  books
	tally  tally
	strays strays
	// abandoned are the connections of clients that will never read again.
	abandoned closers
}

func TestChaos(t *testing.T) {
	r := &run{seed: *seedFlag}
	if r.seed == 0 {
		r.seed = 1 + rand.Uint64N(1e9)
	}
	r.cluster = startCluster(t)
	fmt.Printf("chaos: seed %d, for %s; the spill disk is %s\n", r.seed, *duration, r.disk)
	r.data = r.writeData()
	defer r.abandoned.close()
	r.rehearse()
	usual := r.measureUsage()

	began, schedule := time.Now(), newSchedule(r.seed)
	episodes := 0
	for ; !t.Failed() && (episodes < len(endings) || time.Since(began) < *duration); episodes++ {
		r.books.open(r, episodes+1)
		r.play(episodes+1, schedule.next())
		r.checkQuiet(usual)
	}
	if !t.Failed() {
		r.makeUpForMischief()
		r.books.auditAll(r)
		r.checkQuiet(usual)
		r.checkCoverage()
	}
	r.checkLogs()
	fmt.Printf("chaos: seed %d, %d episodes in %s\n%s", r.seed, episodes, time.Since(began).Round(time.Second), &r.tally)
}

// random returns the numbers of one client in one episode, which do not depend on how far any other has come.
func (r *run) random(episode, client int) *rand.Rand {
	return rand.New(rand.NewPCG(r.seed, uint64(1+episode*clients+client)))
}

// play returns once the episode's faults have been undone and all its queries have ended.
func (r *run) play(number int, e episode) {
	working, stop := context.WithCancel(r.t.Context())
	var workers, strikes sync.WaitGroup
	for client := range clients {
		workers.Go(func() {
			for random := r.random(number, client); working.Err() == nil && !r.t.Failed(); {
				o := r.drawOrder(random)
				// Left to chance, a fault would seldom meet a short statement.
				if short := []*kind{lookUp, write}; client < len(short) {
					o.kind = short[client]
					time.Sleep(o.delay / 5)
				}
				if !r.perform(o) {
					time.Sleep(5 * breath)
				}
			}
		})
	}
	for _, s := range e.strikes {
		r.note("episode %d: %s after %s", number, s.name, s.delay.Round(time.Millisecond))
		strikes.Go(func() {
			time.Sleep(s.delay)
			if s.do(r, s) {
				r.tally.add(faults, s.name)
			}
		})
	}
	strikes.Wait()
	r.awaitWhole()
	time.Sleep(e.aftermath)
	stop()
	workers.Wait()
}

// rehearse has every kind of query succeed before any fault, which also opens all links between the daemons.
func (r *run) rehearse() {
	r.books.open(r, 0)
	random := r.random(0, 0)
	for _, kind := range kinds {
		parallelism := taskManagers
		if kind == spillingSort {
			parallelism = 1
		}
		r.await("a "+kind.name+" to succeed", func() error {
			o := r.drawOrder(random)
			o.kind, o.route, o.mischief, o.parallelism, o.recovery = kind, routes[0], "", parallelism, "none"
			return wantTrue(r.perform(o), "it failed")
		})
	}
}

// makeUpForMischief repeats what the clients have not yet brought off, as may happen in a short run.
func (r *run) makeUpForMischief() {
	random := r.random(0, 1)
	for _, m := range mischiefs {
		r.await(string(m), func() error {
			if r.tally.count(faults, string(m)) == 0 {
				o := r.drawOrder(random)
				o.kind, o.route, o.mischief = largeResult, routes[0], m
				r.perform(o)
			}
			return wantTrue(r.tally.count(faults, string(m)) > 0, "it had no effect")
		})
	}
}

func (r *run) checkCoverage() {
	for _, list := range [][]fault{endings, disturbances, {outage}} {
		for _, f := range list {
			if r.tally.count(faults, f.name) == 0 {
				r.t.Errorf("the fault %q never happened", f.name)
			}
		}
	}
	for _, name := range []string{spilled, spread} {
		if r.tally.count(sightings, name) == 0 {
			r.t.Errorf("there was no %s", name)
		}
	}
	// A cluster that refuses everything is never wrong. Tries that reach no leader are left out: a slow machine makes as many as a fast one.
	if right, failed := r.tally.total(answers), r.tally.total(refusals)-r.tally.count(refusals, noLeader); right < failed {
		r.t.Errorf("only %d queries succeeded, and %d failed", right, failed)
	}
}

func wantTrue(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}
