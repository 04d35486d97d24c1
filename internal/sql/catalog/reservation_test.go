package catalog

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestCreateHoldsUpOnlyChangesToItsName(t *testing.T) {
	errTaken := errors.New("taken")
	for _, outcome := range []error{nil, errors.New("no commit")} {
		synctest.Test(t, func(t *testing.T) {
			c, ctx := New(), t.Context()
			create := func(ctx context.Context, database, name string, fill func() error) <-chan error {
				done := make(chan error, 1)
				go func() {
					done <- c.Create(ctx, name, &Relation{Table: &Table{}}, func(current *Snapshot) (string, error) {
						if current.Relations(database)[name] != nil {
							return "", errTaken
						}
						return database, nil
					}, fill)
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
			if a, b := <-first, <-dropped; !errors.Is(a, outcome) || b != nil || c.Snapshot().Databases["d"] != nil {
				t.Errorf("got %v, %v and %v", a, b, c.Snapshot().Databases)
			}
		})
	}
}
