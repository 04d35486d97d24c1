package dispatcher

import (
	"context"
	"errors"
	"syscall"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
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
	errWrittenBefore = errorf(lifecycle.KindGone, "the table's directory has taken a write with this job id before; a new id runs the statement again")
)

// tableWrite is the change that a job makes to a table. It knows nothing of the job's course, and its calls wait for storage.
type tableWrite struct {
	transaction connector.Transaction
	catalog     *catalog.Catalog
	creates     *catalog.Entry // nil unless the catalog is to name the table
	result      *pb.WriteResult
}

// commit gives the table the files, and then makes its entry. It calls seal once it has its turn, which can still refuse.
func (w *tableWrite) commit(ctx context.Context, files []*pb.WrittenFile, seal func() error, warn func(error)) error {
	fill := func() (err error) {
		w.result.Rows, err = w.transaction.Commit(ctx, files, seal, warn)
		return err
	}
	if w.creates == nil {
		return fill()
	}
	return w.catalog.Create(ctx, w.creates, fill)
}

// settle ends a write whose JobManager was lost. It has failed, unless the table had already taken its files.
func (w *tableWrite) settle(ctx context.Context) *lifecycle.Error {
	switch committed, err := w.transaction.Settle(ctx); {
	case errors.Is(err, context.Canceled):
		return errShutdown
	case err != nil:
		return errorf(lifecycle.KindInternal, "%v, and the table has either all of its rows or none: %v", lifecycle.ErrManagerLost, err)
	case !committed:
		return lifecycle.ErrManagerLost
	}
	if w.result.Rows = unknownRows; w.creates == nil {
		return nil
	}
	// The plan of a job that is settled came from a durable store.
	return commitError(w.catalog.Create(ctx, w.creates, func() error { return nil }), false)
}

// commitError says what a commit's error means for its job. unsettled says that it began, and that no JobManager will settle it.
func commitError(err error, unsettled bool) *lifecycle.Error {
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, store.ErrFenced):
		if unsettled {
			// Only err says how far the write came.
			return errorf(lifecycle.KindUnavailable, "%v: %v", errShutdown, err)
		}
		return errShutdown
	case errors.Is(err, catalog.ErrStore), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EIO):
		return errorf(lifecycle.KindInternal, "%v", err)
	default:
		return callerError(err)
	}
}

// collectFiles reads a sink's reports to their end. It calls stop for one that it cannot decode.
func collectFiles(reports *results.Buffer, stop func(*lifecycle.Error)) (files []*pb.WrittenFile) {
	defer reports.CloseStream()
	for {
		switch batch, err := reports.Next(context.Background()); {
		case err != nil:
			stop(errorf(lifecycle.KindInternal, "cannot decode the list of files written: %v", err))
		case batch == nil:
			return files
		default:
			files = connector.AppendReports(files, batch)
		}
	}
}

func (j *Job) prepareWrite(ctx context.Context, s Submission) *lifecycle.Error {
	sink := jobgraph.Sink(s.Graph)
	if sink == nil {
		return nil
	}
	transaction, err := table.ProviderOf(sink.GetTable()).BeginWrite(ctx, s.Files, j.writeOf(s.Graph))
	if err != nil {
		return callerError(err)
	}
	// The table may remember a caller's id for longer than the result store, and goes by it to tell whose a file is.
	if s.ID != "" {
		// Settling would undo what the next leader is writing under that id.
		if j.dispatcher.leading() != nil {
			return errShutdown
		}
		switch committed, err := transaction.Settle(ctx); {
		case err != nil:
			return callerError(err)
		case committed:
			// The job stands for the earlier one from here on.
			if j.digest, err = transaction.CommittedDigest(ctx); err != nil {
				return callerError(err)
			}
			return errWrittenBefore
		}
	}
	j.plan.record.Plan.Overwritten = transaction.Read()
	if s.Creates == nil || s.Creates.Temporary {
		s.Creates = nil
	} else if j.plan.record.Plan.Creates, err = s.Creates.Encode(); err != nil {
		return callerError(err)
	}
	j.writeThrough(transaction, s.Creates)
	return nil
}

func (j *Job) writeOf(g *pb.JobGraph) connector.Write {
	return connector.Write{Graph: g, JobID: j.ID, Digest: j.digest, Zone: config.LocalTimeZone.Get(j.Config)}
}

func (j *Job) writeThrough(transaction connector.Transaction, creates *catalog.Entry) {
	j.written, j.done = &pb.WriteResult{Column: j.Columns[0].Name}, make(chan struct{})
	j.plan.record.Transaction, j.plan.write = transaction, &tableWrite{transaction, j.dispatcher.catalog, creates, j.written}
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
	if err := j.life.Err(); err != nil {
		return nil, err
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
