package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
)

// inspect returns what the table's directory holds, which need not exist. It fails if the path cannot be a table's.
func (t *Target) inspect(ctx context.Context, fsys *fs.System) (*fs.Contents, error) {
	if err := fsys.Permit(t.Directory); err != nil {
		return nil, err
	}
	if fs.IsGlob(t.Directory) && !t.isLiteral(ctx, fsys) {
		return nil, patternError(t.Directory)
	}
	contents, err := fsys.List(ctx, t.Directory)
	switch {
	case errors.Is(err, os.ErrNotExist) && (fs.IsRemote(t.Directory) || !exists(t.Directory)), errors.Is(err, fs.ErrNoMatch):
		return &fs.Contents{Listing: fs.Listing{Base: t.Directory}}, nil
	case err != nil:
		return nil, err
	case contents.IsFile():
		return nil, fmt.Errorf("%s is a single file, and only a table whose path is a directory can be written", t.Directory)
	default:
		return &contents, nil
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

func patternError(path string) error {
	return fmt.Errorf("%s is a pattern, and only a table whose path is a directory can be written", path)
}

// isLiteral reports whether the brackets and braces in the table's path are part of the names of directories that exist.
func (t *Target) isLiteral(ctx context.Context, fsys *fs.System) bool {
	base, _ := fs.SplitPattern(t.Directory+"/", func(directory string) bool {
		store, err := fsys.For(directory)
		if err != nil || !fs.IsRemote(directory) {
			return err == nil && exists(directory)
		}
		entries, _ := store.Entries(ctx, directory)
		return len(entries) > 0
	})
	return strings.HasPrefix(t.Directory, base) && !fs.IsGlob(t.Directory[len(base):])
}

// check returns the files that the write takes out of the table if it replaces some partitions, as Partition spells them.
// It fails if that could lose what is not the table's, or leave a table that cannot be read.
func (t *transaction) check(ctx context.Context, current *fs.Contents, partitions map[string]bool) (replaced []fs.File, err error) {
	if err := t.target.checkAlone(ctx, t.System, current); err != nil {
		return nil, err
	}
	if t.target.Mode == pb.Sink_CREATE && len(current.Files) > 0 {
		return nil, fmt.Errorf("%s already has data, such as %s; choose another path, or declare the table and use INSERT OVERWRITE", t.target.Directory, current.Files[0].Path)
	}
	files, err := forWriting(t.System, t.target.table, current, t.zone)
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	kept := current.Files
	if t.target.Mode == pb.Sink_OVERWRITE {
		kept = nil
		for _, f := range current.Files {
			partition, err := t.target.partitionOf(f.Path, t.zone)
			if err != nil {
				return nil, err
			} else if partitions[partition] {
				replaced = append(replaced, f)
			} else {
				kept = append(kept, f)
			}
		}
		if err := t.target.checkRemovable(ctx, files, replaced); err != nil {
			return nil, fmt.Errorf("nothing was overwritten: %w", err)
		}
	}
	// Until the rows are written, any partition may turn out to be replaced.
	if partitions == nil && t.target.Mode == pb.Sink_OVERWRITE {
		return nil, nil
	}
	if err := files.checkAppend(ctx, kept); err != nil {
		return nil, fmt.Errorf("nothing was written, since the new files would not fit those in %s: %w; declare the table as its files are, or choose another path",
			t.target.Directory, err)
	}
	return replaced, nil
}

// checkAlone fails if the table's directory holds another table, or lies in one.
func (t *Target) checkAlone(ctx context.Context, fsys *fs.System, current *fs.Contents) error {
	for _, other := range current.Tables {
		if other != t.Directory && fs.Within(other, t.Directory) {
			return fmt.Errorf("%s is another table inside %s, so nothing was written; give each table a directory of its own", other, t.Directory)
		}
	}
	for _, other := range t.neighbours {
		if other.GetFormat() != "" && !strings.EqualFold(other.GetFormat(), t.table.GetFormat()) && t.isIn(other, fs.Join(t.Directory, "part"+t.Suffix())) {
			return fmt.Errorf("%s lies inside another table, %q, whose format is '%s'; give each table a directory of its own", t.Directory, other.GetName(), other.GetFormat())
		}
	}
	return fsys.RefuseEnclosed(ctx, t.Directory)
}

// isIn reports whether a path below the table's directory is that of a file of another table.
func (t *Target) isIn(other *pb.Table, path string) bool {
	return fs.Covers(other.GetPath(), path) || fs.Covers(other.GetPath(), t.realDirectory()+path[len(t.Directory):])
}

// checkRemovable fails unless each file can be shown to be the table's data, and nothing else's.
func (t *Target) checkRemovable(ctx context.Context, current *listing, files []fs.File) error {
	var foreign []fs.File
	for _, f := range files {
		if link := current.LinkTo(f.Path); link != "" {
			return fmt.Errorf("%s is a symbolic link, and an overwrite removes nothing through one; remove the link", link)
		}
		if link := current.Aliases[f.Path]; link != "" {
			return fmt.Errorf("the symbolic link %s leads to %s, which would be removed; remove the link", link, f.Path)
		}
		own := fs.IsWritten(f.Path) && slices.Contains(current.Tables, t.Directory) && isFormat(t.table, formatByExtension[text.Extension(f.Path)])
		for _, other := range t.neighbours {
			if !own && t.isIn(other, f.Path) {
				return fmt.Errorf("%s belongs to another table too, %q; drop that table, or give each a directory of its own", f.Path, other.GetName())
			}
		}
		for directory := fs.ParentOf(f.Path); len(directory) > len(t.Directory); directory = fs.ParentOf(directory) {
			if _, ok := hive.Parse(filepath.Base(directory)); !ok {
				return fmt.Errorf("%s is no partition directory, and may hold another table; move it away or remove it", directory)
			}
		}
		if !own {
			foreign = append(foreign, f)
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	if err := current.checkData(ctx, foreign); err != nil {
		return fmt.Errorf("a file cannot be shown to be the table's data: %w; move it away or remove it", err)
	}
	return nil
}
