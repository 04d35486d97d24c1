package dispatcher

import (
	"context"
	"errors"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Job is a handle on a job. It is safe for concurrent use, except that one goroutine calls Next and Close.
type Job struct {
	// ID is 32 hexadecimal digits.
	ID string
	// Owner names the caller who submitted it, if the cluster has tokens.
	Owner   string
	Columns []types.Field
	Config  *config.Config

	dispatcher *Dispatcher
	name       string
	digest     []byte
	submitted  time.Time
	timeout    time.Duration
	result     *results.Buffer
	recovery   pb.ExecutionPlan_Recovery
	// written is nil unless the job writes a table. It is final once done is closed, or if that is nil.
	written *pb.WriteResult
	done    chan struct{}

	// The dispatcher's lock guards the rest.
	number, run              scheduler.JobID // of its first run, and of its latest
	life                     lifecycle.Job
	started, ended, modified time.Time
	watch                    telemetry.Stopwatch
	hostPhases               []hostPhases
	vertices                 []vertex
	plan                     *plan  // nil once the job has ended
	tail                     []byte // the last rows of a TaskManager, while its report is handled
	// What the job counts for in the queue, and among the unread results or in the history.
	queuedBytes, keptBytes int64

	taskManagers                   int
	peakMemory, exchanged, spooled int64
}

// hostPhases is what one TaskManager reported.
type hostPhases struct {
	taskManager string
	phases      []*pb.Phase
}

type vertex struct {
	name        string
	parallelism int
	inputs      []InputInfo
	steps       []string
	stats       pb.VertexStats
	runs        int
	checkpoint  uint64
}

// Next returns a batch of the result that is valid until the next call. It returns nil only once the job has
// finished and all its rows have been read. A failure or a cancel is returned at once, ahead of any rows still buffered.
func (j *Job) Next(ctx context.Context) (*vector.Batch, error) {
	b, err := j.result.Next(ctx)
	if err != nil {
		return nil, j.readError(ctx, err)
	}
	if b == nil {
		j.fetched()
	}
	return b, nil
}

// Claim makes the caller the one that calls Next and Close. It fails if the result has had a reader.
func (j *Job) Claim() error {
	if j.result.Claim() {
		return nil
	}
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	if err := j.life.Err(); err != nil {
		return err
	}
	return errorf(lifecycle.KindGone, "job %s was submitted before, and another request has its rows; a new id runs it again", j.ID)
}

// Ready reports whether Next would return at once.
func (j *Job) Ready() bool { return j.result.Ready() }

// Close ends the stream that Next reads, and cancels the job if it has not ended.
func (j *Job) Close() {
	j.result.CloseStream()
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	if !j.life.Retired() {
		j.stop(ErrClientLeft)
	}
}

// Page returns a numbered part of the result, waiting at most wait for it. Tokens count from 0, and the latest page can be
// fetched again. A page that has no batches and is not the last is not ready: ask for the same token again.
func (j *Job) Page(ctx context.Context, token int, wait time.Duration) (results.Page, error) {
	page, err := j.result.Page(ctx, token, wait)
	if err != nil {
		return page, j.readError(ctx, err)
	}
	if page.Last {
		j.fetched()
	}
	return page, nil
}

// Acknowledge says that the client has the pages before a token.
func (j *Job) Acknowledge(token int) { j.result.Acknowledge(token) }

func (j *Job) readError(ctx context.Context, err error) error {
	if _, ours := errors.AsType[*lifecycle.Error](err); ours || errors.Is(err, ctx.Err()) {
		return err
	}
	if errors.Is(err, results.ErrBadRead) {
		return callerError(err)
	}
	if errors.Is(err, results.ErrExpired) {
		return discarded(j.dispatcher.cfg)
	}
	cause := errorf(lifecycle.KindInternal, "cannot decode the result: %v", err)
	if errors.Is(err, results.ErrBegunAgain) {
		cause = lifecycle.ErrReadBefore
	}
	j.dispatcher.locked(func() { j.stop(cause) })
	return cause
}

func (j *Job) fetched() {
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	if !j.life.Retired() {
		j.watch.Lap("fetch")
		j.apply(j.life.Fetched())
	}
}

// Cancel stops the job, and reports false if it had already ended, or begun to commit or to store its outcome.
func (j *Job) Cancel() bool {
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	if !j.life.Stoppable() {
		return false
	}
	j.stop(errCanceled)
	return true
}

func (j *Job) credit(task int, bytes int64) {
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	if j.plan != nil {
		credit := &pb.ResultCredit{Run: uint64(j.run), Task: uint32(task), Bytes: bytes}
		j.plan.hosts[task%len(j.plan.hosts)].send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_ResultCredit{ResultCredit: credit}})
	}
}
