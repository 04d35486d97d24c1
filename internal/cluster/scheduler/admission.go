package scheduler

import "slices"

// pool is a part of each worker's memory that jobs are admitted to.
//
// Jobs take the general pool in the order of their submission. A cheap job that would have to wait takes the express pool,
// which comes on top. So long jobs cannot keep cheap ones out, and no stream of cheap ones takes what a large one waits for.
type pool uint8

const (
	general pool = iota
	express
	pools
)

const (
	// The express pool is this fraction of the size of the general one.
	expressFraction = 2
	// No minimum counts for more than this fraction of a worker's memory, so only a job with a high floor waits for an idle worker.
	minimumFraction = 4
	// Half of a worker's memory is kept for minimums, and a job's extra is at most this fraction of what is left of the
	// other half. So many jobs run with less before any has to wait.
	extraFraction = 4
	// A job that reports little still counts for this fraction of its minimum, since some of its tasks may not have begun.
	leastFraction = 2
	// A job is cheap if it costs at most cheapCost, or at most this fraction of what the first in the queue does.
	cheapCost, cheapFraction = 16 << 20, 16
)

// largest returns the most that one job counts for, which leaves room for small ones.
func (w *worker) largest() int64 { return w.memory - w.memory/minimumFraction }

// capped returns what a job is granted for its minimum.
func (w *worker) capped(j *job, minimum int64) int64 {
	return max(min(minimum, w.memory/minimumFraction), min(j.demand.Floor, w.largest()))
}

// spare returns the memory that a job with that minimum would leave in a pool.
func (w *worker) spare(j *job, minimum int64, p pool) int64 {
	size := w.memory
	if p == express {
		size /= expressFraction
	}
	return size - w.charged[p] - w.capped(j, minimum)
}

// recharge makes a job count for so many bytes on a worker, and reports whether that is less than before.
func (j *job) recharge(on WorkerID, bytes int64) bool {
	i := j.holdOn(on)
	if i < 0 {
		return false
	}
	h := &j.holds[i]
	change := max(min(bytes, h.worker.largest()), h.least) - h.charge
	h.charge += change
	h.worker.charged[j.pool] += change
	return change < 0
}

// cheap reports whether a job may overtake. The planner gives a job one task only if it has little to do.
func (s *Scheduler) cheap(j *job) bool {
	limit := int64(cheapCost)
	if len(s.queue) > 0 {
		if !s.queue[0].lacksMemory {
			return false // a free slot is for the first in the queue
		}
		limit = max(limit, s.queue[0].demand.Cost/cheapFraction)
	}
	return j.demand.Width <= 1 || j.demand.Cost > 0 && j.demand.Cost <= limit
}

// startFirst starts a job that has none waiting ahead of it, if it can.
func (s *Scheduler) startFirst(j *job) bool {
	return s.start(j, general) || s.cheap(j) && s.start(j, express)
}

// overtake starts the cheap jobs in the queue, in their order, until one does not fit that would in an empty pool.
func (s *Scheduler) overtake() {
	for i := 1; i < len(s.queue) && s.queue[0].lacksMemory; {
		switch j := s.queue[i]; {
		case !s.cheap(j) || !slices.ContainsFunc(s.workers, j.fitsExpress):
			i++
		case s.start(j, express):
			s.queue = slices.Delete(s.queue, i, i+1)
		default:
			return
		}
	}
}

func (j *job) fitsExpress(w *worker) bool {
	return w.capped(j, j.demand.Minimum) <= w.memory/expressFraction
}

// start deploys a job on as many workers as have room for their part of it, and reports whether there were any.
// A wide job does without the workers that are full: waiting for them would hold up the whole queue.
func (s *Scheduler) start(j *job, p pool) bool {
	for count := min(max(j.demand.Width, 1), len(s.workers)); count > 0; count-- {
		minimum := j.demand.Minimum / int64(count)
		var free []*worker
		for _, w := range s.workers {
			if w.used < w.slots && w.spare(j, minimum, p) >= 0 {
				free = append(free, w)
			}
		}
		if len(free) >= count {
			slices.SortStableFunc(free, func(a, b *worker) int { return a.used*b.slots - b.used*a.slots })
			s.grant(j, free[:count], minimum, p)
			return true
		}
	}
	j.lacksMemory = slices.ContainsFunc(s.workers, func(w *worker) bool { return w.used < w.slots })
	return false
}

func (s *Scheduler) grant(j *job, workers []*worker, minimum int64, p pool) {
	extra := j.demand.Extra
	for _, w := range workers {
		extra = min(extra, max(w.spare(j, minimum, p)-w.memory/2, 0)/extraFraction)
	}
	grants := make([]int64, len(workers))
	j.pool, j.holds = p, make([]hold, len(workers))
	for i, w := range workers {
		granted := w.capped(j, minimum)
		// The floor and the extra are promises that the job may take up at any time.
		least := max(granted/leastFraction, min(j.demand.Floor, granted)) + extra
		grants[i], j.holds[i] = granted+extra, hold{worker: w, charge: granted + extra, least: least}
		w.used++
		w.charged[p] += grants[i]
	}
	deploy := j.action(Deploy)
	deploy.Extra, deploy.Grants = extra, grants
	s.actions = append(s.actions, deploy)
}
