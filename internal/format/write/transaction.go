package write

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format/table"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// ReportTypes are those of the rows that a sink yields: a file's name, its partition and its number of rows.
// A table that discards its rows reports only their number.
var ReportTypes = []types.Type{types.Of(types.String), types.Of(types.String), types.Of(types.BigInt)}

// Transaction is the JobManager's side of a write. It commits only the files that it is told of,
// so whatever else a task's attempts have staged never joins the table.
type Transaction struct {
	// Read has the files that the table had for the job's scans. It is nil if they do not matter.
	Read *pb.FileSizes
	// Digest is the job's, which the table keeps with its id.
	Digest []byte

	target *Target
	write  storage.Write
	// zone is the job's, in which other programs' partition directories are read.
	zone *time.Location
}

// Begin prepares the write of a valid graph that ends in a sink, and refuses what its commit would.
// ctx should be pinned, and the one that lists the scans.
func Begin(ctx context.Context, g *pb.JobGraph, sink *pb.Sink, jobID string, zone *time.Location) (*Transaction, error) {
	t, err := Resume(sink, jobID, zone, nil)
	if err != nil || t.target.Directory == "" {
		return t, err
	}
	current, err := t.target.inspect(ctx)
	if err != nil {
		return nil, err
	}
	var certain map[string]bool
	if t.target.named != "" || len(t.target.Keys) == 0 {
		certain = map[string]bool{t.target.named: true}
	}
	if _, err := t.check(ctx, current, certain); err != nil || t.target.Mode != pb.Sink_OVERWRITE {
		return t, err
	}
	for _, v := range g.GetVertices() {
		source := v.GetScan().GetTable()
		if !t.target.isReadAs(ctx, source) {
			continue
		}
		if table.IsInferred(source) || table.IsInferred(t.target.table) {
			return nil, fmt.Errorf("nothing was overwritten: the types of %s are inferred from its text, and the rows that are kept would be spelled anew, "+
				"as 1.10 is as 1.1; declare the columns with CREATE TABLE, as STRING where the spelling matters", t.target.Directory)
		}
		t.Read = &pb.FileSizes{}
	}
	if t.Read != nil {
		for _, f := range current.Files {
			t.Read.Files = append(t.Read.Files, &pb.FileSizes_File{Path: []byte(f.Path), Size: f.Size})
		}
	}
	return t, nil
}

// Resume returns a transaction that another JobManager began.
func Resume(sink *pb.Sink, jobID string, zone *time.Location, read *pb.FileSizes) (*Transaction, error) {
	target, err := NewTarget(sink)
	if err != nil {
		return nil, err
	}
	return &Transaction{Read: read, target: target, zone: zone, write: storage.Write{Directory: target.Directory, ID: jobID}}, nil
}

// isReadAs reports whether a scan of some table reads this one, by whatever path.
func (t *Target) isReadAs(ctx context.Context, source *pb.Table) bool {
	if source.GetPath() == "" {
		return false
	}
	read, err := storage.ListContents(ctx, source.GetPath())
	if err != nil {
		return true
	}
	base := storage.RealPath(read.Base)
	return storage.Within(base, t.realDirectory()) || slices.ContainsFunc(read.Files, func(f storage.File) bool {
		if read.LinkTo(f.Path) != "" {
			return storage.Within(storage.RealPath(f.Path), t.realDirectory())
		}
		return storage.Within(base+f.Path[len(read.Base):], t.realDirectory())
	})
}

// AppendReports appends the files in a batch of a sink's reports.
func AppendReports(files []*pb.WrittenFile, reports *vector.Batch) []*pb.WrittenFile {
	for row := range reports.Len {
		files = append(files, &pb.WrittenFile{Name: string(reports.Cols[0].Bytes(row)), Partition: bytes.Clone(reports.Cols[1].Bytes(row)), Rows: reports.Cols[2].Ints[row]})
	}
	return files
}

// Settle ends whatever an earlier JobManager did under the job's id, and reports whether the table has that write.
func (t *Transaction) Settle(ctx context.Context) (bool, error) {
	if t.target.Directory == "" {
		return false, nil
	}
	return t.write.Settle(ctx)
}

// CommittedDigest returns the Digest of the write that Settle found, or nil if the table does not know it.
func (t *Transaction) CommittedDigest(ctx context.Context) ([]byte, error) {
	return t.write.CommittedDigest(ctx)
}

// Commit changes the table, and returns the number of rows written. The files are those of one attempt whose tasks all ended well.
// seal and warn are as in storage.Change.
func (t *Transaction) Commit(ctx context.Context, written []*pb.WrittenFile, seal func() error, warn func(error)) (rows int64, err error) {
	var full, empty []storage.Staged
	for _, f := range written {
		if file := (storage.Staged{Name: f.Name, Partition: string(f.Partition)}); f.Rows > 0 {
			full, rows = append(full, file), rows+f.Rows
		} else {
			empty = append(empty, file)
		}
	}
	if t.target.Directory == "" {
		return rows, seal()
	}
	files := full
	if len(files) == 0 {
		// A file without rows still tells the columns.
		files = empty
	}
	// A table without partitions has the one partition "", as does a sink that names none.
	partitions := map[string]bool{t.target.named: true}
	for _, f := range full {
		// An earlier release may have run the tasks, and spelled the partition in its way.
		partition, err := t.target.partitionOf(storage.WrittenName(storage.Join(t.target.Directory, f.Partition), ""), t.zone)
		if err != nil {
			return 0, err
		}
		partitions[partition] = true
	}
	replace := func(current *storage.Contents) ([]storage.File, error) {
		replaced, err := t.check(ctx, current, partitions)
		return replaced, cmp.Or(err, t.checkRead(replaced))
	}
	return rows, t.write.Commit(ctx, storage.Change{Digest: t.Digest, Files: files, Definition: t.target.definition, Replace: replace, Seal: seal, Warn: warn})
}

// checkRead fails if the job read its table, and a file that it replaces is not one that it saw.
func (t *Transaction) checkRead(replaced []storage.File) error {
	read := map[string]int64{}
	for _, f := range t.Read.GetFiles() {
		read[string(f.Path)] = f.Size
	}
	for _, f := range replaced {
		if size, wasRead := read[f.Path]; t.Read != nil && (!wasRead || size != f.Size) {
			return fmt.Errorf("another write changed %s after this one had read it, so nothing was overwritten; run the statement again", t.target.Directory)
		}
	}
	return nil
}

// Discard removes the staged files that are left, whether or not the write committed.
func (t *Transaction) Discard(ctx context.Context) error {
	if t.target.Directory == "" {
		return nil
	}
	return t.write.Discard(ctx)
}
