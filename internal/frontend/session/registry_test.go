package session

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
)

func TestRegistryDiscardsTheLongestUnused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		discarded := ""
		s := NewRegistry(Policy[string]{MaxCount: 3, MaxBytes: 100, Idle: time.Minute, Missing: errors.New, Discard: func(name string) { discarded += name }})
		expect := func(why, want string) {
			t.Helper()
			synctest.Wait()
			if discarded != want {
				t.Fatalf("%s: discarded %q, want %q", why, discarded, want)
			}
		}
		for _, name := range []string{"a", "b", "c"} {
			_ = s.Put("", name, name, 10)
		}
		_, _ = s.Get(auth.Admin, "a")
		_ = s.Put("", "d", "d", 10)
		expect("too many", "b")
		_ = s.Resize("d", 85)
		expect("too large", "bc")
		time.Sleep(40 * time.Second)
		_, _ = s.Get(auth.Admin, "a")
		time.Sleep(40 * time.Second)
		expect("one expired", "bcd")
		_ = s.Put("", "e", "e", 10)
		s.Remove(auth.Admin, "e")
		time.Sleep(time.Hour)
		if expect("all expired", "bcda"); s.bytes != 0 {
			t.Errorf("%d bytes are left", s.bytes)
		}
	})
}

func TestRegistryKeepsOwnersApartAndClaimsOnce(t *testing.T) {
	ann, bob := auth.Caller{Name: "ann", Role: auth.RoleQuery}, auth.Caller{Name: "bob", Role: auth.RoleQuery}
	r := NewRegistry(Policy[int]{MaxCount: 1, Missing: errors.New, Evictable: func(int) bool { return false }})
	if first, second := r.Put("ann", "a", 1, 0), r.Put("ann", "b", 2, 0); first != nil || !errors.Is(second, ErrFull) {
		t.Fatal(first, second)
	}
	for _, use := range []func(auth.Caller, string) (int, error){r.Peek, r.Get, r.Claim} {
		r.Remove(bob, "a")
		if _, err := use(bob, "a"); !errors.Is(err, auth.ErrForbidden) {
			t.Errorf("another caller: %v", err)
		}
		if value, err := use(ann, "a"); value != 1 {
			t.Errorf("the owner: %v", err)
		}
	}
	inUse := func() bool { return r.Any(func(int, time.Time) bool { return false }) }
	if _, err := r.Claim(ann, "a"); err == nil || !inUse() {
		t.Error("a value was claimed twice, or is not in use")
	}
	if r.Remove(ann, "a"); inUse() {
		t.Error("a removed value is in use")
	}
	if r.Close(); !errors.Is(r.Put("ann", "c", 3, 0), ErrClosed) {
		t.Error("a closed registry took a value")
	}
}
