// Package store keeps what a JobManager knows of its jobs: their plans, their checkpoints and their outcomes.
// Everything in it is safe for concurrent use. A message that was put in a store, or came from one, must not be changed.
package store

import (
	"context"
	"errors"

	pb "github.com/flottdb/flott/api/flott/v1"
)

var (
	// ErrFenced marks a change that was refused because the JobManager no longer leads.
	ErrFenced = errors.New("this JobManager is no longer the leader")
	// ErrUnreadable marks a record that is damaged, or of a newer format. The error names the record, which is left as it is.
	ErrUnreadable = errors.New("it was left untouched")
)

// ExecutionPlanStore keeps the plans of the jobs that have not ended.
type ExecutionPlanStore interface {
	Put(ctx context.Context, plan *pb.ExecutionPlan) error
	// Get returns nil if the job has no plan.
	Get(ctx context.Context, jobID string) (*pb.ExecutionPlan, error)
	// Remove does nothing if the job has no plan.
	Remove(ctx context.Context, jobID string) error
	// JobIDs includes the jobs whose plans are unreadable.
	JobIDs(ctx context.Context) ([]string, error)
	// Durable reports whether the store outlasts its process. If not, no call waits or fails.
	Durable() bool
}

// JobResultStore keeps the outcomes of the jobs that have ended, within job-result-store.max-results and .ttl.
type JobResultStore interface {
	// Put replaces any earlier result of the job.
	Put(ctx context.Context, result *pb.JobResult) error
	// Get returns nil if the job has no result.
	Get(ctx context.Context, jobID string) (*pb.JobResult, error)
	// Durable reports whether the store outlasts its process. If not, no call waits or fails.
	Durable() bool
}

// CompletedCheckpointStore keeps the manifests of one job's completed stages.
type CompletedCheckpointStore interface {
	Add(ctx context.Context, checkpoint *pb.Checkpoint) error
	// All returns the checkpoints in the order of their ids.
	All(ctx context.Context) ([]*pb.Checkpoint, error)
	// Clear removes them all.
	Clear(ctx context.Context) error
}

// CheckpointIDCounter numbers one job's attempts from 1. No number is given twice, whichever JobManager asks.
type CheckpointIDCounter interface {
	Next(ctx context.Context) (uint64, error)
	// Last returns the latest number given, or 0.
	Last(ctx context.Context) (uint64, error)
	// Clear removes the counter.
	Clear(ctx context.Context) error
}

// CheckpointFactory makes the checkpoint stores of jobs.
type CheckpointFactory interface {
	// Open does no I/O. directory is the job's own in execution.checkpointing.dir. If it is empty, both are in memory.
	Open(jobID, directory string) (CompletedCheckpointStore, CheckpointIDCounter)
	// JobIDs returns the jobs that have records outside their own directories.
	JobIDs(ctx context.Context) ([]string, error)
}

// Jobs is the stores of one JobManager.
type Jobs struct {
	Plans       ExecutionPlanStore
	Results     JobResultStore
	Checkpoints CheckpointFactory
}
