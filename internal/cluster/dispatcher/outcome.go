package dispatcher

import (
	"strings"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/data/types"
)

var causes = map[lifecycle.Kind]pb.JobResult_Cause{lifecycle.KindCaller: pb.JobResult_CALLER, lifecycle.KindUnavailable: pb.JobResult_UNAVAILABLE, lifecycle.KindTimeout: pb.JobResult_TIMEOUT}

// outcome describes a job that nothing can change any more.
func (j *Job) outcome(ended time.Time) *pb.JobResult {
	result := &pb.JobResult{
		JobId: j.ID, Name: j.name, Outcome: pb.JobResult_FINISHED, SubmittedUnixNanos: j.submitted.UnixNano(), EndedUnixNanos: ended.UnixNano(), Write: j.written,
		Owner: j.Owner, Digest: j.digest,
	}
	if err := j.life.Err(); err != nil {
		result.Outcome, result.Cause, result.Message = pb.JobResult_FAILED, causes[err.Kind], strings.ToValidUTF8(err.Message, "\uFFFD")
		if err.Kind == lifecycle.KindCanceled {
			result.Outcome = pb.JobResult_CANCELED
		}
		if err == ErrClientLeft {
			result.Cause = pb.JobResult_CLIENT_LEFT
		}
	}
	return result
}

// recall makes a job that has ended from its stored outcome. A query's rows are not among that.
func (d *Dispatcher) recall(result *pb.JobResult) *Job {
	j := &Job{
		ID: result.JobId, Owner: result.Owner, Config: d.cfg, dispatcher: d, name: result.Name, digest: result.Digest, written: result.Write,
		submitted: time.Unix(0, result.SubmittedUnixNanos), ended: time.Unix(0, result.EndedUnixNanos),
	}
	j.modified, j.watch.Mark = j.ended, j.ended
	if j.written != nil {
		j.Columns = []types.Field{{Name: j.written.Column, Type: countTypes[0]}}
	}
	j.result = results.NewBuffer(countTypes, 0, nil)
	var err *lifecycle.Error
	switch {
	case result.Cause == pb.JobResult_CLIENT_LEFT:
		err = ErrClientLeft
	case result.Outcome == pb.JobResult_CANCELED:
		err = errorf(lifecycle.KindCanceled, "%s", result.Message)
	case result.Outcome != pb.JobResult_FINISHED:
		err = errorf(lifecycle.KindInternal, "%s", result.Message)
		for kind, cause := range causes {
			if cause == result.Cause {
				err.Kind = kind
			}
		}
	case j.written != nil:
		j.result.Complete(encodeCount(j.written.Rows))
	default:
		j.result.Abort(errorf(lifecycle.KindGone, "job %s has finished, and its rows are no longer kept; a new id runs it again", j.ID))
	}
	if err != nil {
		j.result.Abort(err)
	}
	j.life = lifecycle.Recall(lifecycle.Spec{Writes: j.Writes()}, err)
	return j
}
