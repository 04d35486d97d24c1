package daemon

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// requests knows since when each connection to REST has been busy with a request.
type requests struct {
	mu    sync.Mutex
	began map[net.Conn]time.Time
}

func (r *requests) watch(conn net.Conn, state http.ConnState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if state == http.StateActive {
		r.began[conn] = time.Now()
	} else {
		delete(r.began, conn)
	}
}

// pending is a dispatcher.Pending. While an answer waits for a slow client to read it, its result looks forsaken.
// Later requests are left out, or a steady stream of short ones would hold up the drain.
func (r *requests) pending(since time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, began := range r.began {
		if began.Before(since) {
			return true
		}
	}
	return false
}
