package write

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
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

	target *Target
	write  storage.Write
}

// Begin prepares the write of a valid graph that ends in a sink. ctx should be pinned, and the one that lists the scans.
func Begin(ctx context.Context, g *pb.JobGraph, sink *pb.Sink, jobID string) (*Transaction, error) {
	t, err := Resume(sink, jobID, nil)
	if err == nil {
		err = t.target.Inspect(ctx)
	}
	if err != nil {
		return nil, err
	}
	if t.target.Mode != pb.Sink_OVERWRITE || t.target.Directory == "" || !slices.ContainsFunc(g.GetVertices(), t.isReadBy) {
		return t, nil
	}
	files, err := t.target.Files(ctx)
	t.Read = &pb.FileSizes{}
	for _, f := range files {
		t.Read.Files = append(t.Read.Files, &pb.FileSizes_File{Path: []byte(f.Path), Size: f.Size})
	}
	return t, err
}

// Resume returns a transaction that another JobManager began.
func Resume(sink *pb.Sink, jobID string, read *pb.FileSizes) (*Transaction, error) {
	target, err := NewTarget(sink)
	if err != nil {
		return nil, err
	}
	return &Transaction{Read: read, target: target, write: storage.Write{Directory: target.Directory, ID: jobID}}, nil
}

func (t *Transaction) isReadBy(v *pb.Vertex) bool {
	location := v.GetScan().GetTable().GetPath()
	path, err := storage.Absolute(location)
	return location != "" && err == nil && strings.HasPrefix(path+"/", t.target.Directory+"/")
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

// Commit changes the table, and returns the number of rows written. The files are those of one attempt whose tasks all ended well.
func (t *Transaction) Commit(ctx context.Context, written []*pb.WrittenFile) (rows int64, err error) {
	var full, empty []storage.Staged
	for _, f := range written {
		if file := (storage.Staged{Name: f.Name, Partition: string(f.Partition)}); f.Rows > 0 {
			full, rows = append(full, file), rows+f.Rows
		} else {
			empty = append(empty, file)
		}
	}
	if t.target.Directory == "" {
		return rows, nil
	}
	files := full
	if len(files) == 0 {
		// A file without rows still tells the columns.
		files = empty
	}
	var replace func([]storage.File) ([]storage.File, error)
	switch t.target.Mode {
	case pb.Sink_OVERWRITE:
		replace = func(current []storage.File) ([]storage.File, error) { return t.replaced(current, full) }
	case pb.Sink_CREATE:
		replace = func(current []storage.File) ([]storage.File, error) { return nil, t.target.requireEmpty(current) }
	case pb.Sink_APPEND:
	}
	return rows, t.write.Commit(ctx, files, replace)
}

func (t *Transaction) replaced(current []storage.File, files []storage.Staged) (replaced []storage.File, err error) {
	read := map[string]int64{}
	for _, f := range t.Read.GetFiles() {
		read[string(f.Path)] = f.Size
	}
	// A table without partitions has the one partition "", as does a sink that names none.
	written := map[string]bool{t.target.named: true}
	for _, f := range files {
		written[f.Partition] = true
	}
	for _, f := range current {
		partition, err := t.target.partitionOf(f.Path)
		if err != nil {
			return nil, err
		}
		switch size, wasRead := read[f.Path]; {
		case !written[partition]:
			continue
		case !t.target.isData(f.Path):
			return nil, fmt.Errorf("%s is not named like a file of the table's format, so nothing was overwritten; move it out of the table's directory", f.Path)
		case t.Read != nil && (!wasRead || size != f.Size):
			return nil, fmt.Errorf("another write changed %s after this one had read it, so nothing was overwritten; run the statement again", t.target.Directory)
		}
		replaced = append(replaced, f)
	}
	return replaced, nil
}

// Discard removes the staged files that are left, whether or not the write committed.
func (t *Transaction) Discard(ctx context.Context) error {
	if t.target.Directory == "" {
		return nil
	}
	return t.write.Discard(ctx)
}
