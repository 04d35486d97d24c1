package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// reservation keeps a relation's name, and its database, from any other change until ended is closed.
type reservation struct {
	database, name string
	ended          chan struct{}
}

type reservedError struct{ *reservation }

func (e reservedError) Error() string {
	return fmt.Sprintf("another statement is creating %q in %q", e.name, e.database)
}

// UpdateInTurn is Update, but waits for the end of a reservation in its way, and then calls change again.
func (c *Catalog) UpdateInTurn(ctx context.Context, change func(current *Snapshot) (*Snapshot, error)) error {
	for {
		err := c.Update(change)
		reserved, ok := errors.AsType[reservedError](err)
		if !ok {
			return err
		}
		select {
		case <-reserved.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Create adds a relation once fill has succeeded. Meanwhile the name is reserved, and other changes go on.
// place returns the database for it, or "" if there is nothing to do, and may be called several times.
func (c *Catalog) Create(ctx context.Context, name string, relation *Relation, place func(current *Snapshot) (string, error), fill func() error) error {
	var mine *reservation
	err := c.UpdateInTurn(ctx, func(current *Snapshot) (*Snapshot, error) {
		database, err := place(current)
		if database == "" || err != nil {
			return current, err
		}
		for _, r := range c.reserved {
			if r.database == database && r.name == name {
				return nil, reservedError{r}
			}
		}
		mine = &reservation{database, name, make(chan struct{})}
		c.reserved = append(c.reserved, mine)
		return current, nil
	})
	if mine == nil {
		return err
	}
	defer close(mine.ended)
	err = fill()
	return c.Update(func(current *Snapshot) (*Snapshot, error) {
		c.reserved = slices.DeleteFunc(c.reserved, func(r *reservation) bool { return r == mine })
		return current.WithRelation(mine.database, name, relation), err
	})
}
