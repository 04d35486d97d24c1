package datagen

import (
	"context"
	"errors"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// minSplit is the fewest rows that are worth a split of their own.
const minSplit = 1024

var errReadOnly = errors.New("a datagen table can only be read")

// Provider implements connector.Provider.
type Provider struct{}

func tableOf(spec *pb.Table) (table, error) {
	if err := connector.CheckWithoutFiles(spec); err != nil {
		return table{}, err
	}
	rows, err := New(jobgraph.Fields(spec.GetColumns()), spec.GetOptions())
	return table{spec, rows}, err
}

// Check validates the options.
func (Provider) Check(spec *pb.Table) error {
	_, err := tableOf(spec)
	return err
}

// Resolve does no I/O.
func (Provider) Resolve(_ context.Context, _ *fs.System, spec *pb.Table) (connector.Table, error) {
	return tableOf(spec)
}

// NewScanner returns one that never waits.
func (Provider) NewScanner(_ *fs.System, scan *pb.Scan, request *format.Request) (connector.Scanner, error) {
	t, err := tableOf(scan.GetTable())
	return scanner{t.rows, request}, err
}

// CheckSink fails.
func (Provider) CheckSink(*pb.Sink) error { return errReadOnly }

// BeginWrite fails.
func (Provider) BeginWrite(context.Context, *fs.System, connector.Write) (connector.Transaction, error) {
	return nil, errReadOnly
}

// ResumeWrite fails.
func (Provider) ResumeWrite(*fs.System, connector.Write, *pb.FileSizes) (connector.Transaction, error) {
	return nil, errReadOnly
}

type table struct {
	spec *pb.Table
	rows *Table
}

func (t table) Spec() *pb.Table { return t.spec }

func (t table) Statistics(context.Context) (*connector.Stats, error) {
	return &connector.Stats{Stats: *t.rows.Statistics()}, nil
}

// Splits returns ranges of rows.
func (t table) Splits(_ context.Context, _ *pb.Scan, tasks int, _ expr.Env) (splits []*pb.Split, err error) {
	rows := t.rows.Rows
	size := max(rows/int64(max(tasks, 1)*connector.SplitsPerTask), minSplit)
	for begin := int64(0); begin < rows; begin = splits[len(splits)-1].GetEnd() {
		splits = append(splits, &pb.Split{Begin: begin, End: begin + min(size, rows-begin)})
	}
	return splits, nil
}

type scanner struct {
	rows    *Table
	request *format.Request
}

func (s scanner) Scan(_ context.Context, split *pb.Split, _ connector.Wait, read connector.ReadFunc) (bool, error) {
	return read(s.rows.Open(split.GetBegin(), split.GetEnd(), s.request))
}
