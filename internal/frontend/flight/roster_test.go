package flight

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestRosterTellsLostSessionsFromBlankOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoster(time.Hour)
		changed, blank := r.newCookie(), r.newCookie()
		first, _ := r.find(changed, true)
		if again, newer := r.find(changed, false); first == nil || again != first || newer != "" {
			t.Errorf("found %p and then %p, with the cookie %q", first, again, newer)
		}
		_, blank = r.find(blank, false)
		time.Sleep(2 * time.Hour)
		for cookie, lost := range map[string]bool{changed: true, blank: false, r.newCookie(): false, newRoster(time.Hour).newCookie(): true, "nonsense": true} {
			if found, _ := r.find(cookie, false); (found == nil) != lost {
				t.Errorf("%s: found %p", cookie, found)
			}
		}
	})
}
