package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
	"github.com/flottdb/flott/internal/jobgraph"
)

// PartitionOption is the option in which a job graph names a table's partition columns: escaped, outermost first,
// and with slashes between them.
const PartitionOption = "partition.columns"

// optionInFiles is set by inference if the files hold a partition column too.
const optionInFiles = "partition.in-files"

// WithPartitions returns options that also name the partition columns. It leaves the given map as it is.
func WithPartitions(options map[string]string, columns []string) map[string]string {
	if len(columns) == 0 {
		return options
	}
	return joinOptions(options, map[string]string{PartitionOption: strings.Join(xslices.Map(columns, hive.Escape), "/")})
}

func partitionNames(t *pb.Table) []string {
	if text := t.GetOptions()[PartitionOption]; text != "" {
		return xslices.Map(strings.Split(text, "/"), hive.Unescape)
	}
	return nil
}

// PartitionColumns returns the positions of a checked table's partition columns, outermost first.
func PartitionColumns(t *pb.Table) (positions []int) {
	for _, name := range partitionNames(t) {
		positions = append(positions, slices.IndexFunc(t.GetColumns(), func(c *pb.Field) bool { return c.GetName() == name }))
	}
	return positions
}

// FormatOptions returns those of a table's options that are its format's. The result must not be changed.
func FormatOptions(t *pb.Table) map[string]string {
	options := t.GetOptions()
	if _, ok := options[PartitionOption]; ok {
		options = maps.Clone(options)
		delete(options, PartitionOption)
		delete(options, optionInFiles)
	}
	return options
}

func canPartition(t types.Type) bool { return !t.Kind.IsNested() && t.Kind != types.Null }

// checkPartitions validates the partition columns of a table that has columns.
func checkPartitions(t *pb.Table) error {
	positions := PartitionColumns(t)
	for level, position := range positions {
		switch name := partitionNames(t)[level]; {
		case position < 0:
			return fmt.Errorf("partition column %q is not a column of the table", name)
		case slices.Index(positions, position) < level:
			return fmt.Errorf("the table is partitioned by %q twice", name)
		case !canPartition(jobgraph.Type(t.GetColumns()[position].GetType())):
			return fmt.Errorf("partition column %q cannot have the type %s", name, jobgraph.Type(t.GetColumns()[position].GetType()))
		}
	}
	if len(positions) == len(t.GetColumns()) && len(positions) > 0 {
		return errors.New("every column is a partition column, which leaves none for the files")
	}
	return nil
}

// storedFields returns the columns that a table's files hold.
func storedFields(t *pb.Table) []types.Field {
	return without(jobgraph.Fields(t.GetColumns()), PartitionColumns(t))
}

// without returns the elements at all but some positions.
func without[T any](all []T, positions []int) []T {
	if len(positions) == 0 {
		return all
	}
	kept := make([]T, 0, len(all))
	for i, element := range all {
		if !slices.Contains(positions, i) {
			kept = append(kept, element)
		}
	}
	return kept
}

// Partitions implements connector.Partitioned.
func (t *Table) Partitions(ctx context.Context) ([]string, error) {
	s, err := t.list(ctx, time.UTC, fs.Pruner{})
	if err != nil {
		return nil, err
	}
	directory := func(l hive.Level) string { return hive.Directory(l.Column, l.Value, l.Null) }
	names := xslices.Map(s.partitions, func(p partition) string { return strings.Join(xslices.Map(p.levels, directory), "/") })
	slices.Sort(names)
	return slices.Compact(names), nil
}
