package statebackend

import (
	"context"
	"sync/atomic"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
)

// Inputs is the files of the edges that lead to a stage, for the stage's tasks on one TaskManager.
type Inputs map[int]*edgeFiles

type edgeFiles struct {
	fsys  *fs.System
	spec  *pb.Edge
	files []fs.File
	// taken counts the files of a broadcast edge that some local task has begun to read.
	taken atomic.Int64
}

// Inputs lists the files that the stage's producers have left.
func (b *Backend) Inputs(ctx context.Context, g *pb.JobGraph) (Inputs, error) {
	inputs, stage := Inputs{}, b.spec.Stage
	for e, spec := range g.Edges {
		if spec.To != stage.Vertex {
			continue
		}
		files, err := listFiles(ctx, b.fsys, AttemptDirectory(b.spec.Directory, stage.Completed[spec.From]), e, int(g.Vertices[spec.From].Parallelism))
		if err != nil {
			return nil, err
		}
		inputs[e] = &edgeFiles{fsys: b.fsys, spec: spec, files: files}
	}
	return inputs, nil
}

// Inlet returns a task's end of an edge.
func (in Inputs) Inlet(task *operator.Task, edge int) operator.Inlet {
	e := in[edge]
	i := &inlet{task: task, edge: e, columns: yielded(task, int(e.spec.From)), memory: task.Memory.Reserve("a stage's input"), cursors: map[int]*cursor{}, stride: 1}
	if consumersOf(task.Graph, e.spec) > 1 {
		i.consumer = task.Index
	}
	if e.spec.Distribution == pb.Edge_FORWARD {
		i.upcoming, i.stride = task.Index, int(task.Graph.Vertices[task.Vertex].Parallelism)
	}
	return i
}

// inlet implements operator.Inlet.
type inlet struct {
	task     *operator.Task
	edge     *edgeFiles
	columns  []types.Type
	consumer int
	// Next reads the producers upcoming, upcoming+stride and so on, one after another.
	upcoming, stride int
	current          *cursor
	// cursors are those of NextFrom, by producer.
	cursors map[int]*cursor

	memory *memory.Reservation
	held   int64
	closed bool
}

// cursor is a place in one producer's file. It has no file once that has ended.
type cursor struct {
	file  *fileReader
	batch *vector.Batch
	bytes int64
}

func (i *inlet) Next(ctx context.Context) (*vector.Batch, error) {
	for !i.closed {
		if i.current == nil || i.current.file == nil {
			producer := i.upcoming
			if i.upcoming += i.stride; i.edge.spec.Distribution == pb.Edge_BROADCAST {
				producer = int(i.edge.taken.Add(1)) - 1
			}
			if producer >= len(i.edge.files) {
				break
			}
			var err error
			if i.current, err = i.open(ctx, producer); err != nil {
				return nil, err
			}
			i.current.file.readAhead()
		}
		if b, err := i.read(i.current); b != nil || err != nil {
			return b, err
		}
	}
	return nil, nil
}

func (i *inlet) NextFrom(ctx context.Context, producer int) (*vector.Batch, error) {
	if i.closed {
		return nil, nil
	}
	if i.cursors[producer] == nil {
		c, err := i.open(ctx, producer)
		if err != nil {
			return nil, err
		}
		i.cursors[producer] = c
	}
	return i.read(i.cursors[producer])
}

func (i *inlet) open(ctx context.Context, producer int) (*cursor, error) {
	file, err := openFile(lend(ctx, i.task, i.charge), i.edge.fsys, i.edge.files[producer], i.consumer)
	if err != nil {
		return nil, err
	}
	return &cursor{file: file, batch: vector.NewBatch(i.columns)}, nil
}

func (i *inlet) read(c *cursor) (*vector.Batch, error) {
	if c.file == nil {
		return nil, nil
	}
	if more, err := c.file.next(c.batch); !more {
		i.end(c)
		return nil, err
	}
	grown := c.batch.Footprint() - c.bytes
	if err := i.charge(grown); err != nil {
		return nil, err
	}
	c.bytes += grown
	return c.batch, nil
}

func (i *inlet) charge(bytes int64) error {
	err := i.memory.Pin(i.held + bytes)
	if err == nil || bytes < 0 {
		i.held += bytes
	}
	return err
}

func (i *inlet) end(c *cursor) {
	if c != nil && c.file != nil {
		c.file.from.Close()
		c.batch.Release()
		i.held -= c.bytes
		*c = cursor{}
	}
}

func (i *inlet) Close() {
	i.closed = true
	i.end(i.current)
	for _, c := range i.cursors {
		i.end(c)
	}
	i.memory.Release()
}

// ReadResult hands over the encoded batches of a job's last stage, always in the same order.
// Each is a buffer of package memory, which visit then owns.
func ReadResult(ctx context.Context, fsys *fs.System, directory string, checkpoint uint64, tasks int, visit func(encoded []byte) error) error {
	files, err := listFiles(ctx, fsys, AttemptDirectory(directory, checkpoint), resultEdge, tasks)
	for i := 0; i < len(files) && err == nil; i++ {
		err = readBlocks(ctx, fsys, files[i], visit)
	}
	return err
}

func readBlocks(ctx context.Context, fsys *fs.System, f fs.File, visit func(encoded []byte) error) error {
	file, err := openFile(ctx, fsys, f, 0)
	if err != nil {
		return err
	}
	defer file.from.Close()
	file.readAhead()
	for {
		block, err := file.block()
		if block == nil {
			return err
		}
		if err := visit(block); err != nil {
			return err
		}
	}
}
