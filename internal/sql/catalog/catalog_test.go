package catalog

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
)

func put(c *Catalog, name string, r *Relation) error {
	return c.Update(func(s *Snapshot) (*Snapshot, error) { return s.WithRelation(DefaultDatabase, name, r), nil })
}

func someView() *Relation { return &Relation{View: &View{Query: "SELECT 1"}} }

func names(c *Catalog) []string { return Names(c.Snapshot().Relations(DefaultDatabase)) }

func TestSnapshotsNeverChange(t *testing.T) {
	c := New()
	before := c.Snapshot()
	var group sync.WaitGroup
	for i := range 10 {
		group.Go(func() {
			if err := put(c, fmt.Sprint("t", i), someView()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	full := c.Snapshot()
	if err := errors.Join(put(c, "t3", nil), c.Update(func(s *Snapshot) (*Snapshot, error) { return s, nil })); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		snapshot  *Snapshot
		relations int
		revision  uint64
	}{{before, 0, 0}, {full, 10, 10}, {c.Snapshot(), 9, 11}} {
		if got := test.snapshot.Relations(DefaultDatabase); len(got) != test.relations || test.snapshot.Revision != test.revision {
			t.Errorf("revision %d has %v, want revision %d with %d", test.snapshot.Revision, Names(got), test.revision, test.relations)
		}
	}
}

func TestExactNameComesFirst(t *testing.T) {
	one, other := map[string]*Relation{"ab": someView()}, map[string]*Relation{"ab": someView(), "AB": someView()}
	for name, want := range map[string][]string{"ab": {"ab"}, "AB": {"AB"}, "Ab": {"AB", "ab"}, "a": nil} {
		if got := Match(name, one, other); !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", name, got, want)
		}
	}
}

// lateStore takes a record and then reports a failure, as a failed sync of a directory does.
type lateStore struct {
	MemoryStore
	failure error
}

func (s *lateStore) Save(record []byte) error {
	return errors.Join(s.MemoryStore.Save(record), s.failure)
}

func TestFailedChangeIsNeitherSeenNorKept(t *testing.T) {
	store := &lateStore{}
	c, err := Open(store)
	if err != nil || put(c, "kept", someView()) != nil {
		t.Fatal(err)
	}
	store.failure = errors.New("disk failed")
	if err := put(c, "refused", someView()); !errors.Is(err, ErrStore) || !errors.Is(err, store.failure) {
		t.Errorf("got %v", err)
	}
	reopened, err := Open(store)
	if want := []string{"kept"}; err != nil || !slices.Equal(names(c), want) || !slices.Equal(names(reopened), want) {
		t.Errorf("the catalog has %v; reopening gave %v", names(c), err)
	}
}
