// Package system is the provider of the tables whose rows the JobManager has, such as those of information_schema.
// A job graph only names such a table. The rows that a scan's filter may want travel in its splits, so a TaskManager
// needs nothing else, a kept plan holds no row, and a job that is recovered goes on with the rows that it began with.
package system

import (
	"context"
	"errors"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// Format stands in a spec in place of a file format.
const Format = "system"

var errReadOnly = errors.New("a system table can only be read")

// Source has the system tables as they are at one moment.
type Source interface {
	// Table refuses a spec that is not that of one of them.
	Table(spec *pb.Table) (Rows, error)
}

// Rows is the content of one table.
type Rows interface {
	// Estimate guesses the number of rows, without visiting them.
	Estimate() int64
	// Each emits at least the rows that pass a filter. A row is the caller's again when emit returns.
	Each(ctx context.Context, filter *Filter, emit func(row []types.Value) error) error
}

// Provider implements connector.Provider. Only Resolve needs the Source.
type Provider struct{ Source Source }

// Check allows the types that a split can carry.
func (Provider) Check(spec *pb.Table) error {
	for _, c := range jobgraph.Fields(spec.GetColumns()) {
		if c.Type.Kind != types.String && c.Type.Kind != types.Int {
			return fmt.Errorf("column %q: a system table has only STRING and INT columns", c.Name)
		}
	}
	return connector.CheckWithoutFiles(spec)
}

// Resolve does no I/O.
func (p Provider) Resolve(_ context.Context, _ *fs.System, spec *pb.Table) (connector.Table, error) {
	if err := p.Check(spec); err != nil {
		return nil, err
	}
	if p.Source == nil {
		return nil, fmt.Errorf("%q has the format '%s', which only information_schema may have", spec.GetName(), Format)
	}
	rows, err := p.Source.Table(spec)
	return table{spec, rows}, err
}

// NewScanner returns one that never waits.
func (p Provider) NewScanner(_ *fs.System, scan *pb.Scan, request *format.Request) (connector.Scanner, error) {
	return scanner{scan.GetColumns(), request}, p.Check(scan.GetTable())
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
	rows Rows
}

func (t table) Spec() *pb.Table { return t.spec }

func (t table) Statistics(context.Context) (*connector.Stats, error) {
	const bytesPerValue = 16
	rows, columns := t.rows.Estimate(), len(t.spec.GetColumns())
	return &connector.Stats{Stats: format.Stats{Rows: rows, Bytes: rows * int64(columns) * bytesPerValue, Columns: make([]format.ColumnStats, columns)}}, nil
}

// Splits packs the rows that the filter does not rule out. It holds one split's worth of them unpacked.
func (t table) Splits(ctx context.Context, scan *pb.Scan, _ int, env expr.Env) ([]*pb.Split, error) {
	env.Arena = &vector.Arena{}
	defer env.Arena.Release()
	p := &packer{scan: scan, fields: jobgraph.Fields(t.spec.GetColumns()), room: MaxBytes}
	err := t.rows.Each(ctx, newFilter(scan, env), p.add)
	if err == nil {
		err = p.flush()
	}
	return p.splits, err
}
