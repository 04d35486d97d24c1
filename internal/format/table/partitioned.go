package table

import (
	"maps"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/storage/hive"
)

// PartitionOption is the option in which a job graph names a table's partition columns: escaped, outermost first,
// and with slashes between them.
const PartitionOption = "partition.columns"

// WithPartitions returns options that also name the partition columns. It leaves the given map as it is.
func WithPartitions(options map[string]string, columns []string) map[string]string {
	if len(columns) == 0 {
		return options
	}
	escaped := make([]string, len(columns))
	for i, name := range columns {
		escaped[i] = hive.Escape(name)
	}
	out := map[string]string{}
	maps.Copy(out, options)
	out[PartitionOption] = strings.Join(escaped, "/")
	return out
}

func partitionNames(t *pb.Table) (names []string) {
	if text := t.GetOptions()[PartitionOption]; text != "" {
		for name := range strings.SplitSeq(text, "/") {
			names = append(names, hive.Unescape(name))
		}
	}
	return names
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
	}
	return options
}
