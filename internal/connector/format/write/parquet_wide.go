package write

import (
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/compress"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// A table with more columns than this is wide.
	maxNarrowColumns = 256
	// A row group takes at least this for each column, or the file would be mostly metadata.
	minColumnBytes = 2 << 10
	// One batch may be many times a row group, so rows are taken this many at a time.
	wideStep = 64
	// So many types keep their encoder.
	maxEncoders = 64
)

// wideEncoder writes a table of many columns. The library needs about 50 KiB for each column that is open, so this
// collects the rows of a group, and then passes its columns one by one through an encoder for their type.
type wideEncoder struct {
	columns  []types.Field
	codec    compress.Codec
	limit    int64
	pending  *vector.Batch
	encoders map[string]*parquetEncoder
	file     parquetFile
}

func newWideEncoder(columns []types.Field, codec compress.Codec, buffer int64) *wideEncoder {
	e := &wideEncoder{
		columns: columns, codec: codec, limit: max(buffer, minColumnBytes*int64(len(columns))),
		pending: &vector.Batch{}, encoders: map[string]*parquetEncoder{},
	}
	for _, column := range columns {
		e.pending.Cols = append(e.pending.Cols, vector.New(column.Type))
	}
	return e
}

func (e *wideEncoder) Begin(w io.Writer) { e.file.begin(w) }

func (e *wideEncoder) Write(b *vector.Batch) error {
	for rows := b.Selected(); len(rows) > 0; {
		n := min(len(rows), wideStep)
		e.pending.AppendRows(b, rows[:n])
		if rows = rows[n:]; int64(e.pending.Size()) >= e.limit || e.pending.Len >= rowGroupRows {
			if err := e.endGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *wideEncoder) End() error {
	// A file without rows needs its schema too.
	if e.pending.Len > 0 || len(e.file.groups) == 0 {
		if err := e.endGroup(); err != nil {
			return err
		}
	}
	return e.file.end()
}

func (e *wideEncoder) Full() bool { return e.file.full() }

func (e *wideEncoder) Footprint() int64 {
	size := e.pending.Footprint() + e.file.footprint()
	for _, encoder := range e.encoders {
		size += encoder.ownFootprint()
	}
	return size
}

func (e *wideEncoder) endGroup() error {
	var whole spec.FileMetaData
	for c, column := range e.columns {
		encoder := e.encoderFor(column.Type)
		encoder.beginGroup()
		if err := encoder.writeColumn(0, e.pending.Cols[c], e.pending.Len); err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
		part, err := encoder.closeGroup()
		if err != nil {
			return err
		}
		addColumn(&whole, part, column.Name, len(e.columns))
	}
	e.pending.Reset()
	return e.file.addGroups(&whole)
}

func (e *wideEncoder) encoderFor(t types.Type) *parquetEncoder {
	key := t.String()
	if e.encoders[key] == nil {
		if len(e.encoders) == maxEncoders {
			clear(e.encoders)
		}
		e.encoders[key] = newParquetEncoder([]types.Field{{Name: "column", Type: t}}, e.codec, 4*maxPageBytes, &e.file)
	}
	return e.encoders[key]
}

// addColumn joins the footer of one column, under its real name, to that of the columns before it.
func addColumn(whole, part *spec.FileMetaData, name string, columns int) {
	part.Schema[1].Name = name
	for _, group := range part.RowGroups {
		for leaf := range group.Columns {
			group.Columns[leaf].MetaData.PathInSchema[0] = name
		}
	}
	if whole.Schema == nil {
		*whole = *part
		whole.Schema = slices.Grow(whole.Schema, columns)
		for g := range whole.RowGroups {
			whole.RowGroups[g].Columns = slices.Grow(whole.RowGroups[g].Columns, columns)
		}
		return
	}
	whole.Schema[0].NumChildren.V++
	whole.Schema, whole.ColumnOrders = append(whole.Schema, part.Schema[1:]...), append(whole.ColumnOrders, part.ColumnOrders...)
	for g, group := range part.RowGroups {
		into := &whole.RowGroups[g]
		into.Columns = append(into.Columns, group.Columns...)
		into.TotalByteSize += group.TotalByteSize
		into.TotalCompressedSize += group.TotalCompressedSize
	}
}
