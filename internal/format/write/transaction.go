package write

import (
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
	target       *Target
	write        storage.Write
	files, empty []storage.Staged
	rows         int64
	// read has the size of each file that the table had for the job's scans. It is nil if they do not matter.
	read map[string]int64
}

// Begin prepares the write of a valid graph that ends in a sink. ctx should be pinned, and the one that lists the scans.
func Begin(ctx context.Context, g *pb.JobGraph, sink *pb.Sink, jobID string) (*Transaction, error) {
	target, err := NewTarget(sink)
	if err == nil {
		err = target.Inspect(ctx)
	}
	if err != nil {
		return nil, err
	}
	t := &Transaction{target: target, write: storage.Write{Directory: target.Directory, ID: jobID}}
	if target.Mode != pb.Sink_OVERWRITE || target.Directory == "" || !slices.ContainsFunc(g.GetVertices(), t.isReadBy) {
		return t, nil
	}
	files, err := target.Files(ctx)
	t.read = make(map[string]int64, len(files))
	for _, f := range files {
		t.read[f.Path] = f.Size
	}
	return t, err
}

func (t *Transaction) isReadBy(v *pb.Vertex) bool {
	location := v.GetScan().GetTable().GetPath()
	path, err := storage.Absolute(location)
	return location != "" && err == nil && strings.HasPrefix(path+"/", t.target.Directory+"/")
}

// Add takes a batch of a sink's reports.
func (t *Transaction) Add(reports *vector.Batch) {
	for row := range reports.Len {
		file := storage.Staged{Name: string(reports.Cols[0].Bytes(row)), Partition: string(reports.Cols[1].Bytes(row))}
		if rows := reports.Cols[2].Ints[row]; rows > 0 {
			t.files, t.rows = append(t.files, file), t.rows+rows
		} else {
			t.empty = append(t.empty, file)
		}
	}
}

// Commit changes the table, and returns the number of rows written. Every task must have ended well.
func (t *Transaction) Commit(ctx context.Context) (int64, error) {
	if t.target.Directory == "" {
		return t.rows, nil
	}
	files := t.files
	if len(files) == 0 {
		// A file without rows still tells the columns.
		files = t.empty
	}
	var replace func([]storage.File) ([]storage.File, error)
	switch t.target.Mode {
	case pb.Sink_OVERWRITE:
		replace = t.replaced
	case pb.Sink_CREATE:
		replace = func(current []storage.File) ([]storage.File, error) { return nil, t.target.requireEmpty(current) }
	case pb.Sink_APPEND:
	}
	return t.rows, t.write.Commit(ctx, files, replace)
}

func (t *Transaction) replaced(current []storage.File) (replaced []storage.File, err error) {
	// A table without partitions has the one partition "", as does a sink that names none.
	written := map[string]bool{t.target.named: true}
	for _, f := range t.files {
		written[f.Partition] = true
	}
	for _, f := range current {
		partition, err := t.target.partitionOf(f.Path)
		if err != nil {
			return nil, err
		}
		switch size, wasRead := t.read[f.Path]; {
		case !written[partition]:
			continue
		case !t.target.isData(f.Path):
			return nil, fmt.Errorf("%s is not named like a file of the table's format, so nothing was overwritten; move it out of the table's directory", f.Path)
		case t.read != nil && (!wasRead || size != f.Size):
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
