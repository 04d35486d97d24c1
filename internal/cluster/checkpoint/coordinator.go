// Package checkpoint keeps the record of a recoverable job's progress, and the directory of its rows.
package checkpoint

import (
	"context"
	"errors"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/statebackend"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
)

// Coordinator numbers one job's attempts, and commits a manifest for each that completes. It is not safe for concurrent use.
//
// An attempt takes its number before it is deployed, and writes only below that number. So an attempt that is
// lost, even one that still runs on a frozen TaskManager, cannot touch what another has written.
type Coordinator struct {
	completed store.CompletedCheckpointStore
	counter   store.CheckpointIDCounter
	directory string
	latest    map[uint32]*pb.Checkpoint
}

// NewCoordinator does no I/O. The directory is the job's own. Without one, the coordinator's stores are in memory.
func NewCoordinator(stores store.CheckpointFactory, jobID, directory string) *Coordinator {
	c := &Coordinator{directory: directory}
	c.completed, c.counter = stores.Open(jobID, directory)
	return c
}

// Restore reads what earlier JobManagers have completed, and returns how many attempts they began and did not.
func (c *Coordinator) Restore(ctx context.Context) (lost int, err error) {
	all, err := c.completed.All(ctx)
	if err != nil {
		return 0, err
	}
	for _, checkpoint := range all {
		c.note(checkpoint)
	}
	begun, err := c.counter.Last(ctx)
	return max(int(begun)-len(all), 0), err
}

func (c *Coordinator) note(checkpoint *pb.Checkpoint) {
	if c.latest == nil {
		c.latest = map[uint32]*pb.Checkpoint{}
	}
	c.latest[checkpoint.Vertex] = checkpoint
}

// Completed returns the latest checkpoint of a vertex, or nil.
func (c *Coordinator) Completed(vertex int) *pb.Checkpoint { return c.latest[uint32(vertex)] }

// Begin returns a new attempt at a vertex.
func (c *Coordinator) Begin(ctx context.Context, vertex int) (*pb.Stage, error) {
	id, err := c.counter.Next(ctx)
	if err != nil {
		return nil, err
	}
	stage := &pb.Stage{Vertex: uint32(vertex), Checkpoint: id, Completed: make([]uint64, vertex)}
	for earlier := range vertex {
		stage.Completed[earlier] = c.Completed(earlier).GetId()
	}
	return stage, nil
}

// Complete commits the manifest of an attempt. After an error the manifest may be stored or not, so its rows must stay.
func (c *Coordinator) Complete(ctx context.Context, checkpoint *pb.Checkpoint) error {
	err := c.completed.Add(ctx, checkpoint)
	if err == nil {
		c.note(checkpoint)
	}
	return err
}

// Abandon removes the rows of an attempt that was never given to Complete.
func (c *Coordinator) Abandon(ctx context.Context, fsys *fs.System, stage *pb.Stage) error {
	return RemoveDirectory(ctx, fsys, statebackend.AttemptDirectory(c.directory, stage.Checkpoint))
}

// Dispose removes the manifests and the counter.
func (c *Coordinator) Dispose(ctx context.Context) error {
	return errors.Join(c.completed.Clear(ctx), c.counter.Clear(ctx))
}
