package catalog

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/flottdb/flott/internal/sql/syntax"
)

func TestCreateHoldsUpOnlyChangesToItsName(t *testing.T) {
	for _, outcome := range []error{nil, errors.New("no commit")} {
		synctest.Test(t, func(t *testing.T) {
			c, ctx := New(), t.Context()
			create := func(ctx context.Context, database, name string, fill func() error) <-chan error {
				done := make(chan error, 1)
				go func() {
					done <- c.Create(ctx, &Entry{Database: database, Name: name, Relation: &Relation{Table: &Table{}}}, fill)
				}()
				synctest.Wait()
				return done
			}
			set := func(name string, d *Database) error {
				return c.UpdateInTurn(ctx, func(s *Snapshot) (*Snapshot, error) { return s.WithDatabase(name, d), nil })
			}
			succeed, finish := func() error { return nil }, make(chan error)
			held := func() error { return <-finish }

			first := create(ctx, DefaultDatabase, "t", held)
			second := create(ctx, DefaultDatabase, "t", succeed)
			impatient, cancel := context.WithCancel(ctx)
			third := create(impatient, DefaultDatabase, "t", succeed)
			cancel()
			if err := errors.Join(set("d", &Database{}), <-create(ctx, DefaultDatabase, "u", succeed), <-create(ctx, "d", "t", succeed)); err != nil {
				t.Fatal(err)
			}
			if err := <-third; !errors.Is(err, context.Canceled) || len(second) > 0 {
				t.Fatalf("got %v, and %d rivals did not wait", err, len(second))
			}
			finish <- outcome
			if a, b := <-first, <-second; !errors.Is(a, outcome) || (a == nil) == (b == nil) {
				t.Errorf("got %v and %v", a, b)
			}

			first, dropped := create(ctx, "d", "v", held), make(chan error, 1)
			go func() { dropped <- set("d", nil) }()
			if synctest.Wait(); len(dropped) > 0 {
				t.Error("the database was dropped under a commit")
			}
			finish <- outcome
			if a, b := <-first, <-dropped; !errors.Is(a, outcome) || b != nil || c.Snapshot().Databases.Get("d") != nil {
				t.Errorf("got %v, %v and %v", a, b, c.Snapshot().Databases)
			}
		})
	}
}

func TestCreateWhereTheNameIsTaken(t *testing.T) {
	table := func(path string) *Relation {
		return &Relation{Table: &Table{Path: path}}
	}
	for _, test := range []struct {
		entry  Entry
		filled bool
		err    string
	}{
		{Entry{Relation: table("/a"), At: syntax.Pos{Line: 1, Column: 14}}, false, `line 1, column 14: table "t" already exists`},
		{Entry{Relation: table("/a"), IfNotExists: true}, false, "<nil>"},
		{Entry{Relation: table("/a"), resumed: true}, true, "<nil>"},
		{Entry{Relation: table("/b"), resumed: true}, false, `a table or view "t" already exists`},
	} {
		c, filled := New(), false
		if err := c.Create(t.Context(), &Entry{Database: DefaultDatabase, Name: "t", Relation: table("/a")}, func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		test.entry.Database, test.entry.Name = DefaultDatabase, "t"
		if err := c.Create(t.Context(), &test.entry, func() error { filled = true; return nil }); fmt.Sprint(err) != test.err || filled != test.filled {
			t.Errorf("%+v: got %v, filled %v", test.entry, err, filled)
		}
	}
}
