package scheduler

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const simulatedMemory = 1000

// load is a cluster on which jobs run for some steps, known only from the scheduler's actions. It has slots to spare.
type load struct {
	*testing.T
	s       *Scheduler
	now     int
	demands map[JobID]Demand
	lengths map[JobID]int
	began   map[JobID]int
	// charges is what each running job must count for on each of its workers.
	charges map[JobID]map[WorkerID]int64
}

func newLoad(t *testing.T, workers int) *load {
	l := &load{
		T: t, s: New(Limits{Capacity: 1 << 20, Timeout: time.Hour}),
		demands: map[JobID]Demand{}, lengths: map[JobID]int{}, began: map[JobID]int{}, charges: map[JobID]map[WorkerID]int64{},
	}
	for id := range WorkerID(workers) {
		l.s.AddWorker(id, 1000, simulatedMemory)
	}
	return l
}

func isCheap(d Demand) bool { return d.Cost <= cheapCost }

// charged sums the cheap jobs on a worker, or the others.
func (l *load) charged(on WorkerID, cheap bool) (bytes int64) {
	for id, charges := range l.charges {
		if isCheap(l.demands[id]) == cheap {
			bytes += charges[on]
		}
	}
	return bytes
}

func (l *load) apply(actions []Action) {
	for _, a := range actions {
		if a.Verb != Deploy {
			continue
		}
		l.began[a.Job], l.charges[a.Job] = l.now, map[WorkerID]int64{}
		for i, on := range a.Workers {
			l.charges[a.Job][on] = a.Grants[i]
			if !isCheap(l.demands[a.Job]) && l.charged(on, false) > simulatedMemory {
				l.Fatalf("job %d was admitted to %d bytes in use", a.Job, l.charged(on, false))
			}
		}
	}
}

func (l *load) submit(id JobID, d Demand, length int) {
	l.demands[id], l.lengths[id] = d, length
	actions, err := l.s.Submit(id, d, at(l.now))
	if err != nil {
		l.Fatal(err)
	}
	l.apply(actions)
}

// step ends the jobs whose time is up. The large ones among the others report a use that depends only on the job and the time.
func (l *load) step() {
	l.now++
	for _, id := range slices.Sorted(maps.Keys(l.charges)) {
		for _, on := range slices.Sorted(maps.Keys(l.charges[id])) {
			if l.now >= l.began[id]+l.lengths[id] {
				delete(l.charges[id], on)
				l.apply(l.s.Stopped(id, on))
			} else if !isCheap(l.demands[id]) {
				l.charges[id][on] = 125 + rand.New(rand.NewPCG(uint64(id), uint64(l.now))).Int64N(200)
				l.apply(l.s.Report(id, on, l.charges[id][on]))
			}
		}
		if len(l.charges[id]) == 0 {
			delete(l.charges, id)
		}
	}
	var want int64
	for _, w := range l.s.workers {
		want += l.charged(w.id, false) + l.charged(w.id, true)
	}
	if l.s.Granted() != want {
		l.Fatalf("jobs count for %d bytes, and use %d", l.s.Granted(), want)
	}
}

// The same backlog of large jobs runs twice, once beside an endless stream of cheap ones.
func TestSimulationOfOvertaking(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			workers := 1 + r.IntN(3)
			alone, shared := newLoad(t, workers), newLoad(t, workers)
			const large = 40
			for id := range JobID(large) {
				demand, length := Demand{Width: 2 + r.IntN(4), Minimum: 200 + r.Int64N(2000), Cost: 2 * cheapCost}, 10+r.IntN(40)
				alone.submit(id, demand, length)
				shared.submit(id, demand, length)
			}
			for next := JobID(large); alone.s.Queued() > 0; {
				if alone.now > large*50 {
					t.Fatal("the large jobs stand still")
				}
				for range r.IntN(3) {
					demand := Demand{Width: 1 + r.IntN(8), Minimum: r.Int64N(250), Cost: 1 + r.Int64N(cheapCost)}
					fits := slices.ContainsFunc(shared.s.workers, func(w *worker) bool {
						return shared.charged(w.id, true)+demand.Minimum <= simulatedMemory/expressFraction
					})
					if shared.submit(next, demand, 1+r.IntN(6)); fits && !shared.s.Running(next) {
						t.Fatalf("cheap job %d waits behind large ones", next)
					}
					next++
				}
				alone.step()
				shared.step()
			}
			for id := range JobID(large) {
				if began, ok := shared.began[id]; !ok || began != alone.began[id] {
					t.Fatalf("cheap jobs moved the start of job %d from step %d to %d", id, alone.began[id], began)
				}
			}
		})
	}
}
