package connector

import (
	"context"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// SplitsPerTask is enough for tasks of unequal speed to finish together.
const SplitsPerTask = 16

// Provider is one kind of table. Package table picks the one for a table's spec, which is all that a job graph has of it.
// A JobManager resolves tables and commits writes, and a TaskManager scans.
type Provider interface {
	// Check and CheckSink validate what a statement or an untrusted graph says of a table. They do no I/O.
	Check(spec *pb.Table) error
	CheckSink(sink *pb.Sink) error
	// Resolve checks a spec, and finds what it leaves out. Under one snapshot of the file system, it always gives the same table.
	Resolve(ctx context.Context, fsys *fs.System, spec *pb.Table) (Table, error)
	// NewScanner returns a Scanner whose readers serve the request, which may be filled in until the first Scan.
	NewScanner(fsys *fs.System, scan *pb.Scan, request *format.Request) (Scanner, error)
	// BeginWrite refuses early what the commit would. fsys should be the snapshot that the job's scans were listed in.
	BeginWrite(ctx context.Context, fsys *fs.System, w Write) (Transaction, error)
	// ResumeWrite returns a transaction that another JobManager began, given what its Read returned there.
	ResumeWrite(fsys *fs.System, w Write, read *pb.FileSizes) (Transaction, error)
}

// Table is one version of a table.
type Table interface {
	// Spec has the table's format and columns, and must not be changed.
	Spec() *pb.Table
	Statistics(ctx context.Context) (*Stats, error)
	// Splits divides what a scan of the table reads among so many tasks. env must be the job's.
	// The result may be shared, and must not be changed.
	Splits(ctx context.Context, scan *pb.Scan, tasks int, env expr.Env) ([]*pb.Split, error)
}

// Partitioned is a Table that may have partitions.
type Partitioned interface {
	// Partitions returns those that hold rows, in order, each spelled as column=value/...
	Partitions(ctx context.Context) ([]string, error)
	// PrunedStatistics is Statistics for the partitions that a scan's filter does not rule out, and costs no more than those do.
	PrunedStatistics(ctx context.Context, scan *pb.Scan, env expr.Env) (*Stats, error)
}

// Inferred is a Table that takes from its data what its spec leaves open.
type Inferred interface {
	// WhyText names the value, and its place, that kept a column from being inferred as numbers, or returns "".
	// It may read the data, so it is for the wording of an error only.
	WhyText(ctx context.Context, column string) string
	// SpecForAppend returns the spec under which new rows are stored like those that are there.
	SpecForAppend(ctx context.Context) *pb.Table
}

// Stats estimates the contents of a table. Its columns may be shared, and must not be changed.
type Stats struct {
	format.Stats
	// Work is the bytes that would take as long to read as the table does, with the opening of its files.
	Work int64
}

// Scanner reads the splits of one scan, for one task.
type Scanner interface {
	// Scan calls read with a Reader of each part of a split, until it wants no more. Time on the network is spent within wait.
	Scan(ctx context.Context, split *pb.Split, wait Wait, read ReadFunc) (more bool, err error)
}

// Wait calls block without holding a core.
type Wait = func(ctx context.Context, block func() error) error

// ReadFunc consumes a Reader, which it must not close.
type ReadFunc = func(format.Reader) (more bool, err error)

// CheckColumns validates the types of a table's columns.
func CheckColumns(spec *pb.Table) error {
	for _, column := range spec.GetColumns() {
		if err := jobgraph.Type(column.GetType()).Validate(); err != nil {
			return fmt.Errorf("column %q: %w", column.GetName(), err)
		}
	}
	return nil
}

// CheckWithoutFiles validates the spec of a table that has its provider's name in place of a format.
func CheckWithoutFiles(spec *pb.Table) error {
	if spec.GetPath() != "" {
		return fmt.Errorf("a %s table has no 'path'", spec.GetFormat())
	}
	return CheckColumns(spec)
}
