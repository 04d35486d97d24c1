package cache

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLimitsHold(t *testing.T) {
	for limits, entries := range map[Limits]int{{100, 750, 0}: 7, {3, 750, 0}: 3, {0, 750, 0}: 0, {100, 0, 0}: 0, {100, 99, 0}: 0} {
		c := New[int, int](limits)
		for i := range 100 {
			c.Put(i/2, i, 100)
		}
		if got, want := c.Stats(), (Stats{Entries: entries, Bytes: int64(entries) * 100}); got != want {
			t.Errorf("%+v: got %+v, want %+v", limits, got, want)
		}
	}
}

func TestRecentlyUsedValuesStay(t *testing.T) {
	c := New[string, int](Limits{Entries: 2, Bytes: 10})
	c.Put("old", 1, 1)
	c.Put("new", 2, 1)
	c.Get("old")
	c.Resize(Limits{Entries: 1, Bytes: 10})
	if _, ok := c.Get("new"); ok {
		t.Error("the value that was used longest ago stayed")
	}
	if got, _ := c.GetValid("old", func(int) bool { return true }); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
	if _, ok := c.GetValid("old", func(int) bool { return false }); ok {
		t.Error("a rejected value was returned")
	}
	if got, want := c.Stats(), (Stats{Hits: 2, Misses: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCycleThatAlmostFitsMostlyHits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New[int, int](Limits{Entries: 10_000, Bytes: 1000, Patience: time.Minute})
		cycle := func(first, n int) (hits int) {
			for key := first; key < first+n; key++ {
				if _, ok := c.Get(key); ok {
					hits++
				} else {
					c.Put(key, key, 1)
				}
			}
			return hits
		}
		cycle(0, 1100)
		for range 20 {
			if hits := cycle(0, 1100); hits < 950 {
				t.Fatalf("%d hits of 1100", hits)
			}
		}
		time.Sleep(2 * time.Minute)
		if cycle(5000, 900); cycle(5000, 900) != 900 {
			t.Error("entries that nobody uses keep new ones out")
		}
	})
}
