package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// transaction implements connector.Transaction.
type transaction struct {
	fs.Write
	// read has the files that the table had for the job's scans. It is nil if they do not matter.
	read   *pb.FileSizes
	digest []byte

	target *Target
	// zone is the job's, in which other programs' partition directories are read.
	zone *time.Location
}

// BeginWrite implements connector.Provider.
func (Provider) BeginWrite(ctx context.Context, fsys *fs.System, w connector.Write) (connector.Transaction, error) {
	t, err := newTransaction(fsys, w, nil)
	if err != nil {
		return nil, err
	}
	current, err := t.target.inspect(ctx, fsys)
	if err != nil {
		return nil, err
	}
	var certain map[string]bool
	if t.target.named != "" || len(t.target.Keys) == 0 {
		certain = map[string]bool{t.target.named: true}
	}
	if _, err := t.check(ctx, current, certain); err != nil && !t.hasChanged(ctx, current) {
		return nil, err
	} else if t.target.Mode != pb.Sink_OVERWRITE {
		return t, nil
	}
	for _, v := range w.Graph.GetVertices() {
		source := v.GetScan().GetTable()
		if !t.target.isReadAs(ctx, fsys, source) {
			continue
		}
		if isInferred(source) || isInferred(t.target.table) {
			return nil, fmt.Errorf("nothing was overwritten: the types of %s are inferred from its text, and the rows that are kept would be spelled anew, "+
				"as 1.10 is as 1.1; declare the columns with CREATE TABLE, as STRING where the spelling matters", t.target.Directory)
		}
		t.read = &pb.FileSizes{}
	}
	if t.read != nil {
		for _, f := range current.Files {
			t.read.Files = append(t.read.Files, &pb.FileSizes_File{Path: []byte(f.Path), Size: f.Size})
		}
	}
	return t, nil
}

// hasChanged reports whether the table no longer has the files that were listed. A refusal may then be due to a file that
// another write has removed, and is left to the commit, which checks again.
func (t *transaction) hasChanged(ctx context.Context, listed *fs.Contents) bool {
	now, err := t.target.inspect(ctx, t.System)
	return err == nil && !slices.EqualFunc(now.Files, listed.Files, func(a, b fs.File) bool { return a.Path == b.Path })
}

// ResumeWrite implements connector.Provider.
func (Provider) ResumeWrite(fsys *fs.System, w connector.Write, read *pb.FileSizes) (connector.Transaction, error) {
	return newTransaction(fsys, w, read)
}

func newTransaction(fsys *fs.System, w connector.Write, read *pb.FileSizes) (*transaction, error) {
	target, err := NewTarget(jobgraph.Sink(w.Graph))
	if err != nil {
		return nil, err
	}
	return &transaction{read: read, digest: w.Digest, target: target, zone: w.Zone, Write: fs.Write{System: fsys.Live(), Directory: target.Directory, ID: w.JobID}}, nil
}

func (t *transaction) Read() *pb.FileSizes { return t.read }

// isReadAs reports whether a scan of some table reads this one, by whatever path.
func (t *Target) isReadAs(ctx context.Context, fsys *fs.System, source *pb.Table) bool {
	if source.GetPath() == "" {
		return false
	}
	read, err := fsys.List(ctx, source.GetPath())
	if err != nil {
		return true
	}
	base := fs.RealPath(read.Base)
	return fs.Within(base, t.realDirectory()) || slices.ContainsFunc(read.Files, func(f fs.File) bool {
		if read.LinkTo(f.Path) != "" {
			return fs.Within(fs.RealPath(f.Path), t.realDirectory())
		}
		return fs.Within(base+f.Path[len(read.Base):], t.realDirectory())
	})
}

func (t *transaction) Commit(ctx context.Context, written []*pb.WrittenFile, seal func() error, warn func(error)) (rows int64, err error) {
	var full, empty []fs.Staged
	for _, f := range written {
		if file := (fs.Staged{Name: f.Name, Partition: string(f.Partition)}); f.Rows > 0 {
			full, rows = append(full, file), rows+f.Rows
		} else {
			empty = append(empty, file)
		}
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
		partition, err := t.target.partitionOf(fs.WrittenName(fs.Join(t.target.Directory, f.Partition), ""), t.zone)
		if err != nil {
			return 0, err
		}
		partitions[partition] = true
	}
	replace := func(current *fs.Contents) ([]fs.File, error) {
		replaced, err := t.check(ctx, current, partitions)
		return replaced, cmp.Or(err, t.checkRead(replaced))
	}
	return rows, t.Write.Commit(ctx, fs.Change{Digest: t.digest, Files: files, Definition: t.target.definition, Replace: replace, Seal: seal, Warn: warn})
}

// checkRead fails if the job read its table, and a file that it replaces is not one that it saw.
func (t *transaction) checkRead(replaced []fs.File) error {
	read := map[string]int64{}
	for _, f := range t.read.GetFiles() {
		read[string(f.Path)] = f.Size
	}
	for _, f := range replaced {
		if size, wasRead := read[f.Path]; t.read != nil && (!wasRead || size != f.Size) {
			return fmt.Errorf("another write changed %s after this one had read it, so nothing was overwritten; run the statement again", t.target.Directory)
		}
	}
	return nil
}
