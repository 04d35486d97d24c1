package spill

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	minBlockBytes, maxBlockBytes = 256, 64 << 10
	blocksInBudget               = 4096
	maxBlockRows                 = 4096
)

// blockBytes returns the size to aim for in a block, of which a holder keeps a few dozen in memory.
func blockBytes(reserve *memory.Reservation) int64 {
	return min(max(reserve.Limit()/blocksInBudget, minBlockBytes), maxBlockBytes)
}

// InBlocks calls visit with one selection of b after another, each of about so many bytes if the rows are alike.
// The batch has no selection of its own.
func InBlocks(b *vector.Batch, bytes int64, visit func(block *vector.Batch) error) error {
	rowBytes := b.Footprint()/int64(max(b.Len, 1)) + 1
	rows := memory.Alloc[int32](int(min(max(bytes/rowBytes, 1), maxBlockRows)))
	defer memory.Free(rows)
	block := *b
	for from := 0; from < b.Len; from += len(rows) {
		block.Sel = vector.Count(rows[:min(len(rows), b.Len-from)], from)
		if err := visit(&block); err != nil {
			return err
		}
	}
	return nil
}
