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

type shelvedPlans struct{ shelf Shelf }

// PlansOn returns the ExecutionPlanStore on a shelf. Its Put and Remove refuse to touch an unreadable plan.
func PlansOn(shelf Shelf) ExecutionPlanStore { return shelvedPlans{shelf} }

func (s shelvedPlans) Put(ctx context.Context, plan *pb.ExecutionPlan) error {
	if _, err := s.Get(ctx, plan.JobId); err != nil {
		return err
	}
	return KindPlan.putMessage(ctx, s.shelf, escape(plan.JobId), plan)
}

func (s shelvedPlans) Get(ctx context.Context, jobID string) (*pb.ExecutionPlan, error) {
	plan := &pb.ExecutionPlan{}
	if err := KindPlan.loadMessage(ctx, s.shelf, escape(jobID), plan, func() bool { return plan.JobId == jobID }); err != nil {
		return nil, unlessMissing(err)
	}
	return plan, nil
}

func (s shelvedPlans) Remove(ctx context.Context, jobID string) error {
	if _, err := s.Get(ctx, jobID); err != nil {
		return err
	}
	return s.shelf.Remove(ctx, escape(jobID))
}

func (s shelvedPlans) JobIDs(ctx context.Context) (ids []string, err error) {
	names, err := s.shelf.List(ctx, "")
	for _, name := range names {
		if id, ok := unescape(name); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (shelvedPlans) Durable() bool { return true }
