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

// checkColumns refuses a declaration under which a scan of some of the files would read a column as missing, or as another.
func (s *listing) checkColumns(ctx context.Context, scanned []fs.File) error {
	if err := cmp.Or(s.checkOrder(), s.checkNamedDirectories(ctx, scanned)); err != nil || s.checkNames(ctx, scanned) == nil {
		return err
	}
	// A partition that is ruled out may have the column.
	return s.checkNames(ctx, append(slices.Clip(scanned), s.Files...))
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
