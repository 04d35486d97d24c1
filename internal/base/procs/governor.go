// Package procs fits a daemon's GOMAXPROCS to its load.
package procs

import (
	"runtime"
	"sync"
	"time"
)

const (
	// Work is short if it ends within this time.
	shortWork = 5 * time.Millisecond
	// calmStreak is how many short pieces of work must come one after another before the process narrows.
	// Each change stops the world, so it must not happen often.
	calmStreak = 64
)

// Governor runs the process on one P while its work comes one short piece at a time.
//
// A small query passes through several goroutines, one after another. With idle Ps, Go wakes a thread at each hand-over,
// which finds nothing to do, and on a VM those wake-ups are a good part of the query's time. The process widens again
// as soon as two pieces overlap or one lasts. If that one computes, Go notices only when it preempts it, after 10 to 20 ms.
//
// A nil Governor does nothing, which suits a cluster that is embedded in another program.
type Governor struct {
	wide int
	set  func(procs int)

	mu           sync.Mutex
	active, calm int
	narrow       bool
	overdue      *time.Timer
}

// NewGovernor gives the process so many Ps, and returns its governor.
func NewGovernor(wide int) *Governor {
	runtime.GOMAXPROCS(wide)
	return newGovernor(wide, func(procs int) { runtime.GOMAXPROCS(procs) })
}

func newGovernor(wide int, set func(int)) *Governor {
	g := &Governor{wide: wide, set: set}
	g.overdue = time.AfterFunc(time.Hour, g.Widen)
	g.overdue.Stop()
	return g
}

// Begin notes the start of a piece of work, and returns the time to give to End.
func (g *Governor) Begin() time.Time {
	if g == nil {
		return time.Time{}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active++; g.active > 1 {
		g.widen()
	} else if g.narrow {
		g.overdue.Reset(shortWork)
	}
	return time.Now()
}

// End notes the end of a piece of work.
func (g *Governor) End(began time.Time) {
	if g != nil {
		g.end(time.Since(began))
	}
}

func (g *Governor) end(took time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.overdue.Stop()
	if g.active--; g.active > 0 || took > shortWork {
		g.widen()
	} else if g.calm++; g.calm >= calmStreak && !g.narrow {
		g.narrow = true
		g.set(1)
	}
}

// Widen gives the process all its Ps, for work that is known to use several.
func (g *Governor) Widen() {
	if g != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.widen()
	}
}

func (g *Governor) widen() {
	if g.calm = 0; g.narrow {
		g.narrow = false
		g.set(g.wide)
	}
}
