package join

import (
	"context"
	"math"
	"sync"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

const (
	holder = "the build side of a join"
	// longChain is the length from which testing every row of a chain is slower than searching for the matches.
	longChain = 32
	// chainBytesPerRow is about what the links and their index take.
	chainBytesPerRow = 20
)

// table is a join's build side. The tasks of one TaskManager share the table of a broadcast: whichever of them are
// there fill it together, and the last to see the input end indexes it. It does not change once ready is closed.
type table struct {
	spec  []*pb.JoinKey
	rows  *vector.Batch
	keys  vector.Batch
	index index
	next  []link
	// ranges, if set, has an index for each branch of the join's condition, in place of index and next.
	ranges []*rangeIndex
	// indexBytesPerRow is charged in advance.
	indexBytesPerRow int64
	// sorted says that the rows, and the probe rows, come in the order of their keys.
	sorted bool
	// unique says that no chain is longer than one row.
	unique bool
	// spilled, if set, has all the rows instead, because they did not fit.
	spilled *spill.Partitions
	columns []types.Type

	mu      sync.Mutex
	reserve *memory.Reservation
	fillers int
	sealed  bool
	err     error
	ready   chan struct{}
}

func (j *tableJoin) newTable() *table {
	t := &table{
		spec: j.spec.GetKeys(), columns: j.buildColumns, rows: vector.NewBatch(j.buildColumns), ready: make(chan struct{}),
		reserve: j.step.Memory.Reserve(holder), indexBytesPerRow: chainBytesPerRow,
	}
	if s := j.matcher.searcher; s != nil {
		t.indexBytesPerRow = max(t.indexBytesPerRow, s.bytesPerRow())
	}
	return t
}

// fill returns once the table is ready.
func (t *table) fill(ctx context.Context, step *operator.Step, inlet operator.Inlet, s *searcher) error {
	if t.enter() {
		if err := t.drain(ctx, step, inlet); t.leave(err) {
			if t.err == nil {
				t.err = t.complete(ctx, step, s)
			}
			close(t.ready)
			return t.err
		} else if err != nil {
			return err
		}
	}
	if err := operator.Await(ctx, step.CPU, t.ready); err != nil {
		return err
	}
	return t.err
}

func (t *table) enter() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fillers++
	return !t.sealed
}

// leave reports whether the caller was the last to fill the table.
func (t *table) leave(err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
	t.fillers--
	t.sealed = t.fillers == 0
	return t.sealed
}

func (t *table) drain(ctx context.Context, step *operator.Step, inlet operator.Inlet) error {
	for {
		b, err := inlet.Next(ctx)
		if b == nil || err != nil {
			return err
		}
		if err := t.add(b, step); err != nil {
			return err
		}
		if err := step.CPU.Yield(ctx); err != nil {
			return err
		}
	}
}

func (t *table) add(b *vector.Batch, step *operator.Step) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.spilled != nil {
		return t.spilled.Add(b)
	}
	if t.keep(b) {
		return nil
	}
	if t.spilled, err = step.Spill.NewPartitions(t.columns, buildKeys(t.spec), 1, t.reserve.Share()); err != nil {
		return err
	}
	defer t.release()
	return spill.InBlocks(t.rows, spillStepBytes, t.spilled.Add)
}

// keep adds rows in memory, and reports whether there is room for more.
func (t *table) keep(b *vector.Batch) bool {
	// The cap keeps row numbers and text offsets within 32 bits.
	const maxBytes = math.MaxUint32 - 1<<30
	t.rows.Append(b)
	size := t.rows.Footprint() + int64(t.rows.Len)*t.indexBytesPerRow
	return t.reserve.HoldLasting(size) && size < maxBytes
}

func buildKeys(keys []*pb.JoinKey) []uint32 { return xslices.Map(keys, (*pb.JoinKey).GetBuild) }

func seal(partitions *spill.Partitions, step *operator.Step) error {
	bytes, err := partitions.Seal()
	step.Stats.SpilledBytes += bytes
	return err
}

// complete ends the filling.
func (t *table) complete(ctx context.Context, step *operator.Step, s *searcher) error {
	if t.spilled != nil {
		return seal(t.spilled, step)
	}
	return t.buildIndex(ctx, step.CPU, s)
}

// buildIndex makes the table ready to be probed. The searcher may be nil.
func (t *table) buildIndex(ctx context.Context, cpu operator.CPU, s *searcher) error {
	if err := t.chain(ctx, cpu); err != nil {
		return err
	}
	size := memory.SizeOf(t.next) + t.index.footprint()
	if s != nil && !t.unique && t.hasLongChain() {
		t.releaseIndexes()
		if err := s.index(ctx, t); err != nil {
			return err
		}
		size = 0
		for _, x := range t.ranges {
			size += x.footprint()
		}
	}
	t.reserve.Hold(t.rows.Footprint() + size)
	return nil
}

func (t *table) hasLongChain() bool {
	for _, at := range t.next {
		for length := 2; at != 0; length++ {
			if length == longChain {
				return true
			}
			at = t.next[at-1]
		}
	}
	return false
}

// chain links the rows that may have equal keys, and indexes the chains.
func (t *table) chain(ctx context.Context, cpu operator.CPU) (err error) {
	t.keys.View(t.rows, buildKeys(t.spec))
	// A row with a NULL in a plain key matches nothing, so it is in no chain.
	var skipped vector.Bitmap
	nullsMatch := false
	for _, key := range t.spec {
		col := t.rows.Cols[key.GetBuild()]
		if key.GetNullsEqual() {
			nullsMatch = nullsMatch || col.Nulls.Any()
			continue
		}
		if len(col.Nulls) > 0 && skipped == nil {
			skipped = make(vector.Bitmap, len(col.Nulls))
		}
		for w, word := range col.Nulls {
			skipped[w] |= word
		}
	}

	t.next = memory.Zeroed[link](t.rows.Len)
	if len(t.spec) == 0 {
		t.index = newWholeIndex(t.next)
	} else if t.sorted {
		t.index = newMergeIndex(&t.keys, skipped, t.next)
	} else if least, words, ok := t.rankRange(); ok && !nullsMatch {
		t.index, err = newRankIndex(ctx, cpu, t.keys.Cols[0], least, words, t.next)
	} else {
		t.index, err = newHashIndex(ctx, cpu, &t.keys, skipped, t.next)
	}
	if err != nil {
		return err
	}
	var chained link
	for _, next := range t.next {
		chained |= next
	}
	t.unique = chained == 0
	return nil
}

func (t *table) rankRange() (least int64, words int, ok bool) {
	if len(t.keys.Cols) != 1 || t.keys.Cols[0].Layout() != vector.LayoutInts {
		return 0, 0, false
	}
	return rankRange(t.keys.Cols[0])
}

// Close frees the table, leaving it empty.
func (t *table) Close() {
	t.release()
	t.spilled.Close()
	t.spilled = nil
}

func (t *table) release() {
	t.rows.Release()
	t.releaseIndexes()
	t.reserve.Release()
}

func (t *table) releaseIndexes() {
	for _, x := range t.ranges {
		x.release()
	}
	memory.Free(t.next)
	if t.index != nil {
		t.index.release()
	}
	t.next, t.index, t.ranges = nil, nil, nil
}
