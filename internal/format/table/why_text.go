package table

import (
	"context"
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/types"
)

// WhyText names the value, and its place, that kept a column of a resolved table from being inferred as numbers.
// It returns "" if nothing is known. It may read the files, so it is for the wording of an error only.
func WhyText(ctx context.Context, t *pb.Table, column string) string {
	f, err := formatOf(t)
	if err != nil {
		return ""
	}
	files, partitions, err := list(ctx, t)
	if err != nil || len(files) == 0 {
		return ""
	}
	if level := slices.Index(partitionNames(t), column); level >= 0 {
		return whyLevelIsText(partitions, level)
	}
	if explainer, ok := f.(format.TextExplainer); ok {
		return explainer.WhyText(ctx, files, column)
	}
	return ""
}

func whyLevelIsText(partitions []partition, level int) string {
	for i, p := range partitions {
		if !p.levels[level].Null && !spellsAll(types.Of(types.BigInt), partitions[i:i+1], level) {
			return fmt.Sprintf("the directory %s has %q", p.directory, p.levels[level].Value)
		}
	}
	return ""
}
