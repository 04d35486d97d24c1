// Package parquet reads Parquet files, a page at a time, into vectors.
package parquet

import (
	"context"
	"fmt"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
)

// Options lists the options that a table may have. They are Flink's, and none changes how a file is read.
var Options = []string{"parquet.compression", "parquet.utc-timezone"}

// Format is the Parquet format.
type Format struct{}

// New checks a table's options.
func New(options map[string]string) (format.Format, error) {
	return Format{}, format.CheckOptions("parquet", options, Options)
}

// footerOf opens a file only if its footer is not cached.
func footerOf(ctx context.Context, file storage.File) (*footer, error) {
	return cachedFooter(file, func() (*footer, int, error) {
		r, err := storage.Open(ctx, file)
		if err != nil {
			return nil, 0, err
		}
		defer r.Close()
		return decodeFooter(r)
	})
}

// Infer returns the columns of all the files, matched by name, each in a type that holds its values in every file.
func (Format) Infer(ctx context.Context, files []storage.File) ([]types.Field, map[string]string, error) {
	footers := make([]*footer, len(files))
	err := storage.Parallel(ctx, files, func(ctx context.Context, i int) (err error) {
		footers[i], err = footerOf(ctx, files[i])
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var columns union
	var origins []string
	for i, footer := range footers {
		for _, f := range footer.columns.fields {
			at, ok := columns.add(f.Field, footer.columns.folds(f.Name))
			if !ok {
				return nil, nil, fmt.Errorf("column %q is %s in %s and %s in %s", f.Name, columns.fields[at].Type, origins[at], f.Type, files[i].Path)
			}
			if at == len(origins) {
				origins = append(origins, files[i].Path)
			}
		}
	}
	if len(columns.fields) == 0 {
		return nil, nil, fmt.Errorf("%s has no columns", files[0].Path)
	}
	return columns.fields, nil, nil
}

// Cut divides a file between row groups.
func (Format) Cut(ctx context.Context, file storage.File, partBytes int64) ([]int64, error) {
	footer, err := footerOf(ctx, file)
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
