package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
)

// forWriting returns the files in the directory of a resolved table, and fails unless they lie as it would lay them out.
func forWriting(fsys *fs.System, t *pb.Table, contents *fs.Contents, zone *time.Location) (*listing, error) {
	s, err := listingOf(fsys, t, contents, zone)
	for i := 0; err == nil && i < len(s.partitions); i++ {
		err = s.partitions[i].check(partitionNames(t))
	}
	return s, err
}

// checkAppend fails unless the table, and its path alone, can still be read once its new files lie beside those that are kept.
func (s *listing) checkAppend(ctx context.Context, kept []fs.File) error {
	if len(kept) == 0 {
		return nil
	}
	encoded, err := encodeDefinition(s.table)
	if err != nil {
		return err
	}
	next, err := parseDefinition(fs.DefinitionID(encoded), encoded, s.Base)
	if err != nil {
		return err
	}
	definitions, others := []*definition{next}, spreadOver(undefined(&s.Contents, kept), sampledFiles)
	tried := slices.Clone(others)
	for _, f := range kept {
		if name := formatByExtension[text.Extension(f.Path)]; name != "" && !isFormat(s.table, name) {
			return fmt.Errorf("%s is not named like a file of the table's format, '%s'", f.Path, s.table.GetFormat())
		}
		d := s.definitionOf(f)
		if d == nil || slices.ContainsFunc(definitions, func(seen *definition) bool { return seen.id == d.id }) {
			continue
		}
		if difference := dialectDifference(d.dialect, next.dialect); difference != "" {
			return fmt.Errorf("%s was written %s", f.Path, difference)
		}
		definitions, tried = append(definitions, d), append(tried, f)
		if _, err := mergeDefinitions(definitions); err != nil && !isInferred(s.table) {
			return fmt.Errorf("%s was written under another declaration: %w", f.Path, err)
		}
	}
	added := fs.File{Path: fs.WrittenName(s.Base, "."+next.table.GetFormat())}
	if err := refuseStrays(&fs.Listing{Base: s.Base, Files: append(slices.Clip(kept), added)}, s.table.GetFormat()); err != nil {
		return err
	}
	if err := cmp.Or(s.checkNamedDirectories(ctx, tried), s.try(ctx, tried, true)); err != nil {
		return err
	}
	if len(tried) > 0 && s.checkNames(ctx, tried) != nil {
		if err := s.checkNames(ctx, kept); err != nil {
			return err
		}
	}
	// The sample may lack a column that another file has.
	if isFormat(s.table, "csv") && len(others) > 0 && s.checkCSVFiles(ctx, others, next) != nil {
		return s.checkCSVFiles(ctx, undefined(&s.Contents, kept), next)
	}
	return nil
}

// checkCSVFiles refuses a declaration that leaves out or renames columns of other programs' files.
// Files that only a declaration can read have no columns of their own to compare.
func (s *listing) checkCSVFiles(ctx context.Context, files []fs.File, next *definition) error {
	// If the files are no one table by path, the first stands for them.
	for _, some := range [][]fs.File{files, files[:1]} {
		if found, _, err := s.formats.plain.Infer(ctx, s.fsys, some); err == nil {
			return checkCSVColumns(fs.File{Path: s.Base}, found, next.stored, partitionNames(s.table), hasHeader(next.dialect))
		}
	}
	return ctx.Err()
}

// checkData fails unless each of some files that Flott did not write for this table can be shown to be its data: by an extension
// that only data has, or Parquet's first bytes, and by having the table's columns.
func (s *listing) checkData(ctx context.Context, files []fs.File) error {
	for _, f := range files {
		extension := text.Extension(f.Path)
		if extension == ".txt" || !isFormat(s.table, formatByExtension[extension]) && (extension != "" || !isFormat(s.table, "parquet")) {
			return fmt.Errorf("%s does not have the extension .%s", f.Path, strings.ToLower(s.table.GetFormat()))
		}
	}
	options := maps.Clone(s.table.GetOptions())
	maps.DeleteFunc(options, func(name, _ string) bool { return isLenient(name) })
	strict, err := forWriting(s.fsys, &pb.Table{Path: s.table.GetPath(), Format: s.table.GetFormat(), Options: options, Columns: s.table.GetColumns()}, &s.Contents, s.zone)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f fs.File) bool { return f.Size == 0 && text.Extension(f.Path) != "" })
	if err := strict.try(ctx, files, false); err != nil {
		return err
	}
	return fs.Parallel(ctx, files, func(ctx context.Context, i int) error {
		if err := strict.checkNames(ctx, files[i:i+1]); err != nil {
			return fmt.Errorf("%s: %w", files[i].Path, err)
		}
		return nil
	})
}

// try reads the first rows of some files as the table. Unless values is set, a format that states its types reads none.
func (s *listing) try(ctx context.Context, files []fs.File, values bool) error {
	encoded, err := encodeDefinition(s.table)
	if err != nil {
		return err
	}
	fact := fmt.Sprint("fits ", fs.DefinitionID(encoded), values, slices.ContainsFunc(slices.Collect(maps.Keys(s.table.GetOptions())), isLenient))
	return fs.Parallel(ctx, files, func(ctx context.Context, i int) error {
		_, err := fs.Cached(files[i], fact, func() (bool, int, error) {
			request := &format.Request{BatchSize: trialRows, MayMatch: func(func(int) format.Bounds) bool { return values }}
			for c := range s.table.GetColumns() {
				request.Wanted = append(request.Wanted, c)
			}
			return true, 0, s.read(ctx, newScanner(s.fsys, s.table, s.formats.plain, request), files[i], false)
		})
		return err
	})
}
