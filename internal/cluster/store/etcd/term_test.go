package etcd

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/cluster/store"
)

var errBroken = status.Error(codes.Unavailable, "the connection broke")

func loseAnswer(send func() error) error {
	if err := send(); err != nil {
		return err
	}
	return errBroken
}

func isFenced(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, store.ErrFenced) {
		t.Fatalf("got %v, want ErrFenced", err)
	}
}

func TestLostAnswers(t *testing.T) {
	c := newCluster(t)
	s := c.lead()
	_, counter := s.Jobs.Checkpoints.Open("a", "unused")
	for i, text := range []string{"first", "second"} {
		c.next = loseAnswer
		equal(t, must(counter.Next(t.Context()))(t), uint64(i+1))
		c.next = loseAnswer
		check(t, s.Catalog.Save([]byte(text)))
		equal(t, c.next == nil, true)
		equal(t, load(t, s.Catalog), text)
		equal(t, len(c.files("catalog")), 1)
	}
	check(t, s.Blobs.Put(hash, archive))
	c.next = loseAnswer
	check(t, s.Blobs.Delete(hash))
	equal(t, len(c.files("bundles"))+len(must(s.Blobs.List())(t)), 0)
}

func TestLateRequestChangesNothing(t *testing.T) {
	c := newCluster(t)
	s := c.lead()
	var late func() error
	c.next = func(send func() error) error { late = send; return errBroken }
	check(t, s.Catalog.Save([]byte("first")))
	check(t, s.Catalog.Save([]byte("second")))
	check(t, late())
	equal(t, load(t, s.Catalog), "second")
}

func TestCallsWaitForEtcd(t *testing.T) {
	c := newCluster(t)
	term, end := context.WithCancel(t.Context())
	defer end()
	s := must(c.elect(term))(t)
	_, counter := s.Jobs.Checkpoints.Open("a", "unused")
	c.server.Stop()
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := counter.Next(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	saved := make(chan error)
	save := func() { saved <- s.Catalog.Save([]byte("kept")) }
	go save()
	c.server.Restart()
	check(t, <-saved)
	equal(t, must(counter.Next(t.Context()))(t), 1)

	c.server.Stop()
	go save()
	end()
	isFenced(t, <-saved)
}

func TestRefusalIsNotRepeated(t *testing.T) {
	c := newCluster(t)
	s := c.lead()
	c.next = func(func() error) error {
		return status.Error(codes.ResourceExhausted, "etcdserver: mvcc: database space exceeded")
	}
	mentions(t, s.Catalog.Save(nil), prefix+"stores/catalog/current", "database space exceeded")
	check(t, s.Catalog.Save(nil))
	equal(t, len(c.files("catalog")), 1)
}

func TestLeaderPausedInAChange(t *testing.T) {
	c := newCluster(t)
	var successor *Stores
	pause := func(before bool) func(func() error) error {
		return func(send func() error) (err error) {
			if !before {
				err = send()
			}
			successor = c.lead()
			check(t, successor.Blobs.Put(hash, archive))
			check(t, successor.Catalog.Save([]byte("the successor's")))
			if before {
				err = send()
			}
			return err
		}
	}
	for _, beforeItsRequest := range []bool{true, false} {
		for _, change := range []func(*Stores) error{
			func(s *Stores) error { return s.Blobs.Delete(hash) },
			func(s *Stores) error { return s.Blobs.Put(hash, archive) },
			func(s *Stores) error { return s.Catalog.Save([]byte("stale")) },
		} {
			s := c.lead()
			check(t, s.Blobs.Put(hash, archive))
			c.next = pause(beforeItsRequest)
			if err := change(s); beforeItsRequest {
				isFenced(t, err)
			}
			equal(t, string(must(successor.Blobs.Get(hash))(t)), "the archive")
			equal(t, load(t, successor.Catalog), "the successor's")
			equal(t, len(c.files("bundles"))+len(c.files("catalog")), 2)
		}
	}
}
