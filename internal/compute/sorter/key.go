// Package sorter orders rows: in memory on normalized keys, on disk when they do not fit, and across sorted streams.
//
// Rows stay where they were stored, in a table. A keyLayout packs as much of their keys as fits into a few words, the
// SorterFactory picks the kernel for that width, and the result is a list of row references through which the payload is
// gathered once, on its way out. Sorter and Merger are the ways in. Both keep equal rows in the order of their arrival.
package sorter

import (
	"fmt"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Key is one column of an order.
type Key struct {
	Column     int
	Descending bool
	// NullsLast says where NULLs stand in the output, whatever the direction.
	NullsLast bool
}

func checkKeys(keys []Key, columns []types.Type) error {
	for i, k := range keys {
		if k.Column < 0 || k.Column >= len(columns) {
			return fmt.Errorf("sort key %d is column %d, but there are %d columns", i+1, k.Column, len(columns))
		}
		if t := columns[k.Column]; t.Kind.IsNested() {
			return fmt.Errorf("sort key %d has type %s, which has no order", i+1, t)
		}
	}
	return nil
}

// compare orders row i of a and row j of b.
func (k Key) compare(a *vector.Vector, i int, b *vector.Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		switch aNull {
		case bNull:
			return 0
		case k.NullsLast:
			return 1
		default:
			return -1
		}
	}
	if k.Descending {
		return vector.Compare(b, j, a, i)
	}
	return vector.Compare(a, i, b, j)
}

// Compare orders row i of a and row j of b by the keys.
func Compare(keys []Key, a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, k := range keys {
		if c := k.compare(a.Cols[k.Column], i, b.Cols[k.Column], j); c != 0 {
			return c
		}
	}
	return 0
}
