// Package sink writes a task's rows to staged files of a table, and yields a report of each file.
// The JobManager commits the files that were reported.
package sink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/format/write"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

const (
	// A file ends with the batch that takes it past this size.
	fileBytes = 512 << 20
	// The tasks of one sink may hold back this fraction of their TaskManager's memory, each within the bounds.
	bufferFraction       = 8
	minBuffer, maxBuffer = 1 << 20, 64 << 20
)

// Check validates a sink of an untrusted graph against the types of its input.
func Check(spec *pb.Sink, in []types.Type) error {
	columns := spec.GetTable().GetColumns()
	if len(columns) != len(in) || len(in) == 0 {
		return fmt.Errorf("the table has %d columns and the input %d", len(columns), len(in))
	}
	for c, column := range columns {
		if err := jobgraph.CheckType(column.GetType()); err != nil {
			return fmt.Errorf("column %q: %w", column.GetName(), err)
		}
		if t := jobgraph.Type(column.GetType()); !function.CanAssign(in[c], t) {
			return fmt.Errorf("column %q is %s, and cannot take %s", column.GetName(), t, in[c])
		}
	}
	if slices.ContainsFunc(spec.GetNotNull(), func(c uint32) bool { return int(c) >= len(in) }) {
		return errors.New("not_null names a column that the table lacks")
	}
	if _, known := pb.Sink_Mode_name[int32(spec.GetMode())]; !known {
		return fmt.Errorf("unknown mode of writing %d", spec.GetMode())
	}
	return table.ProviderOf(spec.GetTable()).CheckSink(spec)
}

// sink has one file open at a time, so its memory does not grow with the number of partitions.
type sink struct {
	step    *operator.Step
	columns []types.Field
	// target is nil if the table keeps no rows.
	target    *files.Target
	notNull   []uint32
	assigners []*function.Assigner
	memory    *memory.Reservation
	// storeBytes is what the store has charged for its buffers.
	storeBytes int64

	// run is the input rows of one partition, row the same in the table's types, and stored the part that files hold.
	run         *vector.Batch
	row, stored vector.Batch
	report      *vector.Batch

	// attempt keeps the names of this run of the task apart from those of any other.
	attempt string
	encoder write.Encoder
	current *file
	// staged has the paths of the complete files until the task has ended well, and remove deletes one.
	staged []string
	remove func(path string)
	rows   int64
}

// file is the one being written.
type file struct {
	fs.Writer
	name, path, partition string
	rows, bytes           int64
}

func (f *file) Write(p []byte) (int, error) {
	f.bytes += int64(len(p))
	return f.Writer.Write(p)
}

// New returns the operator of a checked sink.
func New(step *operator.Step, spec *pb.Sink) (operator.Operator, error) {
	var target *files.Target
	if spec.GetTable().GetPath() != "" {
		var err error
		if target, err = files.NewTarget(spec); err != nil {
			return nil, err
		}
	}
	var attempt [4]byte
	rand.Read(attempt[:])
	s := &sink{
		step: step, columns: jobgraph.Fields(spec.GetTable().GetColumns()), target: target, notNull: spec.GetNotNull(), memory: step.Memory.Reserve("the file that is being written"),
		run: vector.NewBatch(step.In), report: vector.NewBatch(connector.ReportTypes), attempt: fmt.Sprintf("%04d-%x", step.Index, attempt),
	}
	s.row.Cols = make([]*vector.Vector, len(step.In))
	for c, column := range s.columns {
		s.assigners = append(s.assigners, function.NewAssigner(step.In[c], column.Type, config.LocalTimeZone.Get(step.Config)))
	}
	return s, nil
}

func (s *sink) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	for rows := b.Selected(); len(rows) > 0; {
		n := s.runLength(b, rows)
		run := b
		if n < b.Len {
			s.run.Gather(b, rows[:n])
			run = s.run
		}
		if err := s.write(ctx, run); err != nil {
			return false, err
		}
		rows = rows[n:]
	}
	return true, nil
}

// runLength counts the rows that have the partition values of the first.
func (s *sink) runLength(b *vector.Batch, rows []int32) int {
	if s.target == nil {
		return len(rows)
	}
	first := int(rows[0])
	for _, c := range s.target.Keys {
		v := b.Cols[c]
		end := slices.IndexFunc(rows, func(row int32) bool {
			null := v.IsNull(int(row))
			return null != v.IsNull(first) || !null && vector.Compare(v, first, v, int(row)) != 0
		})
		if end >= 0 {
			rows = rows[:end]
		}
	}
	return len(rows)
}

func (s *sink) write(ctx context.Context, run *vector.Batch) error {
	if err := s.assign(run); err != nil {
		return err
	}
	if s.rows += int64(run.Len); s.target == nil {
		return nil
	}
	partition, err := s.target.Partition(s.row.Cols, 0)
	if err != nil {
		return err
	}
	if s.current == nil || s.current.partition != partition || s.current.bytes >= fileBytes || s.encoder.Full() {
		if err := s.startFile(ctx, partition); err != nil {
			return err
		}
	}
	s.stored.View(&s.row, s.target.Stored)
	if err := s.encoder.Write(&s.stored); err != nil {
		return err
	}
	s.current.rows += int64(run.Len)
	return s.charge(0)
}

func (s *sink) assign(run *vector.Batch) (err error) {
	s.row.Len = run.Len
	for c, assigner := range s.assigners {
		if s.row.Cols[c], err = assigner.Assign(run.Cols[c], vector.Sequence(run.Len)); err != nil {
			return fmt.Errorf("column %q: %w", s.columns[c].Name, err)
		}
	}
	for _, c := range s.notNull {
		if slices.ContainsFunc(s.row.Cols[c].Nulls, func(word uint64) bool { return word != 0 }) {
			return fmt.Errorf("column %q is NOT NULL, and a row has NULL for it", s.columns[c].Name)
		}
	}
	return nil
}

// charge accounts for all that the sink holds, once the store holds so many bytes more.
func (s *sink) charge(storeBytes int64) error {
	total := s.storeBytes + storeBytes + s.run.Footprint() + s.encoder.Footprint()
	for _, assigner := range s.assigners {
		total += assigner.Footprint()
	}
	err := s.memory.Pin(total)
	if err == nil || storeBytes < 0 {
		s.storeBytes += storeBytes
	}
	return err
}

func (s *sink) startFile(ctx context.Context, partition string) error {
	if err := s.endFile(ctx); err != nil {
		return err
	}
	store, err := s.step.Files.For(s.target.Directory)
	if err != nil {
		return err
	}
	if s.encoder == nil {
		share := s.step.Memory.Budget().Limit() / bufferFraction / int64(s.step.Peers.Count)
		s.encoder = s.target.NewEncoder(min(max(share, minBuffer), maxBuffer))
		if !fs.IsRemote(s.target.Directory) {
			s.remove = func(path string) { _ = store.Remove(ctx, path) }
		}
	}
	f := &file{name: fmt.Sprintf("%s-%05d%s", s.attempt, len(s.staged), s.target.Suffix()), partition: partition}
	f.path = fs.Write{Directory: s.target.Directory, ID: s.step.JobID}.StagingPath(f.name)
	if f.Writer, err = store.Create(fs.WithTask(ctx, fs.Task{Wait: s.step.CPU.Wait, Charge: s.charge}), f.path); err != nil {
		return err
	}
	s.current = f
	s.encoder.Begin(f)
	return nil
}

func (s *sink) endFile(ctx context.Context) error {
	f := s.current
	if f == nil {
		return nil
	}
	if err := s.encoder.End(); err != nil {
		return err
	}
	var err error
	if fs.IsRemote(f.path) {
		err = f.Commit() // the store gives up the CPU itself
	} else {
		err = s.step.CPU.Wait(ctx, f.Commit)
	}
	if err != nil {
		return err
	}
	s.current, s.staged = nil, append(s.staged, f.path)
	return s.yield(ctx, f)
}

func (s *sink) yield(ctx context.Context, f *file) error {
	s.report.Len = 1
	for c, value := range []types.Value{{Text: f.name}, {Text: f.partition}, {Int: f.rows}} {
		s.report.Cols[c].Fill(value, 1)
	}
	_, err := s.step.Next.Push(ctx, s.report)
	return err
}

func (s *sink) Finish(ctx context.Context) error {
	if s.target == nil {
		return s.yield(ctx, &file{rows: s.rows})
	}
	// Should no task have rows, this file tells other programs the columns of a table whose files all go.
	if s.rows == 0 && s.step.Index == 0 && len(s.target.Keys) == 0 && s.target.Mode != pb.Sink_APPEND {
		if err := s.startFile(ctx, ""); err != nil {
			return err
		}
	}
	if err := s.endFile(ctx); err != nil {
		return err
	}
	s.staged = nil
	return nil
}

// Close removes the local files of a task that did not end well. The JobManager would too, but it may have died.
func (s *sink) Close() {
	if s.current != nil {
		s.current.Abort()
	}
	if s.remove != nil {
		for _, path := range s.staged {
			s.remove(path)
		}
	}
	for _, assigner := range s.assigners {
		assigner.Release()
	}
	s.run.Release()
	s.report.Release()
	s.memory.Release()
}
