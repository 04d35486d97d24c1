// Package parquet reads Parquet files, a page at a time, into vectors.
package parquet

import (
	"context"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

const optionUTC = "parquet.utc-timezone"

// Options lists the options that a table may have. They are Flink's, and the compression is only for writing.
var Options = []string{"parquet.compression", optionUTC}

// Format is the Parquet format with a table's options.
type Format struct{ zone zoneRule }

// zoneRule says in which zone an instant and the reading of a clock stand for each other.
type zoneRule uint8

const (
	// writersZone is the session's zone, for an INT96 only if its writer stores instants.
	writersZone zoneRule = iota
	localZone
	utcZone
)

// New checks a table's options and applies them.
func New(options map[string]string) (format.Format, error) {
	var p Format
	switch value, given := options[optionUTC]; {
	case strings.EqualFold(value, "true"):
		p.zone = utcZone
	case strings.EqualFold(value, "false"):
		p.zone = localZone
	case given:
		return nil, fmt.Errorf("option '%s': %q is not 'true' or 'false'", optionUTC, value)
	}
	return p, format.CheckOptions("parquet", options, Options)
}

// footerOf opens a file only if its footer is not cached.
func (p Format) footerOf(ctx context.Context, fsys *fs.System, file fs.File) (*footer, error) {
	return fs.CachedFrom(ctx, fsys, file, footerFacts[p.zone], p.decodeFooter)
}

// Infer returns the columns of all the files, matched by name, each in a type that holds its values in every file.
func (p Format) Infer(ctx context.Context, fsys *fs.System, files []fs.File) ([]types.Field, map[string]string, error) {
	sets := make([]*fieldSet, len(files))
	err := fs.Parallel(ctx, files, func(ctx context.Context, i int) error {
		footer, err := p.footerOf(ctx, fsys, files[i])
		if err == nil {
			sets[i] = &footer.columns
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	columns := unionOf(sets)
	if len(columns) == 0 {
		return nil, nil, fmt.Errorf("%s has no columns", files[0].Path)
	}
	return columns, nil, nil
}

// CheckColumns goes by the footers. It leaves a damaged one for the scan to report, if that needs the file.
func (p Format) CheckColumns(ctx context.Context, fsys *fs.System, files []fs.File, columns []types.Field, partitions []string) error {
	held := func(ctx context.Context, file fs.File) ([]types.Field, bool) {
		footer, err := p.footerOf(ctx, fsys, file)
		if err != nil {
			return nil, false
		}
		return footer.columns.declared(), true
	}
	return format.Spelling{Held: held}.Check(ctx, files, columns, partitions)
}

// Cut divides a file between row groups.
func (p Format) Cut(ctx context.Context, fsys *fs.System, file fs.File, partBytes int64) ([]int64, error) {
	footer, err := p.footerOf(ctx, fsys, file)
	if err != nil {
		return nil, err
	}
	var cuts []int64
	partRows, rows := float64(footer.rows)*float64(partBytes)/float64(file.Size), 0.0
	for g, group := range footer.groups {
		if rows > 0 && rows+float64(group.Rows) > partRows {
			cuts, rows = append(cuts, int64(g)), 0
		}
		rows += float64(group.Rows)
	}
	return cuts, nil
}
