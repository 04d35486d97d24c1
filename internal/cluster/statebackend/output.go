package statebackend

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/exchange"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
)

const (
	blockRows = 2048
	// The consumers of an edge share edgeBufferBytes for blocks that are being filled, each within the bounds.
	edgeBufferBytes              = 2 << 20
	minBlockBytes, maxBlockBytes = 4 << 10, 256 << 10
)

// output writes a task's rows to one file for each of its edges. It implements operator.Operator.
type output struct {
	fsys       *fs.System
	task       *operator.Task
	directory  string
	edges      []*edgeWriter
	memory     *memory.Reservation
	storeBytes int64
}

// Output returns the sink of a task of the stage. The files are whole and durable once it has finished.
func (b *Backend) Output(task *operator.Task) operator.Operator {
	o := &output{fsys: b.fsys, task: task, directory: AttemptDirectory(b.spec.Directory, b.spec.Stage.Checkpoint), memory: task.Memory.Reserve("a stage's output")}
	add := func(edge int, spec *pb.Edge, consumers uint32) {
		o.edges = append(o.edges, &edgeWriter{
			spec: spec, name: fileName(edge, task.Index), columns: yielded(task, task.Vertex), turn: task.Index,
			blocks: make([]block, consumers), blockBytes: min(max(edgeBufferBytes/int64(consumers), minBlockBytes), maxBlockBytes),
		})
	}
	for e, spec := range task.Graph.Edges {
		if int(spec.From) == task.Vertex {
			add(e, spec, consumersOf(task.Graph, spec))
		}
	}
	if task.Vertex == len(task.Graph.Vertices)-1 {
		add(resultEdge, &pb.Edge{Distribution: pb.Edge_GATHER}, 1)
	}
	return o
}

// consumersOf counts the readers that a producer's file has blocks for. Only two kinds of edge divide a producer's rows.
func consumersOf(g *pb.JobGraph, edge *pb.Edge) uint32 {
	if edge.Distribution == pb.Edge_HASH || edge.Distribution == pb.Edge_REBALANCE {
		return g.Vertices[edge.To].Parallelism
	}
	return 1
}

// Open implements operator.Opener. A task without rows has its files too, so a missing file is never taken for an empty one.
func (o *output) Open(ctx context.Context) (_ bool, err error) {
	for _, e := range o.edges {
		if e.file, err = createFile(lend(ctx, o.task, o.charge), o.fsys, fs.Join(o.directory, e.name)); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (o *output) Push(_ context.Context, b *vector.Batch) (bool, error) {
	for _, e := range o.edges {
		if err := e.deal(b); err != nil {
			return false, err
		}
	}
	return true, o.charge(0)
}

func (o *output) charge(storeBytes int64) error {
	total := o.storeBytes + storeBytes
	for _, e := range o.edges {
		total += e.buffered
	}
	err := o.memory.Pin(total)
	if err == nil || storeBytes < 0 {
		o.storeBytes += storeBytes
	}
	return err
}

func (o *output) Finish(ctx context.Context) error {
	for _, e := range o.edges {
		for consumer := range e.blocks {
			if err := e.flush(consumer); err != nil {
				return err
			}
		}
		if err := commit(ctx, o.task, o.directory, e.file); err != nil {
			return err
		}
	}
	store, err := o.fsys.For(o.directory)
	if err == nil {
		err = o.task.CPU.Wait(ctx, func() error { return store.Sync(ctx, o.directory) })
	}
	return storageError(err)
}

func commit(ctx context.Context, task *operator.Task, directory string, file *fileWriter) error {
	if fs.IsRemote(directory) {
		return file.commit() // the store gives up the CPU itself
	}
	return task.CPU.Wait(ctx, file.commit)
}

func (o *output) Close() {
	for _, e := range o.edges {
		if e.file != nil {
			e.file.to.Abort()
		}
		for _, b := range e.blocks {
			if b.rows != nil {
				b.rows.Release()
			}
		}
		e.hasher.Release()
	}
	o.memory.Release()
}

// edgeWriter gathers each consumer's rows into blocks.
type edgeWriter struct {
	spec    *pb.Edge
	name    string
	columns []types.Type
	file    *fileWriter
	hasher  exchange.Hasher
	turn    int

	blocks               []block
	blockBytes, buffered int64
}

type block struct {
	rows  *vector.Batch
	bytes int64 // an estimate
}

func (e *edgeWriter) deal(b *vector.Batch) error {
	size := int64(b.Size())
	if e.spec.Distribution != pb.Edge_HASH || len(e.blocks) == 1 {
		e.turn = (e.turn + 1) % len(e.blocks)
		return e.add(e.turn, b, size)
	}
	part := vector.Batch{Cols: b.Cols, Len: b.Len}
	for consumer, selected := range e.hasher.Split(b, e.spec.HashColumns, len(e.blocks)) {
		if part.Sel = selected; len(selected) > 0 {
			if err := e.add(consumer, &part, size*int64(len(selected))/int64(b.Rows())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *edgeWriter) add(consumer int, b *vector.Batch, size int64) error {
	to := &e.blocks[consumer]
	if to.rows == nil {
		if b.Rows() >= blockRows || size >= e.blockBytes {
			return e.file.add(consumer, b)
		}
		to.rows = vector.NewBatch(e.columns)
	}
	to.rows.Append(b)
	to.bytes, e.buffered = to.bytes+size, e.buffered+size
	if to.rows.Len < blockRows && to.bytes < e.blockBytes {
		return nil
	}
	return e.flush(consumer)
}

func (e *edgeWriter) flush(consumer int) error {
	full := e.blocks[consumer]
	if full.rows == nil {
		return nil
	}
	defer full.rows.Release()
	e.blocks[consumer], e.buffered = block{}, e.buffered-full.bytes
	return e.file.add(consumer, full.rows)
}
