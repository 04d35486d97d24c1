package rest

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPageStoreRefusesRatherThanEvicts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPageStore(8, 8, time.Minute)
		if !s.Keep("a", 0, []byte("zero")) || !s.Keep("a", 1, []byte("one")) || s.Keep("b", 0, []byte("other")) {
			t.Fatal("want room for exactly the first two pages")
		}
		s.Forget("a", 1)
		_, kept := s.Get("a", 0)
		if page, _ := s.Get("a", 1); kept || string(page) != "one" || !s.Keep("b", 0, []byte("other")) {
			t.Fatalf("acknowledging a page should free that page alone; read %q", page)
		}
		time.Sleep(time.Minute + time.Second)
		synctest.Wait()
		if _, kept := s.Get("a", 1); kept || s.room != 8 || len(s.results) != 0 {
			t.Errorf("after the expiry there is room for %d bytes, and %d results are kept", s.room, len(s.results))
		}
	})
}
