package flight

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestShelfDiscardsTheLongestUnused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		discarded := ""
		s := newShelf(3, 100, time.Minute, func(name string) { discarded += name })
		expect := func(why, want string) {
			t.Helper()
			synctest.Wait()
			if discarded != want {
				t.Fatalf("%s: discarded %q, want %q", why, discarded, want)
			}
		}
		for _, name := range []string{"a", "b", "c"} {
			s.put(name, name, 10)
		}
		s.get("a")
		s.put("d", "d", 10)
		expect("too many", "b")
		s.resize("d", 85)
		expect("too large", "bc")
		time.Sleep(40 * time.Second)
		s.get("a")
		time.Sleep(40 * time.Second)
		expect("one expired", "bcd")
		s.put("e", "e", 10)
		s.take("e")
		time.Sleep(time.Hour)
		if expect("all expired", "bcda"); s.bytes != 0 {
			t.Errorf("%d bytes are left", s.bytes)
		}
	})
}
