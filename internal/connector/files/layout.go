package files

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
	"github.com/flottdb/flott/internal/jobgraph"
)

// partition is a run of files in one directory.
type partition struct {
	directory string
	files     []fs.File
	// written tells that Flott wrote the files, and so named the directory: it spells NULL in one way, and instants in UTC.
	written bool
	// levels are the partition directories between the table's path and the files, outermost first.
	levels []hive.Level
	// values has the levels in the types of their columns.
	values []types.Value
}

// readLayout checks that each file lies in a partition of the table, and reads the partitions' values.
func (s *listing) readLayout() (err error) {
	names := partitionNames(s.table)
	if len(names) == 0 && !hasPartitionNames(s.Files) {
		return nil
	}
	s.partitions = divide(s.Base, s.Files)
	fields := partitionFields(s.table)
	for i := 0; i < len(s.partitions) && len(names) > 0; i++ {
		p := &s.partitions[i]
		if err := p.check(names); err != nil {
			return err
		}
		if p.values, err = p.parse(fields, s.zone); err != nil {
			return err
		}
	}
	return nil
}

func hasPartitionNames(files []fs.File) bool {
	return slices.ContainsFunc(files, func(f fs.File) bool { return strings.Contains(fs.ParentOf(f.Path), "=") })
}

// divide groups files by their directories. Those that the base spells out are not the table's.
func divide(base string, files []fs.File) (partitions []partition) {
	for len(files) > 0 {
		p, n := partition{directory: fs.ParentOf(files[0].Path), written: fs.IsWritten(files[0].Path)}, 1
		for n < len(files) && fs.ParentOf(files[n].Path) == p.directory && fs.IsWritten(files[n].Path) == p.written {
			n++
		}
		p.files, p.levels = files[:n], levelsIn(p.directory[min(len(base), len(p.directory)):])
		partitions, files = append(partitions, p), files[n:]
	}
	return partitions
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
	return xslices.Map(p.levels, func(l hive.Level) string { return l.Column })
}

func (p *partition) check(names []string) error {
	if slices.EqualFunc(p.levels, names, func(l hive.Level, name string) bool { return strings.EqualFold(l.Column, name) }) {
		return nil
	}
	found := "in no partition directory"
	if len(p.levels) > 0 {
		found = "partitioned by (" + strings.Join(p.columns(), ", ") + ")"
	}
	if len(names) == 0 {
		return fmt.Errorf("%s is a partition directory, and the table has no partition columns; declare it with PARTITIONED BY (%s)",
			p.directory, strings.Join(p.columns(), ", "))
	}
	return fmt.Errorf("%s: the table is partitioned by (%s), but the file %s here is %s; the partition columns must be the directories below the table's path",
		p.directory, strings.Join(names, ", "), p.files[0].Path[len(p.directory)+1:], found)
}

func partitionFields(t *pb.Table) []types.Field {
	return xslices.Map(PartitionColumns(t), func(position int) types.Field { return jobgraph.Field(t.GetColumns()[position]) })
}

func (p *partition) parse(fields []types.Field, zone *time.Location) (values []types.Value, err error) {
	values = make([]types.Value, len(fields))
	for i, field := range fields {
		if values[i], err = p.value(i, field.Type, zone); err != nil {
			return nil, fmt.Errorf("%s, partition column %q: %w", p.directory, field.Name, err)
		}
	}
	return values, nil
}

func (p *partition) value(level int, t types.Type, zone *time.Location) (types.Value, error) {
	switch l := p.levels[level]; {
	case l.Null:
		return types.Value{Null: true}, nil
	case t.Kind != types.Bytes && !utf8.ValidString(l.Value):
		return types.Value{}, fmt.Errorf("%q is not valid UTF-8", l.Value)
	case t.Kind == types.TimestampLTZ && !p.written:
		if m, ok := lexical.ParseMoment([]byte(l.Value), t.Kind, zone); ok {
			return m.Value(t), nil
		}
	}
	value, err := lexical.Parse(p.levels[level].Value, t)
	if err != nil && !p.written && hive.IsMissing(p.levels[level].Value) {
		return types.Value{Null: true}, nil
	}
	return value, err
}

// valuesAt returns the values of a table's partition columns for a file, whose last directories must be the table's.
func valuesAt(path string, fields []types.Field, zone *time.Location) ([]types.Value, error) {
	p := partition{directory: fs.ParentOf(path), written: fs.IsWritten(path), levels: levelsIn(fs.ParentOf(path))}
	if len(p.levels) < len(fields) {
		return nil, fmt.Errorf("%s is not a partition directory", p.directory)
	}
	p.levels = p.levels[len(p.levels)-len(fields):]
	return p.parse(fields, zone)
}

// appendPartitionValue spells a row of v, which is not NULL, for the name of a directory.
func appendPartitionValue(dst []byte, v *vector.Vector, row int) []byte {
	if dst = lexical.Append(dst, v, row); v.Type.Kind == types.TimestampLTZ {
		dst = append(dst, "+00"...)
	}
	return dst
}
