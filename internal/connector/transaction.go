package connector

import (
	"bytes"
	"context"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Write is a job whose graph is valid and ends in a sink.
type Write struct {
	Graph *pb.JobGraph
	JobID string
	// Digest stands for the statement. The table keeps it with the id.
	Digest []byte
	// Zone is the job's.
	Zone *time.Location
}

// Transaction is the JobManager's side of a write. It commits only the files that it is told of,
// so whatever else a task's attempts have staged never joins the table.
type Transaction interface {
	// Read returns the files that the table had for the job's scans, or nil if they do not matter.
	Read() *pb.FileSizes
	// Settle ends whatever an earlier JobManager did under the job's id, and reports whether the table has that write.
	Settle(ctx context.Context) (committed bool, err error)
	// CommittedDigest returns the Digest of the write that Settle found, or nil if the table does not know it.
	CommittedDigest(ctx context.Context) ([]byte, error)
	// Commit changes the table, and returns the number of rows written. The files are those of one attempt whose tasks all ended well.
	// It calls seal once it has its turn, which can still refuse, and tells warn of files that it could not remove.
	Commit(ctx context.Context, written []*pb.WrittenFile, seal func() error, warn func(error)) (rows int64, err error)
	// Discard removes the staged files that are left, whether or not the write committed.
	Discard(ctx context.Context) error
}

// ReportTypes are those of the rows that a sink yields: a file's name, its partition and its number of rows.
// A table that discards its rows reports only their number.
var ReportTypes = []types.Type{types.Of(types.String), types.Of(types.String), types.Of(types.BigInt)}

// AppendReports appends the files in a batch of a sink's reports.
func AppendReports(files []*pb.WrittenFile, reports *vector.Batch) []*pb.WrittenFile {
	for row := range reports.Len {
		files = append(files, &pb.WrittenFile{Name: string(reports.Cols[0].Bytes(row)), Partition: bytes.Clone(reports.Cols[1].Bytes(row)), Rows: reports.Cols[2].Ints[row]})
	}
	return files
}
