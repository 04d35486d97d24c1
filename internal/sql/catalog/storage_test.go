package catalog

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

var errDisk = errors.New("disk failed")

// watchedStore counts the bytes written, and passes each write through step.
type watchedStore struct {
	MemoryStore
	written int
	step    func(write func() error) error
}

func (s *watchedStore) do(bytes int, write func() error) error {
	if s.written += bytes; s.step != nil {
		return s.step(write)
	}
	return write()
}

func (s *watchedStore) Save(record []byte) error {
	return s.do(len(record), func() error { return s.MemoryStore.Save(record) })
}

func (s *watchedStore) SavePage(name string, content []byte) error {
	return s.do(len(content), func() error { return s.MemoryStore.SavePage(name, content) })
}

func (s *watchedStore) RemovePage(name string) error {
	return s.do(0, func() error { return s.MemoryStore.RemovePage(name) })
}

// reopened returns what a start would find now, and checks that it leaves no unused page.
func (s *watchedStore) reopened(t *testing.T) string {
	t.Helper()
	copied := &MemoryStore{s.record, maps.Clone(s.pages)}
	c := mustOpen(t, copied)
	if len(copied.pages) != len(c.storage.pages) {
		t.Fatalf("%d pages are stored, and %d used", len(copied.pages), len(c.storage.pages))
	}
	return spelled(t, c.Snapshot())
}

func mustOpen(t *testing.T, store Store) *Catalog {
	t.Helper()
	c, err := Open(store)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func viewOf(bytes int) *Relation { return &Relation{View: &View{Query: strings.Repeat("x", bytes)}} }

// randomChange touches several entries of any kind, some of them larger than a page.
func randomChange(random *rand.Rand, s *Snapshot) *Snapshot {
	for range 1 + random.IntN(4) {
		database, name := fmt.Sprint("d", random.IntN(3)), fmt.Sprint("n", random.IntN(5))
		switch random.IntN(10) {
		case 0:
			s = s.WithDatabase(database, nil)
		case 1:
			d := s.database(database)
			d.Comment = name
			s = s.WithDatabase(database, &d)
		case 2:
			s = s.WithFunction([]string{System, database}[random.IntN(2)], name, []*Function{nil, {"b", "e"}}[random.IntN(2)])
		case 3, 4:
			s = s.WithRelation(database, name, nil)
		default:
			s = s.WithRelation(database, name, viewOf([]int{10, 10, 10, pageBytes / 3, pageBytes}[random.IntN(5)]))
		}
	}
	return s
}

// Each write may fail, before or after it took effect, and the process may die after each.
func TestEveryInterruptionLeavesTheOldOrTheNewCatalog(t *testing.T) {
	version1, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(8) {
		random, store := rand.New(rand.NewPCG(seed, 0)), &watchedStore{}
		if seed%2 == 0 {
			store.record = version1
		}
		c := mustOpen(t, store)
		for range 8 {
			next := randomChange(random, c.Snapshot())
			next.Revision++
			before, after, failAt := spelled(t, c.Snapshot()), spelled(t, next), random.IntN(6)
			store.step = func(write func() error) (err error) {
				if failAt--; failAt != -1 || random.IntN(2) == 0 {
					err = write()
				}
				if got := store.reopened(t); got != before && got != after {
					t.Fatalf("seed %d: a crash leaves %.300s", seed, got)
				}
				if failAt == -1 {
					return errDisk
				}
				return err
			}
			want := after
			if err := c.Update(func(*Snapshot) (*Snapshot, error) { return next, nil }); errors.Is(err, ErrStore) && errors.Is(err, errDisk) {
				want = before
			} else if err != nil {
				t.Fatal(err)
			}
			if spelled(t, c.Snapshot()) != want || store.reopened(t) != want {
				t.Fatalf("seed %d: the catalog is not as the outcome of its change says", seed)
			}
		}
	}
}

func TestChangeCostsLittleInALargeCatalog(t *testing.T) {
	store := &watchedStore{}
	c := mustOpen(t, store)
	err := c.Update(func(s *Snapshot) (*Snapshot, error) {
		for i := range 10000 {
			s = s.WithRelation(DefaultDatabase, fmt.Sprint("t", i), viewOf(200))
		}
		return s, nil
	})
	pages := len(store.pages)
	allocations := testing.AllocsPerRun(5, func() {
		store.written, err = 0, errors.Join(err, put(c, "v", someView()), put(c, "v", nil))
	})
	if err != nil || store.written > 2*pageBytes+8<<10 || allocations > 1000 || len(store.pages) > pages+1 {
		t.Errorf("%d bytes, %v allocations, %d pages after %d, %v", store.written, allocations, len(store.pages), pages, err)
	}
}
