package store

import (
	"context"
	"maps"
	"slices"
	"sync"

	pb "github.com/flottdb/flott/api/flott/v1"
)

// standalonePlans is the ExecutionPlanStore in memory.
type standalonePlans struct {
	mu    sync.Mutex
	plans map[string]*pb.ExecutionPlan
}

func (s *standalonePlans) Put(_ context.Context, plan *pb.ExecutionPlan) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.plans[plan.JobId] = plan
	return nil
}

func (s *standalonePlans) Get(_ context.Context, jobID string) (*pb.ExecutionPlan, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.plans[jobID], nil
}

func (s *standalonePlans) Remove(_ context.Context, jobID string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.plans, jobID)
	return nil
}

func (s *standalonePlans) JobIDs(context.Context) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.plans)), nil
}

func (*standalonePlans) Durable() bool { return false }

type durablePlans struct{ keyspace Keyspace }

// PlansOn returns the ExecutionPlanStore in a keyspace. Its Put and Remove refuse to touch an unreadable plan.
func PlansOn(keyspace Keyspace) ExecutionPlanStore { return durablePlans{keyspace} }

func (s durablePlans) Put(ctx context.Context, plan *pb.ExecutionPlan) error {
	if _, err := s.Get(ctx, plan.JobId); err != nil {
		return err
	}
	return KindPlan.putMessage(ctx, s.keyspace, escape(plan.JobId), plan)
}

func (s durablePlans) Get(ctx context.Context, jobID string) (*pb.ExecutionPlan, error) {
	plan := &pb.ExecutionPlan{}
	if err := KindPlan.loadMessage(ctx, s.keyspace, escape(jobID), plan, func() bool { return plan.JobId == jobID }); err != nil {
		return nil, unlessMissing(err)
	}
	return plan, nil
}

func (s durablePlans) Remove(ctx context.Context, jobID string) error {
	if _, err := s.Get(ctx, jobID); err != nil {
		return err
	}
	return s.keyspace.Remove(ctx, escape(jobID))
}

func (s durablePlans) JobIDs(ctx context.Context) (ids []string, err error) {
	names, err := s.keyspace.List(ctx, "")
	for _, name := range names {
		if id, ok := unescape(name); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (durablePlans) Durable() bool { return true }
