package scheduler

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var limits = Limits{Capacity: 2, Timeout: time.Minute, NoWorkerTimeout: 5 * time.Second}

func at(seconds int) time.Time { return time.Unix(int64(seconds), 0) }

func transcript(actions []Action) string {
	var parts []string
	for _, a := range actions {
		text := fmt.Sprint([]string{"deploy", "fail", "halt", "release"}[a.Verb], " ", a.Job)
		if a.Workers != nil {
			text += fmt.Sprint(" on ", a.Workers)
		}
		if a.Reason != nil {
			text += ": " + a.Reason.Error()
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

func TestTranscript(t *testing.T) {
	s := New(limits)
	submit := func(id JobID, width, now int) []Action {
		actions, err := s.Submit(id, Demand{Width: width}, at(now))
		if err != nil {
			t.Fatal(err)
		}
		return actions
	}
	expect := func(actions []Action, want string) {
		t.Helper()
		if got := transcript(actions); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	expect(submit(1, 1, 0), "")
	expect(s.Tick(at(4)), "")
	expect(s.Tick(at(5)), "fail 1: no worker is registered; release 1")

	expect(submit(2, 1, 10), "")
	expect(s.AddWorker(7, 2, 0), "deploy 2 on [7]")
	expect(s.AddWorker(8, 2, 0), "")
	expect(submit(3, 1, 10), "deploy 3 on [8]")
	expect(submit(4, 16, 10), "deploy 4 on [7 8]")
	expect(submit(5, 2, 10), "")
	expect(submit(6, 2, 20), "")
	if _, err := s.Submit(9, Demand{}, at(20)); !errors.Is(err, ErrQueueFull) {
		t.Fatalf("a third waiting job got %v", err)
	}
	expect(s.Tick(at(70)), "fail 5: no slot came free in time; release 5")

	expect(s.Stop(2), "halt 2 on [7]")
	expect(s.Stop(2), "")
	expect(s.Stopped(2, 7), "release 2; deploy 6 on [7]")
	expect(s.RemoveWorker(8, at(71)), "fail 3: a worker was lost; release 3; fail 4: a worker was lost; halt 4 on [7]")
	expect(s.Stopped(4, 8), "")
	expect(s.Stopped(4, 7), "release 4")
}

func TestWaitForAWorkerStartsWhenTheLastOneLeaves(t *testing.T) {
	s := New(limits)
	s.AddWorker(1, 0, 0)
	if _, err := s.Submit(1, Demand{}, at(0)); err != nil {
		t.Fatal(err)
	}
	s.RemoveWorker(1, at(30))
	if got := transcript(s.Tick(at(34))); got != "" {
		t.Fatalf("too early: %s", got)
	}
	if got := transcript(s.Tick(at(35))); !strings.Contains(got, ErrNoWorkers.Error()) {
		t.Fatalf("got %q", got)
	}
}

// world is what the workers are really doing, known only from the scheduler's actions.
type world struct {
	*testing.T
	s              *Scheduler
	slots          map[WorkerID]int
	running        map[WorkerID]map[JobID]bool
	widths         map[JobID]int // of the jobs that are not released
	failed, halted map[JobID]bool
	lastDeployed   JobID
}

func (w *world) apply(actions []Action) {
	for _, a := range actions {
		if w.widths[a.Job] == 0 {
			w.Fatalf("%s: the job is not live", transcript([]Action{a}))
		}
		switch a.Verb {
		case Deploy:
			if a.Job <= w.lastDeployed || len(a.Workers) == 0 || len(a.Workers) > w.widths[a.Job] {
				w.Fatalf("%s: out of order, or of the wrong width", transcript([]Action{a}))
			}
			w.lastDeployed = a.Job
			for _, id := range a.Workers {
				if w.running[id][a.Job] || len(w.running[id]) >= w.slots[id] {
					w.Fatalf("%s: worker %d has no slot for it", transcript([]Action{a}), id)
				}
				w.running[id][a.Job] = true
			}
		case Fail:
			if w.failed[a.Job] {
				w.Fatalf("job %d failed twice", a.Job)
			}
			w.failed[a.Job] = true
		case Halt:
			if w.halted[a.Job] || !slices.Equal(slices.Sorted(slices.Values(a.Workers)), w.hosts(a.Job)) {
				w.Fatalf("%s: repeated, or not to %v", transcript([]Action{a}), w.hosts(a.Job))
			}
			w.halted[a.Job] = true
		case Release:
			if hosts := w.hosts(a.Job); hosts != nil {
				w.Fatalf("job %d was released while it runs on %v", a.Job, hosts)
			}
			delete(w.widths, a.Job)
		}
	}
	for id, slots := range w.slots {
		if free := w.s.FreeSlots(id); free != slots-len(w.running[id]) || free > 0 && w.s.Queued() > 0 {
			w.Fatalf("worker %d shows %d free slots of %d, runs %d jobs, and %d wait", id, free, slots, len(w.running[id]), w.s.Queued())
		}
	}
}

func (w *world) hosts(job JobID) (hosts []WorkerID) {
	for _, id := range slices.Sorted(maps.Keys(w.running)) {
		if w.running[id][job] {
			hosts = append(hosts, id)
		}
	}
	return hosts
}

func (w *world) finish(job JobID, on WorkerID) {
	delete(w.running[on], job)
	w.apply(w.s.Stopped(job, on))
}

func (w *world) lose(id WorkerID, now time.Time) {
	victims := w.running[id]
	delete(w.running, id)
	delete(w.slots, id)
	w.apply(w.s.RemoveWorker(id, now))
	for job := range victims {
		if !w.failed[job] && !w.halted[job] {
			w.Fatalf("job %d outlived worker %d", job, id)
		}
	}
}

func TestSimulation(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { simulate(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func simulate(t *testing.T, r *rand.Rand) {
	capacity := r.IntN(8)
	w := &world{
		T: t, s: New(Limits{Capacity: capacity, Timeout: 20 * time.Second, NoWorkerTimeout: 5 * time.Second}),
		slots: map[WorkerID]int{}, running: map[WorkerID]map[JobID]bool{},
		widths: map[JobID]int{}, failed: map[JobID]bool{}, halted: map[JobID]bool{},
	}
	lastJob, lastWorker, now := JobID(0), WorkerID(0), 0
	for range 500 {
		// Recent IDs, so that events name live, ended and unknown jobs and workers alike.
		job, worker := lastJob-JobID(r.IntN(12)), lastWorker-WorkerID(r.IntN(4))
		switch event := r.IntN(100); {
		case event < 30:
			lastJob++
			width := 1 + r.IntN(4)
			actions, err := w.s.Submit(lastJob, Demand{Width: width}, at(now))
			if err == nil {
				w.widths[lastJob] = width
			} else if w.s.Queued() < capacity {
				t.Fatalf("refused with %d of %d waiting", w.s.Queued(), capacity)
			}
			w.apply(actions)
		case event < 75:
			if jobs := slices.Sorted(maps.Keys(w.running[worker])); len(jobs) > 0 && r.IntN(5) > 0 {
				job = jobs[r.IntN(len(jobs))]
			}
			w.finish(job, worker)
		case event < 83:
			w.apply(w.s.Stop(job))
		case event < 87:
			w.lose(worker, at(now))
		case event < 90:
			lastWorker++
			w.slots[lastWorker], w.running[lastWorker] = 1+r.IntN(3), map[JobID]bool{}
			w.apply(w.s.AddWorker(lastWorker, w.slots[lastWorker], 0))
		default:
			now += r.IntN(8)
			w.apply(w.s.Tick(at(now)))
		}
		if w.s.Queued() > capacity {
			t.Fatalf("%d jobs wait in a queue of %d", w.s.Queued(), capacity)
		}
	}
	w.apply(w.s.Tick(at(now + 20)))
	for _, job := range slices.Sorted(maps.Keys(w.widths)) {
		for _, id := range w.hosts(job) {
			w.finish(job, id)
		}
	}
	for id, slots := range w.slots {
		if w.s.FreeSlots(id) != slots {
			t.Errorf("worker %d ends with %d of %d slots free", id, w.s.FreeSlots(id), slots)
		}
	}
	if len(w.widths) > 0 || len(w.s.jobs) > 0 {
		t.Errorf("jobs %v were never released", w.widths)
	}
}

func TestJobsWaitForTheirMinimumOfMemory(t *testing.T) {
	s := New(Limits{Capacity: 1, Timeout: time.Hour})
	s.AddWorker(1, 100, 1000)
	// The extra shrinks as memory runs short, and a minimum beyond reach counts as a quarter.
	for id, extra := range []int64{62, 0, 0} {
		actions, err := s.Submit(JobID(id), Demand{Minimum: 1 << 40, Extra: 500}, at(0))
		if err != nil || len(actions) != 1 || actions[0].Verb != Deploy || actions[0].Extra != extra {
			t.Fatalf("job %d: %+v, %v", id, actions, err)
		}
	}
	if actions, err := s.Submit(3, Demand{Width: 2, Minimum: 200}, at(0)); err != nil || len(actions) != 0 || s.Queued() != 1 {
		t.Fatalf("with 188 bytes left: %+v, %v", actions, err)
	}
	if _, err := s.Submit(4, Demand{Width: 2}, at(0)); !errors.Is(err, ErrQueueFull) {
		t.Errorf("behind a full queue: %v", err)
	}
	if actions := s.Stopped(0, 1); len(actions) != 2 || actions[1].Verb != Deploy || actions[1].Job != 3 {
		t.Errorf("once memory is free: %+v", actions)
	}
	for id := range JobID(4) {
		s.Stopped(id, 1)
	}
	if s.Granted() != 0 {
		t.Errorf("%d bytes are still granted", s.Granted())
	}
}

// crowded returns a scheduler on which the heavy jobs 0 to 3 run, and 4 and 5 wait for memory.
func crowded(t *testing.T) *Scheduler {
	t.Helper()
	s := New(Limits{Capacity: 10, Timeout: time.Minute})
	s.AddWorker(1, 100, 1000)
	for id := range JobID(6) {
		if _, err := s.Submit(id, Demand{Width: 2, Minimum: 220}, at(0)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestCheapJobsOfAnyWidthPassOnesThatWaitForMemory(t *testing.T) {
	s := crowded(t)
	for i, c := range []struct {
		demand Demand
		want   string
	}{
		{Demand{Width: 1, Minimum: 200}, "deploy 10 on [1]"},
		{Demand{Width: 8, Minimum: 10, Cost: cheapCost + 1}, ""},
		{Demand{Width: 8, Minimum: 200, Cost: cheapCost}, "deploy 12 on [1]"},
		{Demand{Width: 8, Minimum: 200, Cost: 1}, ""},
	} {
		if actions, err := s.Submit(JobID(10+i), c.demand, at(0)); err != nil || transcript(actions) != c.want {
			t.Fatalf("job %d: %s, %v", 10+i, transcript(actions), err)
		}
	}
	if got := transcript(s.Stopped(10, 1)); got != "release 10; deploy 13 on [1]" {
		t.Errorf("once a cheap job has ended: %s", got)
	}
	if got := transcript(s.Stopped(0, 1)); got != "release 0; deploy 4 on [1]" {
		t.Errorf("once a heavy job has ended: %s", got)
	}
}

func TestReportsTakeThePlaceOfEstimates(t *testing.T) {
	s := crowded(t)
	if got := transcript(s.Report(0, 1, 0)); got != "deploy 4 on [1]" || s.Granted() != 990 {
		t.Fatalf("after a report of nothing: %q, with %d bytes granted", got, s.Granted())
	}
	s.Report(1, 1, 500)
	if got := transcript(s.Stopped(2, 1)); got != "release 2" {
		t.Errorf("beside a job that outgrew its estimate: %s", got)
	}
	if got := transcript(s.Report(1, 1, 200)); got != "deploy 5 on [1]" {
		t.Errorf("once it has shrunk: %s", got)
	}
}

func TestAWaitForMemoryTimesOutOnlyIfTheQueueStandsStill(t *testing.T) {
	s := crowded(t)
	s.Stopped(0, 1)
	for _, seconds := range []time.Duration{50, 100} {
		if actions := s.Tick(at(0).Add(seconds * time.Second)); len(actions) != 0 {
			t.Fatalf("after %d s: %+v", seconds, actions)
		}
	}
	if actions := s.Tick(at(0).Add(110 * time.Second)); len(actions) == 0 || !errors.Is(actions[0].Reason, ErrQueueTimeout) {
		t.Errorf("a minute after the last start: %+v", actions)
	}
}

func TestAFloorPassesTheCapButLeavesRoomForSmallJobs(t *testing.T) {
	s := New(Limits{Capacity: 10, Timeout: time.Minute})
	s.AddWorker(1, 100, 1000)
	huge := Demand{Width: 2, Minimum: 5000, Floor: 5000}
	for id, demand := range []Demand{huge, huge, {Width: 1, Minimum: 10}} {
		if _, err := s.Submit(JobID(id), demand, at(0)); err != nil {
			t.Fatal(err)
		}
	}
	if s.Queued() != 1 || s.Granted() != 760 {
		t.Errorf("%d jobs wait, and %d bytes are granted", s.Queued(), s.Granted())
	}
}
