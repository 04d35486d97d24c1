package statebackend

import (
	"context"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/exchange"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
)

// spool holds the rows of a pipelined task's blocking edges in one file. It implements exchange.Queue.
type spool struct {
	*output
	columns []types.Type
	written fs.File
}

// Spool returns the queue of a task's blocking edges. The JobManager removes its file when the job ends.
func (b *Backend) Spool(task *operator.Task) exchange.Queue {
	columns := yielded(task, task.Vertex)
	return &spool{columns: columns, output: &output{
		fsys: b.fsys, task: task, directory: fs.Join(b.spec.Directory, "spool"), memory: task.Memory.Reserve("a blocking edge"),
		edges: []*edgeWriter{{
			spec: &pb.Edge{Distribution: pb.Edge_GATHER}, name: fmt.Sprintf("vertex-%d-%d", task.Vertex, task.Index), columns: columns,
			blocks: make([]block, 1), blockBytes: maxBlockBytes,
		}},
	}}
}

func (s *spool) begun() bool { return s.edges[0].file != nil }

func (s *spool) Add(ctx context.Context, b *vector.Batch) error {
	if !s.begun() {
		if _, err := s.Open(ctx); err != nil {
			return err
		}
	}
	_, err := s.Push(ctx, b)
	return err
}

func (s *spool) Settle(ctx context.Context) (int64, error) {
	if !s.begun() {
		return 0, nil
	}
	if err := s.Finish(ctx); err != nil {
		return 0, err
	}
	files, err := list(lend(ctx, s.task, nil), s.fsys, fs.Join(s.directory, s.edges[0].name))
	if err != nil {
		return 0, err
	}
	s.written = files[0]
	return s.written.Size, nil
}

func (s *spool) Each(ctx context.Context, cpu operator.CPU, visit func(b *vector.Batch) (more bool, err error)) error {
	if !s.begun() {
		return nil
	}
	file, err := openFile(fs.WithTask(ctx, fs.Task{Wait: cpu.Wait}), s.fsys, s.written, 0)
	if err != nil {
		return err
	}
	defer file.from.Close()
	b := vector.NewBatch(s.columns)
	defer b.Release()
	for more := true; more && err == nil; {
		if more, err = file.next(b); more {
			more, err = visit(b)
		}
	}
	return err
}
