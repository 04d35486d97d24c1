package table

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// infer gives t the columns of its files and their directories.
func infer(ctx context.Context, t *pb.Table, f format.Format, files []storage.File) error {
	names := partitionNames(t)
	var partitions []partition
	if len(names) > 0 || hasPartitionNames(files) {
		var err error
		if partitions, names, err = inferLayout(t.GetPath(), files, names); err != nil {
			return err
		}
	}
	columns, learnt, err := f.Infer(ctx, files)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		columns = addPartitionColumns(slices.Clone(columns), names, partitions)
	}
	options := map[string]string{}
	maps.Copy(options, t.GetOptions())
	maps.Copy(options, learnt)
	t.Columns, t.Options = graph.FieldsProto(columns), WithPartitions(options, names)
	if err := checkPartitions(t); err != nil {
		return fmt.Errorf("%s: %w", t.GetPath(), err)
	}
	return nil
}

// inferLayout returns the partitions and the names of their columns, which may have been declared.
func inferLayout(location string, files []storage.File, names []string) ([]partition, []string, error) {
	partitions, err := divide(location, files)
	if err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		deepest := slices.MaxFunc(partitions, func(a, b partition) int { return len(a.levels) - len(b.levels) })
		names = deepest.columns()
	}
	for i := range partitions {
		if err := partitions[i].check(names); err != nil {
			return nil, nil, err
		}
	}
	return partitions, names, nil
}

// addPartitionColumns appends the columns that the files lack. One that they hold too keeps its place and spelling,
// which it writes into names, and its type if the directories allow that.
func addPartitionColumns(columns []types.Field, names []string, partitions []partition) []types.Field {
	stored := len(columns)
	for level, name := range names {
		candidates := []types.Type{{Kind: types.BigInt}, {Kind: types.Date}, {Kind: types.Boolean}, {Kind: types.Timestamp, Precision: 6}}
		at := slices.IndexFunc(columns[:stored], func(c types.Field) bool { return c.Name == name })
		if at < 0 {
			at = slices.IndexFunc(columns[:stored], func(c types.Field) bool { return strings.EqualFold(c.Name, name) })
		}
		if at < 0 {
			at, columns = len(columns), append(columns, types.Field{Name: name})
		} else if t := columns[at].Type; canPartition(t) {
			candidates = slices.Insert(candidates, 0, t)
		}
		names[level], columns[at].Type = columns[at].Name, types.Type{Kind: types.String}
		if fit := slices.IndexFunc(candidates, func(t types.Type) bool { return spellsAll(t, partitions, level) }); fit >= 0 {
			columns[at].Type = candidates[fit]
		}
	}
	return columns
}

// spellsAll reports whether a level has values, and each is written just as a type would write it, which 007 is not.
func spellsAll(t types.Type, partitions []partition, level int) (found bool) {
	v := vector.New(t)
	defer v.Release()
	var spelled []byte
	for _, p := range partitions {
		if p.levels[level].Null {
			continue
		}
		text := p.levels[level].Value
		value, err := lexical.Parse(text, t)
		if err != nil {
			return false
		}
		v.Fill(value, 1)
		if spelled = lexical.Append(spelled[:0], v, 0); string(spelled) != text {
			return false
		}
		found = true
	}
	return found
}
