package vector

import "github.com/flottdb/flott/internal/data/types"

// Runs finds where the runs of equal keys start in a stream of batches. NULL equals NULL.
type Runs struct {
	// last holds the keys of the last row seen.
	last   *Batch
	starts Scratch[bool]
}

// NewRuns returns a Runs for keys of the given types.
func NewRuns(keys []types.Type, arena *Arena) *Runs {
	return &Runs{last: arena.NewBatch(keys), starts: NewScratch[bool](arena)}
}

// Starts reports, for each row of keys that counts, whether it starts a run. The marks are valid until the next call.
func (r *Runs) Starts(keys *Batch) []bool {
	rows := keys.Selected()
	starts := r.starts.Take(len(rows))
	clear(starts)
	starts[0] = r.last.Len == 0
	for k, key := range keys.Cols {
		starts[0] = starts[0] || !Equal(key, int(rows[0]), r.last.Cols[k], 0)
		MarkUnequal(key, rows[1:], key, rows, starts[1:])
	}
	r.last.Reset()
	r.last.AppendRows(keys, rows[len(rows)-1:])
	return starts
}

// Restart makes the next row start a run.
func (r *Runs) Restart() { r.last.Reset() }
