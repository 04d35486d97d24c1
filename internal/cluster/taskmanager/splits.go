package taskmanager

import (
	"context"
	"sync"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/exec/operator"
)

// splitQueue holds the splits that a scan's local tasks share. It asks for another as soon as one is taken,
// so the next is there before a task has finished its own.
type splitQueue struct {
	request func()

	mu      sync.Mutex
	splits  []*pb.Split
	last    bool
	asked   int
	waiting int
	arrived chan struct{} // closed by the next grant
}

func (q *splitQueue) add(grant *pb.SplitGrant) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.splits, q.last = append(q.splits, grant.Splits...), q.last || grant.Last
	q.asked--
	if q.arrived != nil {
		close(q.arrived)
		q.arrived, q.waiting = nil, 0
	}
}

// take returns a split if there is one. Otherwise it returns a channel to wait on, or nothing at the end.
func (q *splitQueue) take() (split *pb.Split, arrived <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.splits) > 0 {
		split, q.splits = q.splits[0], q.splits[1:]
	} else if !q.last {
		if q.arrived == nil {
			q.arrived = make(chan struct{})
		}
		q.waiting++
		arrived = q.arrived
	}
	if !q.last && (split != nil || q.asked < q.waiting) {
		q.asked++
		q.request()
	}
	return split, arrived
}

func (q *splitQueue) next(ctx context.Context, cpu operator.CPU) (*pb.Split, error) {
	for {
		split, arrived := q.take()
		if arrived == nil {
			return split, nil
		}
		if err := operator.Await(ctx, cpu, arrived); err != nil {
			return nil, err
		}
	}
}
