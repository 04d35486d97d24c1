package rest

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestReplayBufferRefusesRatherThanEvicts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newReplayBuffer(8, time.Minute)
		if !b.keep("a", 0, []byte("zero")) || !b.keep("a", 1, []byte("one")) || b.keep("b", 0, []byte("other")) {
			t.Fatal("want room for exactly the first two pages")
		}
		b.forget("a", 1)
		var page strings.Builder
		if b.copyTo(&page, "a", 0) || !b.copyTo(&page, "a", 1) || page.String() != "one" || !b.keep("b", 0, []byte("other")) {
			t.Fatalf("acknowledging a page should free that page alone; read %q", page.String())
		}
		time.Sleep(time.Minute + time.Second)
		synctest.Wait()
		if b.copyTo(io.Discard, "a", 1) || b.room != 8 || len(b.jobs) != 0 {
			t.Errorf("after the expiry there is room for %d bytes, and %d jobs are kept", b.room, len(b.jobs))
		}
	})
}
