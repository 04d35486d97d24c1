package files

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
)

var formatByExtension = map[string]string{
	".csv": "csv", ".tsv": "csv", ".psv": "csv", ".tbl": "csv", ".txt": "csv",
	".parquet": "parquet", ".parq": "parquet", ".pq": "parquet",
	".json": "json", ".jsonl": "json", ".ndjson": "json", ".avro": "avro", ".orc": "orc",
}

// listing is what a resolved table holds at one moment.
type listing struct {
	fs.Contents
	fsys  *fs.System
	table *pb.Table
	// zone is that of a partition value without an offset.
	zone *time.Location
	// partitions has the files by directory, if any directory is a partition.
	partitions []partition
	// definitions are those that the files were written under.
	definitions []*definition
	formats     formats
}

// list reads partition values that have no offset in a zone.
func (t *Table) list(ctx context.Context, zone *time.Location, pruner fs.Pruner) (*listing, error) {
	contents, err := t.fsys.ListPruned(ctx, t.spec.GetPath(), pruner)
	if err != nil {
		return nil, err
	}
	return listingOf(t.fsys, t.spec, &contents, zone)
}

func listingOf(fsys *fs.System, t *pb.Table, contents *fs.Contents, zone *time.Location) (*listing, error) {
	f, err := formatOf(t)
	if err != nil {
		return nil, err
	}
	s := &listing{Contents: *contents, fsys: fsys, table: t, zone: zone, formats: formats{table: t, plain: f}}
	if err := refuseStrays(&s.Listing, t.GetFormat()); err != nil {
		return nil, err
	}
	if s.definitions, err = definitionsOf(contents, s.Files); err != nil {
		return nil, err
	}
	// From here on the formats are only read, by several goroutines.
	for _, d := range s.definitions {
		if _, err := s.formats.of(d.dialect); err != nil {
			return nil, err
		}
	}
	return s, s.readLayout()
}

// definitionOf returns nil for a file that no record describes.
func (s *listing) definitionOf(f fs.File) *definition {
	if id, text := s.Definition(f); text != nil {
		return s.definitions[slices.IndexFunc(s.definitions, func(d *definition) bool { return d.id == id })]
	}
	return nil
}

func (s *listing) dialectOf(f fs.File) string {
	if d := s.definitionOf(f); d != nil {
		return d.dialect
	}
	return ""
}

func (s *listing) formatOf(f fs.File) format.Format {
	built, _ := s.formats.of(s.dialectOf(f))
	return built
}

// undefined returns the files with content that no record describes, such as those of other programs.
func undefined(c *fs.Contents, files []fs.File) (others []fs.File) {
	for _, f := range files {
		if _, text := c.Definition(f); text == nil && f.Size > 0 {
			others = append(others, f)
		}
	}
	return others
}

// refuseStrays fails if a directory has a file such as a.csv.old or notes.md among those that are named for its format.
// Whether that is data only the user can say, with a glob. The files that Flott adds prove nothing of the others' names.
func refuseStrays(l *fs.Listing, formatName string) error {
	if l.IsGlob || len(l.Files) < 2 {
		return nil
	}
	formatName = strings.ToLower(formatName)
	var proper, written, stray, copied string
	for _, f := range l.Files {
		switch extension := text.Extension(f.Path); {
		case extension == "":
		case formatByExtension[extension] == formatName && fs.IsWritten(f.Path):
			written = f.Path
		case formatByExtension[extension] == formatName:
			proper = f.Path
		case formatByExtension[text.Extension(strings.TrimSuffix(f.Path, filepath.Ext(f.Path)))] != "":
			copied = f.Path
		default:
			stray = f.Path
		}
	}
	if copied != "" && proper+written != "" {
		stray, proper = copied, max(proper, written)
	}
	if stray != "" && proper != "" {
		return fmt.Errorf("%s has another extension than %s, and may be no data; move it away, or choose the files with a glob such as %s",
			stray, filepath.Base(proper), fs.Join(l.Base, "**", "*"+filepath.Ext(proper)))
	}
	return nil
}
