package files

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// infer gives t the columns of its files and their directories. It guesses nothing of a file that has a definition.
func infer(ctx context.Context, fsys *fs.System, t *pb.Table, c *fs.Contents, definitions []*definition) (err error) {
	names := partitionNames(t)
	var partitions []partition
	if len(c.Files) == 0 && len(names) == 0 {
		names = partitionNames(definitions[0].table)
	} else if len(names) > 0 || hasPartitionNames(c.Files) {
		if partitions, names, err = inferLayout(c, names); err != nil {
			return err
		}
	}
	var columns []types.Field
	if len(definitions) > 0 && !slices.ContainsFunc(definitions, func(d *definition) bool { return !agree(t, d) }) {
		columns, err = recall(ctx, fsys, t, c, definitions, names)
	} else if len(c.Files) > 0 {
		columns, err = inferFrom(ctx, fsys, t, c.Files)
	} else {
		err = fmt.Errorf("%s holds no files, and was written with another format or other options; declare its columns with CREATE TABLE", t.GetPath())
	}
	if err != nil {
		return err
	}
	stored := len(columns)
	if len(names) > 0 {
		if columns, err = addPartitionColumns(slices.Clone(columns), names, partitions, definitions); err != nil {
			return err
		}
	}
	t.Columns, t.Options = jobgraph.FieldsProto(columns), WithPartitions(t.GetOptions(), names)
	if len(columns) < stored+len(names) {
		t.Options[optionInFiles] = "true"
	}
	if err := checkPartitions(t); err != nil {
		return fmt.Errorf("%s: %w", t.GetPath(), err)
	}
	return nil
}

// agree reports whether a table's format and options allow its files to be read as they were written.
func agree(t *pb.Table, d *definition) bool {
	return isFormat(t, d.table.GetFormat()) && (d.dialect == "" || dialectOf(&pb.Table{Format: "csv", Options: withDialect(t, d.dialect)}) == d.dialect)
}

// inferFrom returns the columns of some files, and adds the options to read them so to t.
func inferFrom(ctx context.Context, fsys *fs.System, t *pb.Table, files []fs.File) ([]types.Field, error) {
	f, err := formatOf(t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.GetPath(), err)
	}
	columns, learnt, err := f.Infer(ctx, fsys, files)
	t.Options = joinOptions(t.GetOptions(), learnt)
	return columns, err
}

// joinOptions returns a new map in which later options override earlier ones.
func joinOptions(layers ...map[string]string) map[string]string {
	options := map[string]string{}
	for _, layer := range layers {
		maps.Copy(options, layer)
	}
	return options
}

// recall is inferFrom for files of which some have definitions. Those that other programs added must fit them.
func recall(ctx context.Context, fsys *fs.System, t *pb.Table, c *fs.Contents, definitions []*definition, partitions []string) ([]types.Field, error) {
	others := undefined(c, c.Files)
	columns, err := mergeDefinitions(definitions)
	switch {
	case isFormat(t, "parquet") && (err != nil || len(others) > 0):
		return inferFrom(ctx, fsys, t, c.Files)
	case err != nil:
		return nil, fmt.Errorf("%s: %w; choose the files with a glob, or declare the columns with CREATE TABLE", t.GetPath(), err)
	}
	first := definitions[0]
	// Types that were only inferred for a write say nothing that the other files, as they are today, do not.
	declared := slices.ContainsFunc(definitions, func(d *definition) bool { return !isInferred(d.table) })
	if (declared || len(others) == 0) && !slices.ContainsFunc(definitions, func(d *definition) bool { return d.dialect != first.dialect }) {
		if t.Options = joinOptions(statedOptions(first.table), t.GetOptions()); len(others) == 0 && first.dialect != "" {
			t.Options = withDialect(t, first.dialect)
		}
	}
	if len(others) == 0 {
		return columns, nil
	}
	stated := t.GetOptions()
	found, err := inferFrom(ctx, fsys, t, others)
	if err != nil {
		return nil, err
	}
	if isFormat(t, "csv") {
		header := t.Options[optionHeader] == "true"
		err := checkCSVColumns(others[0], found, columns, partitions, header)
		if err == nil && !declared && slices.ContainsFunc(definitions, func(d *definition) bool { return hasHeader(d.dialect) != header }) {
			err = fmt.Errorf("either %s or the files that Flott wrote beside it have a header, but not both", others[0].Path)
		}
		if err != nil {
			return nil, fmt.Errorf("%w; choose the files with a glob, or declare the columns with CREATE TABLE", err)
		}
		if !declared {
			return found, nil
		}
		// Each of the other files is read as under the declaration, except that no value may be rounded.
		t.Options = joinOptions(stated, map[string]string{inferredOption(t): "true"})
		return columns, nil
	}
	if !declared {
		columns, found = found, columns
	}
	return slices.Concat(columns, slices.DeleteFunc(slices.Clone(found), func(f types.Field) bool { return indexOf(columns, f.Name) >= 0 })), nil
}

// checkCSVColumns fails unless the columns that were inferred from another program's file are those that Flott writes.
func checkCSVColumns(file fs.File, found, written []types.Field, partitions []string, byName bool) error {
	found = slices.DeleteFunc(slices.Clone(found), func(f types.Field) bool {
		return slices.ContainsFunc(partitions, func(name string) bool { return strings.EqualFold(name, f.Name) })
	})
	if len(found) != len(written) || byName && !sameNames(found, written, false) {
		return fmt.Errorf("%s has the columns (%.200s), and the table is written with (%.200s)", file.Path, namesOf(found), namesOf(written))
	}
	return nil
}
