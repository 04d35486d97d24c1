package table

import (
	"context"
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage/hive"
	"github.com/flottdb/flott/internal/types"
)

// WhyText names the value, and its place, that kept a column of a resolved table from being inferred as numbers.
// It returns "" if nothing is known. It may read the files, so it is for the wording of an error only.
func WhyText(ctx context.Context, t *pb.Table, column string) string {
	s, err := listResolved(ctx, t)
	if err != nil {
		return ""
	}
	if level := slices.Index(partitionNames(t), column); level >= 0 {
		return whyLevelIsText(s.partitions, level)
	}
	if explainer, ok := s.formats.plain.(format.TextExplainer); ok && len(s.definitions) == 0 && len(s.Files) > 0 {
		return explainer.WhyText(ctx, s.Files, column)
	}
	return ""
}

func whyLevelIsText(partitions []partition, level int) string {
	for i, p := range partitions {
		l := p.levels[level]
		if !l.Null && !hive.IsMissing(l.Value) && !spellsAll(types.Of(types.BigInt), partitions[i:i+1], level) && !spellsAll(types.Of(types.Double), partitions[i:i+1], level) {
			return fmt.Sprintf("the directory %s has %q", p.directory, l.Value)
		}
	}
	return ""
}
