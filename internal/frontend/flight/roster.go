package flight

import (
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/sql"
)

// roster finds the session of a cookie.
//
// A client gets its session's name in its first answer, because Go's client misses a cookie that comes with an update's count.
// Nothing is kept until the session changes, so a name that is not on the shelf means a blank session or a lost one. A lost one must
// not pass for blank, where the same names could mean other tables. To tell them apart, sessions are numbered as they are shelved, and
// a cookie carries the last number that had been given out while its session was blank. If no higher one was lost, it still is.
type roster struct {
	// id tells this process's cookies from those of others.
	id    string
	shelf *shelf[*session]
	lost  atomic.Uint64

	mu     sync.Mutex
	latest uint64
}

type session struct {
	name   string
	number uint64
	// changing lets one change at a time derive the next state.
	changing sync.Mutex
	state    atomic.Pointer[sql.Session]
}

const cookieFormat = "%26s.%26s.%d"

func newRoster(timeout time.Duration) *roster {
	r := &roster{id: rand.Text()}
	r.shelf = newShelf(maxSessions, maxShelfBytes, timeout, func(s *session) { r.lost.Store(max(r.lost.Load(), s.number)) })
	return r
}

// newCookie names a blank session.
func (r *roster) newCookie() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return fmt.Sprintf(cookieFormat, r.id, rand.Text(), r.latest)
}

// find returns nil for a session that is lost. A blank one is shelved if it is to change, and otherwise may have a newer cookie.
func (r *roster) find(cookie string, toChange bool) (found *session, newer string) {
	var id, name string
	var blankAt uint64
	if _, err := fmt.Sscanf(cookie, cookieFormat, &id, &name, &blankAt); err != nil || id != r.id {
		return nil, ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if kept, ok := r.shelf.get(name); ok || blankAt < r.lost.Load() {
		return kept, ""
	}
	found = &session{name: name}
	if toChange {
		r.latest++
		found.number = r.latest
		r.shelf.put(name, found, 0)
	} else if blankAt != r.latest {
		newer = fmt.Sprintf(cookieFormat, id, name, r.latest)
	}
	return found, newer
}
