package flight

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
)

func TestCookieJarTellsLostSessionsFromBlankOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newCookieJar(time.Hour, 0)
		changed, blank := r.newCookie(), r.newCookie()
		first, _, _ := r.find(auth.Admin, changed, true)
		if again, newer, _ := r.find(auth.Admin, changed, false); first == nil || again != first || newer != "" {
			t.Errorf("found %p and then %p, with the cookie %q", first, again, newer)
		}
		_, blank, _ = r.find(auth.Admin, blank, false)
		time.Sleep(2 * time.Hour)
		for cookie, lost := range map[string]bool{changed: true, blank: false, r.newCookie(): false, newCookieJar(time.Hour, 0).newCookie(): true, "nonsense": true} {
			if found, _, _ := r.find(auth.Admin, cookie, false); (found == nil) != lost {
				t.Errorf("%s: found %p", cookie, found)
			}
		}
	})
}
