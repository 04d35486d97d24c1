package dispatcher

import (
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/jobgraph"
)

// permit refuses the query role a job that would write files.
func (d *Dispatcher) permit(caller auth.Caller, s Submission) error {
	if jobgraph.Sink(s.Graph) != nil {
		return caller.MustBeAdmin("writing a table")
	}
	if dir := config.CheckpointDir.Get(s.Config); dir != "" && dir != config.CheckpointDir.Get(d.cfg) {
		return caller.MustBeAdmin("choosing " + config.CheckpointDir.Name())
	}
	return caller.MustHaveRole("running a job")
}

// shownTo returns the job if the caller may see it.
func (j *Job) shownTo(caller auth.Caller) (*Job, error) {
	if !caller.Sees(j.Owner) {
		return nil, caller.MustBeAdmin("job " + j.ID + " is another caller's; using it")
	}
	return j, nil
}
