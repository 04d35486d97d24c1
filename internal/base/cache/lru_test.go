package cache

import "testing"

func TestLimitsHold(t *testing.T) {
	for limits, entries := range map[Limits]int{{100, 750}: 7, {3, 750}: 3, {0, 750}: 0, {100, 0}: 0, {100, 99}: 0} {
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
