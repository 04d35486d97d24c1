package table

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/storage/hive"
	"github.com/flottdb/flott/internal/types"
)

// partition is a run of files in one directory.
type partition struct {
	directory string
	files     []storage.File
	// levels are the partition directories between the table's path and the files, outermost first.
	levels []hive.Level
	// values has the levels in the types of their columns.
	values []types.Value
}

// list returns a resolved table's files and, if it has partition columns, the same files by partition.
func list(ctx context.Context, t *pb.Table) ([]storage.File, []partition, error) {
	files, err := storage.List(ctx, t.GetPath())
	if err != nil {
		return nil, nil, err
	}
	names := partitionNames(t)
	if len(names) == 0 && !hasPartitionNames(files) {
		return files, nil, nil
	}
	partitions, err := divide(t.GetPath(), files)
	if err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		return files, nil, checkUnpartitioned(t, partitions)
	}
	fields := partitionFields(t)
	for i := range partitions {
		p := &partitions[i]
		if err := p.check(names); err != nil {
			return nil, nil, err
		}
		if p.values, err = parseLevels(p.directory, p.levels, fields); err != nil {
			return nil, nil, err
		}
	}
	return files, partitions, nil
}

func directoryOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func hasPartitionNames(files []storage.File) bool {
	return slices.ContainsFunc(files, func(f storage.File) bool { return strings.Contains(directoryOf(f.Path), "=") })
}

// divide groups the files of a location by their directories.
func divide(location string, files []storage.File) (partitions []partition, err error) {
	root, err := storage.Absolute(location)
	if err != nil {
		return nil, err
	}
	for len(files) > 0 {
		directory, n := directoryOf(files[0].Path), 1
		for n < len(files) && directoryOf(files[n].Path) == directory {
			n++
		}
		// The directories that the location spells out are not the table's, and those that a pattern matched are.
		for root != "" && !strings.HasPrefix(directory+"/", root+"/") {
			root = directoryOf(root)
		}
		partitions, files = append(partitions, partition{directory: directory, files: files[:n], levels: levelsIn(directory[len(root):])}), files[n:]
	}
	return partitions, nil
}

func levelsIn(directory string) (levels []hive.Level) {
	for name := range strings.SplitSeq(directory, "/") {
		if level, ok := hive.Parse(name); ok {
			levels = append(levels, level)
		}
	}
	return levels
}

func (p *partition) columns() []string {
	names := make([]string, len(p.levels))
	for i, level := range p.levels {
		names[i] = level.Column
	}
	return names
}

func (p *partition) check(names []string) error {
	if slices.EqualFunc(p.levels, names, func(l hive.Level, name string) bool { return strings.EqualFold(l.Column, name) }) {
		return nil
	}
	found := "in no partition directory"
	if len(p.levels) > 0 {
		found = "partitioned by (" + strings.Join(p.columns(), ", ") + ")"
	}
	return fmt.Errorf("%s: the table is partitioned by (%s), but the file %s here is %s",
		p.directory, strings.Join(names, ", "), p.files[0].Path[len(p.directory)+1:], found)
}

// checkUnpartitioned refuses a directory that holds the value of a declared column, which would read as missing.
func checkUnpartitioned(t *pb.Table, partitions []partition) error {
	for _, p := range partitions {
		for _, level := range p.levels {
			if slices.ContainsFunc(t.GetColumns(), func(c *pb.Field) bool { return strings.EqualFold(c.GetName(), level.Column) }) {
				return fmt.Errorf("%s is a partition by column %q; declare the table with PARTITIONED BY (%s)",
					p.directory, level.Column, strings.Join(p.columns(), ", "))
			}
		}
	}
	return nil
}

func partitionFields(t *pb.Table) (fields []types.Field) {
	for _, position := range PartitionColumns(t) {
		column := t.GetColumns()[position]
		fields = append(fields, types.Field{Name: column.GetName(), Type: graph.Type(column.GetType())})
	}
	return fields
}

func parseLevels(directory string, levels []hive.Level, fields []types.Field) (values []types.Value, err error) {
	values = make([]types.Value, len(levels))
	for i, level := range levels {
		switch t := fields[i].Type; {
		case level.Null:
			values[i].Null = true
		case t.Kind != types.Bytes && !utf8.ValidString(level.Value):
			err = fmt.Errorf("%q is not valid UTF-8", level.Value)
		default:
			values[i], err = lexical.Parse(level.Value, t)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, partition column %q: %w", directory, fields[i].Name, err)
		}
	}
	return values, nil
}
