package catalog

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
)

func TestSnapshotsNeverChange(t *testing.T) {
	c := New()
	before := c.Snapshot()
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if err := c.CreateTable(&pb.Table{Name: fmt.Sprint("t", i%10)}); err != nil && !errors.Is(err, ErrExists) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	full := c.Snapshot()
	if err := c.DropTable("t3"); err != nil {
		t.Fatal(err)
	}
	if err := c.DropTable("t3"); !errors.Is(err, ErrNotFound) {
		t.Errorf("the second drop gave %v", err)
	}
	for _, test := range []struct {
		snapshot *Snapshot
		tables   int
		version  uint64
	}{{before, 0, 0}, {full, 10, 10}, {c.Snapshot(), 9, 11}} {
		if names := test.snapshot.TableNames(); len(names) != test.tables || test.snapshot.Version() != test.version {
			t.Errorf("version %d has %v, want version %d with %d tables", test.snapshot.Version(), names, test.version, test.tables)
		}
	}
}

func TestExactNameComesFirst(t *testing.T) {
	c := New()
	if err := errors.Join(c.CreateTable(&pb.Table{Name: "ab"}), c.CreateTable(&pb.Table{Name: "AB"})); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"ab": 1, "AB": 1, "Ab": 2, "a": 0} {
		if got := c.Snapshot().Tables(name); len(got) != want {
			t.Errorf("%q finds %v, want %d tables", name, got, want)
		}
	}
}
