//go:build chaos && linux

package chaos

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"time"
)

// fault does some harm and undoes it. It reports whether it could.
type fault struct {
	name string
	do   func(*run, strike) bool
}

// strike is a fault with all its chances drawn.
type strike struct {
	fault
	delay time.Duration
	// victim numbers a TaskManager, and extent places the fault's length between its least and its most.
	victim int
	extent float64
}

func (s strike) last(least, most time.Duration) {
	time.Sleep(least + time.Duration(s.extent*float64(most-least)))
}

type role string

const taskManager, leader, standby role = "TaskManager", "leader", "standby"

// An episode has one fault of each list, and every third also an outage of etcd.
var (
	endings = []fault{
		{"kill TaskManager", restart(taskManager, os.Kill)},
		{"kill leader", restart(leader, os.Kill)},
		{"kill standby", restart(standby, os.Kill)},
		{"stop TaskManager", restart(taskManager, syscall.SIGTERM)},
		{"stop leader", restart(leader, syscall.SIGTERM)},
		{"stop standby", restart(standby, syscall.SIGTERM)},
	}
	disturbances = []fault{
		{"short pause of TaskManager", pause(taskManager, heartbeatTimeout/10, heartbeatTimeout/2)},
		{"long pause of TaskManager", pause(taskManager, heartbeatTimeout*11/10, heartbeatTimeout*2)},
		{"short pause of leader", pause(leader, lease/10, lease/2)},
		{"long pause of leader", pause(leader, lease*11/10, lease*3/2)},
		{"pause of standby", pause(standby, lease/2, lease*3/2)},
		{"full disk", fillDisk},
	}
	outage = fault{"etcd is away", stopEtcd}
)

type episode struct {
	strikes []strike
	// aftermath is how long the clients go on once the cluster is whole again.
	aftermath time.Duration
}

// schedule deals the faults like two packs of cards, so each comes once before any comes twice.
type schedule struct {
	random *rand.Rand
	packs  [2][]fault
	dealt  int
}

func newSchedule(seed uint64) *schedule { return &schedule{random: rand.New(rand.NewPCG(seed, 0))} }

func (s *schedule) next() episode {
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(s.random.Int64N(int64(most-least)))
	}
	e := episode{aftermath: between(time.Second/2, 2*time.Second)}
	for i, all := range [][]fault{endings, disturbances} {
		if len(s.packs[i]) == 0 {
			s.packs[i] = slices.Clone(all)
		}
		card := s.random.IntN(len(s.packs[i]))
		e.strikes = append(e.strikes, strike{fault: s.packs[i][card], victim: s.random.IntN(taskManagers), extent: s.random.Float64()})
		s.packs[i] = slices.Delete(s.packs[i], card, card+1)
	}
	if s.dealt++; s.dealt%3 == 0 {
		e.strikes = append(e.strikes, strike{fault: outage, extent: s.random.Float64()})
	}
	// The others may overlap the first, or the recovery from it.
	e.strikes[0].delay = between(time.Second/2, 3*time.Second/2)
	for i := 1; i < len(e.strikes); i++ {
		e.strikes[i].delay = e.strikes[0].delay + between(0, 3*time.Second/2)
	}
	return e
}

// seize returns a node in that role, with its lock held, once no other fault has it. It returns nil if the test has failed.
func (r *run) seize(wanted role, s strike) (victim *node) {
	candidates := r.jobManagers
	if wanted == taskManager {
		candidates = r.taskManagers[s.victim : s.victim+1]
	}
	r.await("a "+string(wanted), func() error {
		for _, n := range candidates {
			if !n.struck.TryLock() {
				continue
			}
			if r.roleOf(n) == wanted {
				victim = n
				return nil
			}
			n.struck.Unlock()
		}
		return errors.New("there is none")
	})
	return victim
}

// roleOf returns "" for a daemon that is not ready.
func (c *cluster) roleOf(n *node) role {
	if n.program == "taskmanager" {
		if _, err := c.get(n, "/healthz"); err != nil {
			return ""
		}
		return taskManager
	}
	switch view := c.viewOf(n); {
	case view.Leading:
		return leader
	case view.Epoch != 0:
		return standby
	}
	return ""
}

func restart(victim role, signal os.Signal) func(*run, strike) bool {
	return func(r *run, s strike) bool {
		n := r.seize(victim, s)
		if n == nil {
			return false
		}
		defer n.struck.Unlock()
		if status := r.end(n, signal); signal != os.Kill && status != 0 {
			r.t.Errorf("%s was %s, and exited with status %d", n.name, signal, status)
		}
		s.last(0, 2*time.Second)
		r.start(n)
		return true
	}
}

func pause(victim role, least, most time.Duration) func(*run, strike) bool {
	return func(r *run, s strike) bool {
		n := r.seize(victim, s)
		if n == nil {
			return false
		}
		defer n.struck.Unlock()
		r.note("%s is paused", n.name)
		n.daemon.Load().Pause()
		s.last(least, most)
		n.daemon.Load().Resume()
		r.note("%s goes on", n.name)
		return true
	}
}

func stopEtcd(r *run, s strike) bool {
	r.note("etcd is away")
	r.etcd.Stop()
	s.last(0, lease*5/4)
	r.etcd.Restart()
	r.note("etcd is back")
	return true
}

// fillDisk keeps the disk full until a job has failed for that reason.
func fillDisk(r *run, s strike) bool {
	r.note("the disk is full")
	random, before := rand.New(rand.NewPCG(r.seed, uint64(s.delay))), r.tally.count(sightings, metFullDisk)
	met := r.await("a job to meet the full disk", func() error {
		if err := r.disk.fill(r.taskManagers); err != nil {
			r.t.Error(err)
		}
		o := r.drawOrder(random)
		o.kind, o.route, o.mischief, o.parallelism = spillingSort, routes[0], "", 1
		r.perform(o)
		return wantTrue(r.tally.count(sightings, metFullDisk) > before, "none has")
	})
	s.last(0, time.Second)
	if err := r.disk.free(r.taskManagers); err != nil {
		r.t.Error(err)
	}
	r.note("the disk has room")
	return met
}
