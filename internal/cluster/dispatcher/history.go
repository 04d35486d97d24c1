package dispatcher

import (
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

// maxSlowJobs bounds the jobs that wait for the next tick to be logged.
const maxSlowJobs = 4096

// history knows jobs by id, and bounds those that have ended. Such a job is unread while its result waits for the client,
// then retired, and at last forgotten. It is not safe for concurrent use.
type history struct {
	cfg     *config.Config
	jobs    map[string]*Job
	unread  map[*Job]struct{}
	retired []*Job // oldest first
	ended   map[lifecycle.State]int
	// slow has the jobs that are yet to be logged, which is not done under the lock.
	slow []*Job

	unreadBytes, retiredBytes int64
}

func newHistory(cfg *config.Config) history {
	return history{cfg: cfg, jobs: map[string]*Job{}, unread: map[*Job]struct{}{}, ended: map[lifecycle.State]int{}}
}

// count notes a job that has just ended.
func (h *history) count(j *Job, state lifecycle.State) {
	h.ended[state]++
	threshold := config.SlowQueryThreshold.Get(h.cfg)
	if threshold > 0 && j.ended.Sub(j.submitted) >= threshold && len(h.slow) < maxSlowJobs {
		h.slow = append(h.slow, j)
	}
}

// awaitReader keeps a finished job, whose result is about to get so many more bytes.
func (h *history) awaitReader(j *Job, more int) {
	j.keptBytes = j.footprint() + int64(more)
	h.unread[j] = struct{}{}
	h.unreadBytes += j.keptBytes
}

// retire keeps a job that nobody is to read any more, and forgets the oldest such jobs.
func (h *history) retire(j *Job) {
	delete(h.unread, j)
	h.unreadBytes -= j.keptBytes
	j.keptBytes = j.footprint()
	h.retired = append(h.retired, j)
	h.retiredBytes += j.keptBytes
	for len(h.retired) > config.HistoryJobs.Get(h.cfg) || h.retiredBytes > config.HistorySize.Get(h.cfg) {
		oldest := h.retired[0]
		h.retired[0], h.retired = nil, h.retired[1:]
		h.retiredBytes -= oldest.keptBytes
		delete(h.jobs, oldest.ID)
		oldest.result.DropLastPage()
	}
}

// footprint estimates the memory that an ended job keeps.
func (j *Job) footprint() int64 {
	const perJob, perHost, perConfig, perPart = 1024, 512, 4096, 160
	size := perJob + perHost*len(j.hostPhases) + len(j.name)
	if j.Config != j.dispatcher.cfg {
		size += perConfig
	}
	if err := j.life.Err(); err != nil {
		size += len(err.Message)
	}
	for _, column := range j.Columns {
		size += perPart + len(column.Name)
	}
	for i := range j.vertices {
		v := &j.vertices[i]
		size += perPart*(1+len(v.inputs)+len(v.steps)) + len(v.name) + len(v.steps[0])
	}
	return int64(size) + j.result.Bytes()
}
