package flight

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql"
)

// cookieJar finds the session of a cookie.
//
// A client gets its session's name in its first answer, because Go's client misses a cookie that comes with an update's count.
// Nothing is kept until the session changes, so a name that is not kept means a blank session or a lost one. A lost one must
// not pass for blank, where the same names could mean other tables. To tell them apart, sessions are numbered as they are kept, and
// a cookie carries the last number that had been given out while its session was blank. If no higher one was lost, it still is.
type cookieJar struct {
	// id tells this process's cookies from those of others.
	id            string
	maxStateBytes int64
	changed       *session.Registry[*numbered]
	lost          atomic.Uint64

	mu     sync.Mutex
	latest uint64
}

type numbered struct {
	*session.Session
	name   string
	number uint64
}

const cookieFormat = "%26s.%26s.%d"

func newCookieJar(idle time.Duration, maxStateBytes int64) *cookieJar {
	j := &cookieJar{id: rand.Text(), maxStateBytes: maxStateBytes}
	j.changed = session.NewRegistry(session.Policy[*numbered]{
		Noun: "session", Missing: func(string) error { return errSessionGone }, MaxCount: maxSessions, MaxBytes: maxKeptBytes, Idle: idle,
		Discard: func(s *numbered) { j.lost.Store(max(j.lost.Load(), s.number)) },
	})
	return j
}

// newCookie names a blank session.
func (j *cookieJar) newCookie() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return fmt.Sprintf(cookieFormat, j.id, rand.Text(), j.latest)
}

// find fails for a session that is lost. A blank one is kept if it is to change, and otherwise may have a newer cookie.
func (j *cookieJar) find(caller auth.Caller, cookie string, toChange bool) (found *numbered, newer string, err error) {
	var id, name string
	var blankAt uint64
	if _, err := fmt.Sscanf(cookie, cookieFormat, &id, &name, &blankAt); err != nil || id != j.id {
		return nil, "", errSessionGone
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if found, err = j.changed.Get(caller, name); !errors.Is(err, errSessionGone) || blankAt < j.lost.Load() {
		return found, "", err
	}
	if toChange {
		j.latest++
		found = &numbered{session.New(func(next *sql.SessionState) error { return j.resize(name, next) }), name, j.latest}
		return found, "", j.changed.Put(caller.Name, name, found, 0)
	} else if blankAt != j.latest {
		newer = fmt.Sprintf(cookieFormat, id, name, j.latest)
	}
	return &numbered{Session: session.New(nil), name: name}, newer, nil
}

func (j *cookieJar) resize(name string, next *sql.SessionState) error {
	encoded, err := json.Marshal(next)
	if err != nil {
		return err
	} else if int64(len(encoded)) > j.maxStateBytes {
		return tooLarge("the session would be", j.maxStateBytes)
	}
	return j.changed.Resize(name, int64(len(encoded)))
}
