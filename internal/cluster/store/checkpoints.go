package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/keylock"
	"github.com/flottdb/flott/internal/fs"
)

const manifestPrefix, counterName = "manifest-", "counter"

// checkpointFactory keeps a job's records in its keyspace, as JOB.NAME, or without one in the job's directory.
type checkpointFactory struct {
	files    *fs.System
	keyspace Keyspace
	counting keylock.Locks
}

// CheckpointsOn returns the CheckpointFactory that keeps the records of all jobs in one keyspace.
func CheckpointsOn(keyspace Keyspace) CheckpointFactory {
	return &checkpointFactory{keyspace: keyspace}
}

func (f *checkpointFactory) Open(jobID, directory string) (CompletedCheckpointStore, CheckpointIDCounter) {
	if directory == "" {
		both := &struct {
			checkpoints memoryCheckpoints
			counter     memoryCounter
		}{}
		return &both.checkpoints, &both.counter
	}
	keyspace, prefix := f.keyspace, escape(jobID)+"."
	if keyspace == nil {
		keyspace, prefix = Directory{f.files, directory}, ""
	}
	return durableCheckpoints{keyspace, prefix + manifestPrefix}, durableCounter{keyspace, prefix + counterName, jobID, &f.counting}
}

func (f *checkpointFactory) JobIDs(ctx context.Context) (ids []string, err error) {
	if f.keyspace == nil {
		return nil, nil
	}
	names, err := f.keyspace.List(ctx, "")
	for _, name := range names {
		job, _, _ := strings.Cut(name, ".")
		if id, ok := unescape(job); ok {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids), err
}

type memoryCheckpoints struct {
	mu  sync.Mutex
	all []*pb.Checkpoint
}

func (s *memoryCheckpoints) Add(_ context.Context, checkpoint *pb.Checkpoint) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, found := slices.BinarySearchFunc(s.all, checkpoint.Id, func(c *pb.Checkpoint, id uint64) int { return cmp.Compare(c.Id, id) })
	if found {
		s.all[i] = checkpoint
	} else {
		s.all = slices.Insert(s.all, i, checkpoint)
	}
	return nil
}

func (s *memoryCheckpoints) All(context.Context) ([]*pb.Checkpoint, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.all), nil
}

func (s *memoryCheckpoints) Clear(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = nil
	return nil
}

type durableCheckpoints struct {
	keyspace Keyspace
	prefix   string
}

// name pads the id, so that the names sort as the ids do.
func (s durableCheckpoints) name(id uint64) string { return fmt.Sprintf("%s%020d", s.prefix, id) }

func (s durableCheckpoints) Add(ctx context.Context, checkpoint *pb.Checkpoint) error {
	name := s.name(checkpoint.Id)
	if _, _, err := KindCheckpoint.Load(ctx, s.keyspace, name); unlessMissing(err) != nil {
		return err
	}
	return KindCheckpoint.putMessage(ctx, s.keyspace, name, checkpoint)
}

func (s durableCheckpoints) All(ctx context.Context) (all []*pb.Checkpoint, err error) {
	names, err := s.keyspace.List(ctx, s.prefix)
	for _, name := range names {
		checkpoint := &pb.Checkpoint{}
		err := KindCheckpoint.loadMessage(ctx, s.keyspace, name, checkpoint, func() bool { return s.name(checkpoint.Id) == name })
		if err == nil {
			all = append(all, checkpoint)
		} else if unlessMissing(err) != nil {
			return nil, err
		}
	}
	return all, err
}

// Clear goes on past an unreadable manifest, and then reports it.
func (s durableCheckpoints) Clear(ctx context.Context) error {
	names, err := s.keyspace.List(ctx, s.prefix)
	for _, name := range slices.Backward(names) {
		if failure := KindCheckpoint.Discard(ctx, s.keyspace, name); errors.Is(failure, ErrUnreadable) {
			err = errors.Join(err, failure)
		} else if failure != nil {
			return failure
		}
	}
	return err
}
