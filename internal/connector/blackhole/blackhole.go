// Package blackhole is the provider of the tables that count the rows written to them, and keep none.
package blackhole

import (
	"context"
	"fmt"
	"maps"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
)

// Provider implements connector.Provider.
type Provider struct{}

// Check refuses every option.
func (Provider) Check(spec *pb.Table) error {
	if err := connector.CheckWithoutFiles(spec); err != nil || len(spec.GetOptions()) == 0 {
		return err
	}
	return fmt.Errorf("unknown option '%s'; a blackhole table has none", slices.Min(slices.Collect(maps.Keys(spec.GetOptions()))))
}

// CheckSink takes any mode.
func (p Provider) CheckSink(sink *pb.Sink) error { return p.Check(sink.GetTable()) }

// Resolve returns a table that cannot be read.
func (p Provider) Resolve(_ context.Context, _ *fs.System, spec *pb.Table) (connector.Table, error) {
	return table{spec}, p.Check(spec)
}

// NewScanner fails.
func (Provider) NewScanner(_ *fs.System, scan *pb.Scan, _ *format.Request) (connector.Scanner, error) {
	return nil, table{scan.GetTable()}.unreadable()
}

// BeginWrite has nothing to prepare.
func (Provider) BeginWrite(context.Context, *fs.System, connector.Write) (connector.Transaction, error) {
	return transaction{}, nil
}

// ResumeWrite has nothing to restore.
func (Provider) ResumeWrite(*fs.System, connector.Write, *pb.FileSizes) (connector.Transaction, error) {
	return transaction{}, nil
}

type table struct{ spec *pb.Table }

func (t table) unreadable() error {
	return fmt.Errorf("table %q is a blackhole, which can only be written to", t.spec.GetName())
}

func (t table) Spec() *pb.Table { return t.spec }

func (t table) Statistics(context.Context) (*connector.Stats, error) { return nil, t.unreadable() }

func (t table) Splits(context.Context, *pb.Scan, int, expr.Env) ([]*pb.Split, error) {
	return nil, t.unreadable()
}

type transaction struct{}

func (transaction) Read() *pb.FileSizes { return nil }

func (transaction) Settle(context.Context) (bool, error) { return false, nil }

func (transaction) CommittedDigest(context.Context) ([]byte, error) { return nil, nil }

func (transaction) Discard(context.Context) error { return nil }

func (transaction) Commit(_ context.Context, written []*pb.WrittenFile, seal func() error, _ func(error)) (rows int64, err error) {
	for _, report := range written {
		rows += report.Rows
	}
	return rows, seal()
}
