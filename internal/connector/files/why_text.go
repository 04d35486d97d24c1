package files

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
)

// WhyText implements connector.Inferred.
func (t *Table) WhyText(ctx context.Context, column string) string {
	s, err := t.list(ctx, time.UTC, fs.Pruner{})
	if err != nil {
		return ""
	}
	if level := slices.Index(partitionNames(t.spec), column); level >= 0 {
		return whyLevelIsText(s.partitions, level)
	}
	if explainer, ok := s.formats.plain.(format.TextExplainer); ok && len(s.definitions) == 0 && len(s.Files) > 0 {
		return explainer.WhyText(ctx, s.fsys, s.Files, column)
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
