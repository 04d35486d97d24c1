package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

const (
	// trialRows is how many of a file's first rows show whether it fits a table.
	trialRows = 64
	checkRows = 2048
)

// checkColumns refuses a declaration under which a scan of the files would read a column as missing, or as another.
func (s *listing) checkColumns(ctx context.Context) error {
	if err := cmp.Or(s.checkOrder(), s.checkNamedDirectories(ctx, s.Files)); err != nil || s.checkNames(ctx, s.Files) == nil {
		return err
	}
	// A partition that is ruled out may have the column.
	whole, err := (&Table{s.fsys.Live(), s.table}).list(ctx, s.zone, fs.Pruner{})
	if err != nil {
		return err
	}
	return whole.checkNames(ctx, slices.Concat(s.Files, whole.Files))
}

// checkStrays lets a sample of the skipped partitions show how the table's files are named.
func (s *listing) checkStrays(sample []partition) error {
	if len(sample) == 0 {
		return nil
	}
	return refuseStrays(&fs.Listing{Base: s.Base, Files: slices.Concat(s.Files, sample[0].files)}, s.table.GetFormat())
}

// sampleSkipped returns a partition from the first of the directories that were not listed, and one from the last.
func (s *listing) sampleSkipped(ctx context.Context) (sample []partition) {
	if len(s.Skipped) == 0 {
		return nil
	}
	store, err := s.fsys.For(s.Base)
	if err != nil {
		return nil
	}
	for _, directory := range slices.Compact([]string{s.Skipped[0], s.Skipped[len(s.Skipped)-1]}) {
		for len(levelsIn(directory[len(s.Base):])) < len(partitionNames(s.table)) {
			entries, _ := store.Entries(ctx, directory)
			at := slices.IndexFunc(entries, func(e fs.Entry) bool { return e.Directory && len(levelsIn(e.Name)) > 0 })
			if at < 0 {
				break
			}
			directory = fs.Join(directory, entries[at].Name)
		}
		// What cannot be listed is no concern of a scan that does not read it.
		if contents, err := s.fsys.Live().List(ctx, directory); err == nil {
			sample = append(sample, divide(s.Base, contents.Files)...)
		}
	}
	return sample
}

func (s *listing) checkNames(ctx context.Context, files []fs.File) error {
	checker, ok := s.formats.plain.(format.ColumnChecker)
	if isFormat(s.table, "csv") && len(s.definitions) > 0 {
		files = undefined(&s.Contents, files)
	}
	if !ok || len(files) == 0 || isInferred(s.table) {
		return nil
	}
	return checker.CheckColumns(ctx, s.fsys, files, storedFields(s.table), partitionNames(s.table))
}

// checkOrder refuses a column that is declared in another place than CSV files without a header were written with.
func (s *listing) checkOrder() error {
	for _, d := range s.definitions {
		if d.dialect == "" || hasHeader(d.dialect) {
			continue
		}
		declared := storedFields(s.table)
		for c, column := range declared {
			if at := indexOf(d.stored, column.Name); at >= 0 && at != c && len(declared) == len(d.stored) && !isInferred(s.table) {
				return fmt.Errorf("%s was written with the columns (%.200s) and no header, so %q must be column %d; declare them in that order",
					s.table.GetPath(), namesOf(d.stored), column.Name, at+1)
			}
		}
	}
	return nil
}

// checkNamedDirectories refuses a file that lacks a column after which one of its directories is named, at any height,
// unless that is a partition column.
func (s *listing) checkNamedDirectories(ctx context.Context, files []fs.File) error {
	if len(s.partitions) == 0 || len(partitionNames(s.table)) > 0 && !strings.Contains(s.Base, "=") {
		return nil
	}
	declared := storedFields(s.table)
	return fs.Parallel(ctx, files, func(ctx context.Context, i int) error {
		directory := fs.ParentOf(files[i].Path)
		levels := levelsIn(directory)
		for _, level := range levels {
			if indexOf(declared, level.Column) >= 0 && s.lacks(ctx, files[i], level.Column, len(declared)) {
				return fmt.Errorf("%s is named after the partition column %q, which its files do not hold; declare the table with PARTITIONED BY (%s), and with a path above its partition directories",
					directory, level.Column, strings.Join((&partition{levels: levels}).columns(), ", "))
			}
		}
		return nil
	})
}

// lacks reports whether a file is known not to hold a column. The scan reports one that cannot be read.
func (s *listing) lacks(ctx context.Context, file fs.File, column string, width int) bool {
	if d := s.definitionOf(file); d != nil {
		return indexOf(d.stored, column) < 0
	}
	held, learnt, err := s.formats.plain.Infer(ctx, s.fsys, []fs.File{file})
	if err != nil || indexOf(held, column) >= 0 {
		return false
	}
	// CSV without a header holds it if it has room for it.
	return !isFormat(s.table, "csv") || len(held) != width || learnt[optionHeader] == "true"
}

// checkPruned fails if a file that its directory ruled out holds another value than the directory says.
// Where inference saw a partition column in the files, it reads that column of each, once for each version.
// A declared layout is taken at its word once the first rows of two files agree with it.
func (s *listing) checkPruned(ctx context.Context, ruledOut []partition) error {
	whole := s.table.GetOptions()[optionInFiles] != ""
	var files []fs.File
	for _, p := range ruledOut {
		if whole || !p.written {
			files = append(files, p.files...)
		}
	}
	if len(files) == 0 {
		return nil
	} else if !whole {
		files = spreadOver(files, 2)
	}
	fact := fmt.Sprint("agrees with its directory ", partitionFields(s.table), s.zone, s.table.GetOptions())
	return fs.Parallel(ctx, files, func(ctx context.Context, i int) error {
		_, err := fs.Cached(files[i], fact, func() (bool, int, error) {
			request := &format.Request{Wanted: PartitionColumns(s.table), BatchSize: checkRows}
			scanner := newScanner(s.fsys, s.table, s.formats.plain, request)
			scanner.partitioned.checksOnly = true
			return true, 0, s.read(ctx, scanner, files[i], whole)
		})
		if whole || errors.Is(err, errOtherValue) {
			return err
		}
		return nil
	})
}

// read decodes the wanted columns of a file's first batch, or of all its batches, for the errors that this gives.
func (s *listing) read(ctx context.Context, scanner scanner, file fs.File, whole bool) error {
	request := scanner.request
	request.Columns, request.Zone = jobgraph.Fields(s.table.GetColumns()), s.zone
	var arena vector.Arena
	defer arena.Release()
	vectors := make([]*vector.Vector, len(request.Wanted))
	for i, column := range request.Wanted {
		vectors[i] = arena.New(request.Columns[column].Type)
	}
	_, err := scanner.Scan(ctx, s.splitOf(file, 0, 0), nil, func(r format.Reader) (bool, error) {
		for {
			rows, err := r.Next()
			for i := 0; i < len(vectors) && rows > 0 && err == nil; i++ {
				err = r.Load(i, vectors[i], nil)
			}
			if err = cmp.Or(err, ctx.Err()); rows == 0 || err != nil || !whole {
				return true, err
			}
		}
	})
	return err
}
