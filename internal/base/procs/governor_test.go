package procs

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAStreakOfShortLoneWorkNarrows(t *testing.T) {
	for name, disturb := range map[string]func(*Governor){
		"overlap":       func(g *Governor) { g.End(g.Begin()) },
		"lasting work":  func(*Governor) { time.Sleep(2 * shortWork) },
		"parallel work": (*Governor).Widen,
	} {
		synctest.Test(t, func(t *testing.T) {
			changes := make(chan int, 10)
			g := newGovernor(4, func(procs int) { changes <- procs })
			work := func(pieces int) {
				for range pieces {
					g.End(g.Begin())
				}
			}
			if work(calmStreak - 1); len(changes) > 0 {
				t.Fatalf("%s: it narrowed before the streak was complete", name)
			}
			work(calmStreak)
			if time.Sleep(time.Hour); len(changes) != 1 || <-changes != 1 {
				t.Fatalf("%s: it did not narrow once and stay so", name)
			}

			began := g.Begin()
			if disturb(g); len(changes) != 1 || <-changes != 4 {
				t.Fatalf("%s: it did not widen while the work went on", name)
			}
			g.End(began)
			if work(calmStreak - 2); len(changes) > 0 {
				t.Errorf("%s: it narrowed again without a new streak", name)
			}
		})
	}
}
