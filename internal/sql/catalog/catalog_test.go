package catalog

import (
	"errors"
	"fmt"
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
		if got := test.snapshot.Relations(DefaultDatabase); got.Len() != test.relations || test.snapshot.Revision != test.revision {
			t.Errorf("revision %d has %v, want revision %d with %d", test.snapshot.Revision, Names(got), test.revision, test.relations)
		}
	}
}
