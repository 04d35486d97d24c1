package spill

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// Fanout is the number of parts into which Partitions divides rows.
	Fanout = 32
	// MaxLevel is how often rows are worth dividing. What is still too large by then is one key.
	MaxLevel = 4

	blockRows = 1024
	// Smaller blocks would cost more in system calls than they save in memory.
	minPartBlockBytes = 8 << 10
)

// Partitions divides rows by the hash of their keys into parts of one file, so that each part can be worked on in memory.
// Rows with equal keys, NULLs included, meet in the part of the same number in all Partitions of one level.
type Partitions struct {
	Parts [Fanout]Part

	file    *File
	columns []types.Type
	keys    []uint32
	level   int
	// blockBytes is the size at which a part's pending rows are written.
	blockBytes int
	pending    [Fanout]*vector.Batch
	rows       [Fanout][]int32
	view       vector.Batch
	dense      *vector.Batch
}

// Part is some of the batches of a file.
type Part struct {
	Rows  int
	Bytes int64

	owner  *Partitions
	blocks []int64
}

// NewPartitions returns empty partitions. Level counts from 1, and is one more each time that a part is divided again.
// The rows on their way to disk take about half of share, the memory that the caller can count on.
func (s *Store) NewPartitions(columns []types.Type, keys []uint32, level int, share int64) (*Partitions, error) {
	file, err := s.Create()
	if err != nil {
		return nil, err
	}
	p := &Partitions{file: file, columns: columns, keys: keys, level: level, dense: &vector.Batch{}}
	p.blockBytes = int(min(max(share/(2*Fanout), minPartBlockBytes), maxBlockBytes))
	for _, key := range keys {
		p.dense.Cols = append(p.dense.Cols, vector.New(columns[key]))
	}
	for i := range p.Parts {
		p.Parts[i].owner, p.pending[i] = p, vector.NewBatch(columns)
	}
	return p, nil
}

// Add takes the rows of b that count.
func (p *Partitions) Add(b *vector.Batch) error {
	hashes := memory.Alloc[uint64](b.Rows())
	defer memory.Free(hashes)
	p.view.View(b, p.keys)
	vector.Hash(p.dense.Dense(&p.view).Cols, hashes)
	for i, row := range b.Selected() {
		// The level makes the division independent of earlier ones, and of the exchange's.
		part := vector.Partition(hashes[i]+uint64(p.level)*0x9e3779b97f4a7c15, Fanout)
		p.rows[part] = append(p.rows[part], row)
	}
	for part, pending := range p.pending {
		pending.AppendRows(b, p.rows[part])
		p.rows[part] = p.rows[part][:0]
		if pending.Len >= blockRows || pending.Size() >= p.blockBytes {
			if err := p.write(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Partitions) write(index int) error {
	part, pending, start := &p.Parts[index], p.pending[index], p.file.Size()
	if pending.Len == 0 {
		return nil
	}
	if err := p.file.Write(pending); err != nil {
		return err
	}
	part.blocks = append(part.blocks, start)
	part.Rows += pending.Len
	part.Bytes += p.file.Size() - start
	if pending.Footprint() > 4*int64(p.blockBytes) {
		pending.Release() // or a run of equal keys or long rows would leave a large buffer in every part
	}
	pending.Reset()
	return nil
}

// Seal writes what is still in memory, and returns the bytes spilled. After it, any number of goroutines may read the parts.
func (p *Partitions) Seal() (int64, error) {
	defer p.releaseBuffers()
	for part := range p.pending {
		if err := p.write(part); err != nil {
			return 0, err
		}
	}
	return p.file.Size(), nil
}

func (p *Partitions) releaseBuffers() {
	p.dense.Release()
	for _, pending := range p.pending {
		pending.Release()
	}
}

// Close frees the file. It does nothing to nil.
func (p *Partitions) Close() {
	if p != nil {
		p.releaseBuffers()
		p.file.Close()
	}
}

// Each calls visit with each batch of the part, in the same order every time, until it reports false.
// The batch has no selection, and is valid during the call.
func (p *Part) Each(visit func(b *vector.Batch) (more bool, err error)) error {
	b := vector.NewBatch(p.owner.columns)
	defer b.Release()
	for _, offset := range p.blocks {
		if _, err := p.owner.file.ReadAt(offset, b); err != nil {
			return err
		}
		if more, err := visit(b); !more || err != nil {
			return err
		}
	}
	return nil
}
