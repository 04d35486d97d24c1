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

// Create makes an entry once fill has succeeded. Meanwhile the name is reserved, and other changes go on.
func (c *Catalog) Create(ctx context.Context, e *Entry, fill func() error) error {
	var mine *reservation
	err := c.UpdateInTurn(ctx, func(current *Snapshot) (*Snapshot, error) {
		if vacant, err := e.vacant(current); !vacant {
			return current, err
		}
		for _, r := range c.reserved {
			if r.database == e.Database && r.name == e.Name {
				return nil, reservedError{r}
			}
		}
		mine = &reservation{e.Database, e.Name, make(chan struct{})}
		c.reserved = append(c.reserved, mine)
		return current, nil
	})
	if mine == nil {
		return err
	}
	defer close(mine.ended)
	err = fill()
	err = c.Update(func(current *Snapshot) (*Snapshot, error) {
		c.reserved = slices.DeleteFunc(c.reserved, func(r *reservation) bool { return r == mine })
		return current.WithRelation(e.Database, e.Name, e.Relation), err
	})
	if errors.Is(err, ErrStore) {
		return fmt.Errorf("the rows are in %s, but no table names them: %w", e.Relation.Table.Path, err)
	}
	return err
}
