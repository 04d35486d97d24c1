package dispatcher

import (
	"context"
	"errors"
	"syscall"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// unknownRows is the count of a write whose JobManager died between committing it and storing its outcome.
const unknownRows = -1

var (
	countTypes       = []types.Type{types.Of(types.BigInt)}
	errWrittenBefore = &Error{KindGone, "the table's directory has taken a write with this job id before; a new id runs the statement again"}
)

// writing is the state of a job that ends in a sink. Such a job outlives its tasks: its supervisor collects
// their reports, commits or discards their files, and only then ends the job and tells the client.
type writing struct {
	transaction connector.Transaction
	creates     *catalog.Entry // nil unless the catalog is to name the table
	// begun is set once some JobManager may have begun to commit.
	begun bool
	// stopWaiting, if set, ends a commit that is not sealed. The dispatcher's lock guards it.
	stopWaiting context.CancelFunc
}

func (j *Job) prepareWrite(ctx context.Context, s Submission) *Error {
	sink := jobgraph.Sink(s.Graph)
	if sink == nil {
		return nil
	}
	transaction, err := table.ProviderOf(sink.GetTable()).BeginWrite(ctx, s.Files, j.writeOf(s.Graph))
	if err != nil {
		return &Error{KindCaller, err.Error()}
	}
	// The table may remember a caller's id for longer than the result store, and goes by it to tell whose a file is.
	if s.ID != "" {
		// Settling would undo what the next leader is writing under that id.
		if j.dispatcher.leading() != nil {
			return errShutdown
		}
		switch committed, err := transaction.Settle(ctx); {
		case err != nil:
			return &Error{KindCaller, err.Error()}
		case committed:
			// The job stands for the earlier one from here on.
			if j.digest, err = transaction.CommittedDigest(ctx); err != nil {
				return &Error{KindCaller, err.Error()}
			}
			return errWrittenBefore
		}
	}
	j.plan.stored.Overwritten = transaction.Read()
	if s.Creates == nil || s.Creates.Temporary {
		s.Creates = nil
	} else if j.plan.stored.Creates, err = s.Creates.Encode(); err != nil {
		return &Error{KindCaller, err.Error()}
	}
	j.writeThrough(transaction, s.Creates)
	return nil
}

func (j *Job) writeOf(g *pb.JobGraph) connector.Write {
	return connector.Write{Graph: g, JobID: j.ID, Digest: j.digest, Zone: config.LocalTimeZone.Get(j.Config)}
}

func (j *Job) writeThrough(transaction connector.Transaction, creates *catalog.Entry) {
	j.plan.writing = &writing{transaction: transaction, creates: creates}
	j.written, j.done = &pb.WriteResult{Column: j.Columns[0].Name}, make(chan struct{})
}

// collect returns once no task is left, whatever becomes of the job.
func (d *Dispatcher) collect(j *Job, reports *results.Buffer) (files []*pb.WrittenFile) {
	defer reports.CloseStream()
	for {
		switch batch, err := reports.Next(context.Background()); {
		case err != nil:
			d.locked(func() { d.stop(j, errorf(KindInternal, "cannot decode the list of files written: %v", err)) })
		case batch == nil:
			return files
		default:
			files = connector.AppendReports(files, batch)
		}
	}
}

// commit changes the table, unless the job has failed. The job can be stopped while it waits for its turn.
// From then on its outcome rests with the table's storage alone.
func (d *Dispatcher) commit(j *Job, p *plan, files []*pb.WrittenFile) error {
	ctx, cancel := context.WithCancel(d.ctx)
	defer cancel()
	d.locked(func() { p.writing.stopWaiting = cancel })
	if d.failed(j) {
		return nil
	}
	seal := func() error {
		d.locked(func() { p.sealed = j.err == nil })
		if !p.sealed {
			return context.Canceled
		}
		if err := d.leading(); err != nil {
			return err
		}
		p.writing.begun = true
		return nil
	}
	warn := func(err error) { d.warnIf(err, j, "cannot remove files that are no longer part of a table") }
	commitFiles := func() (err error) {
		j.written.Rows, err = p.writing.transaction.Commit(ctx, files, seal, warn)
		return err
	}
	if p.writing.creates != nil {
		return d.catalog.Create(ctx, p.writing.creates, commitFiles)
	}
	return commitFiles()
}

func (p *plan) commitError(err error) *Error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled), errors.Is(err, store.ErrFenced):
		if p.writing.begun && !p.stores.Plans.Durable() {
			// No JobManager will settle the write, and only err says how far it came.
			return errorf(KindUnavailable, "%v: %v", errShutdown, err)
		}
		return errShutdown
	case errors.Is(err, catalog.ErrStore), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EIO):
		return &Error{KindInternal, err.Error()}
	default:
		return &Error{KindCaller, err.Error()}
	}
}

// Writes reports whether the job writes a table.
func (j *Job) Writes() bool { return j.written != nil }

// Written waits for a job that writes a table, and returns its result. Any number of callers may.
func (j *Job) Written(ctx context.Context) (*vector.Batch, error) {
	if j.done != nil {
		select {
		case <-j.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if j.err != nil {
		return nil, j.err
	}
	return countBatch(j.written.Rows), nil
}

func countBatch(rows int64) *vector.Batch {
	return &vector.Batch{Cols: []*vector.Vector{vector.FromValues(countTypes[0], types.Value{Int: rows, Null: rows == unknownRows})}, Len: 1}
}

func encodeCount(rows int64) []byte {
	count := countBatch(rows)
	defer count.Release()
	encoded := count.Encode(nil)
	tail := memory.Alloc[byte](len(encoded))
	copy(tail, encoded)
	return tail
}
