package files

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
)

// inferLayout returns the partitions and the names of their columns, which may have been declared.
func inferLayout(c *fs.Contents, names []string) ([]partition, []string, error) {
	partitions := divide(c.Base, c.Files)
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

// addPartitionColumns appends the columns that the files lack. One that they hold too keeps its place, its type
// and its spelling, which it writes into names.
func addPartitionColumns(columns []types.Field, names []string, partitions []partition, definitions []*definition) ([]types.Field, error) {
	stored := len(columns)
	for level, name := range names {
		at := indexOf(columns[:stored], name)
		if at < 0 {
			t, known := declaredType(name, definitions)
			if !known || misfit(t, partitions, level) != nil {
				t = inferLevel(partitions, level)
			}
			columns = append(columns, types.Field{Name: name, Type: t})
			continue
		}
		if p := misfit(columns[at].Type, partitions, level); p != nil {
			return nil, fmt.Errorf("the files hold column %q as %s, and the partition directory %s has no such value; %w",
				columns[at].Name, columns[at].Type, p.directory, errOtherValue)
		}
		names[level] = columns[at].Name
	}
	return columns, nil
}

// declaredType returns the type that a partition column was written in.
func declaredType(name string, definitions []*definition) (t types.Type, known bool) {
	for _, d := range definitions {
		fields := partitionFields(d.table)
		if at := indexOf(fields, name); at >= 0 && !known {
			t, known = fields[at].Type, true
		} else if at >= 0 {
			if t, known = widerOf(t, fields[at].Type); !known {
				break
			}
		}
	}
	return t, known
}

// misfit returns the first partition whose value at a level is not of a type, or nil.
func misfit(t types.Type, partitions []partition, level int) *partition {
	for i := range partitions {
		if _, err := partitions[i].value(level, t, time.UTC); err != nil {
			return &partitions[i]
		}
	}
	return nil
}

// inferLevel returns a type that shows each value as its directory does, so that 007 and both 1.1 and 1.10 stay text.
func inferLevel(partitions []partition, level int) types.Type {
	candidates := []types.Type{{Kind: types.BigInt}, {Kind: types.Date}, {Kind: types.Boolean}}
	for _, kind := range []types.Kind{types.Time, types.Timestamp, types.TimestampLTZ} {
		candidates = append(candidates, types.Type{Kind: kind, Precision: types.MicroPrecision}, types.Type{Kind: kind, Precision: 9})
	}
	scale := 0
	if i := slices.IndexFunc(partitions, func(p partition) bool { return strings.Contains(p.levels[level].Value, ".") }); i >= 0 {
		_, fraction, _ := strings.Cut(partitions[i].levels[level].Value, ".")
		scale, candidates = min(len(fraction), decimal.MaxPrecision), append(candidates, types.Of(types.Double))
	}
	for _, t := range append(candidates, types.DecimalOf(decimal.MaxPrecision, scale)) {
		if spellsAll(t, partitions, level) {
			return t
		}
	}
	return types.Of(types.String)
}

// spellsAll reports whether a level has values, and each is written just as a type would write it.
// Whole numbers among fractions may all leave out their ".0".
func spellsAll(t types.Type, partitions []partition, level int) (found bool) {
	v := vector.New(t)
	defer v.Release()
	var spelled []byte
	var short, long bool
	for _, p := range partitions {
		value, err := p.value(level, t, time.UTC)
		text := p.levels[level].Value
		if err != nil {
			return false
		} else if value.Null || hive.IsMissing(text) {
			continue
		}
		v.Fill(value, 1)
		if spelled = appendPartitionValue(spelled[:0], v, 0); string(spelled) == text {
			long = long || strings.HasSuffix(text, ".0")
		} else if short = true; t.Kind != types.Double || string(spelled) != text+".0" {
			return false
		}
		found = true
	}
	return found && (!short || !long)
}
