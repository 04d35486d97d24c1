// Package write encodes rows as Parquet, CSV and JSON.
package write

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Encoder writes files of one format, one after another.
type Encoder interface {
	// Begin starts a file.
	Begin(w io.Writer)
	// Write takes a batch without a selection, whose vectors have exactly the columns' types.
	Write(b *vector.Batch) error
	// Full reports whether the file should end, because of what the Encoder must keep until it does.
	Full() bool
	// End completes the file.
	End() error
	// Footprint estimates the memory that the Encoder holds.
	Footprint() int64
}

// Format is a format with a table's options and the columns of its files.
type Format struct {
	// Extension is the one that new files get.
	Extension string
	// NewEncoder is given about how many bytes the Encoder may hold back.
	NewEncoder func(buffer int64) Encoder
}

// NewFormat checks that a format can write some columns under a table's options.
func NewFormat(name string, options map[string]string, columns []types.Field) (Format, error) {
	switch strings.ToLower(name) {
	case "parquet":
		return parquetFormat(options, columns)
	case "csv":
		return csvFormat(options, columns)
	case "json", "jsonl", "ndjson":
		return jsonFormat(options, columns)
	default:
		return Format{}, fmt.Errorf("format '%s' cannot be written; the formats are 'csv', 'json' and 'parquet'", name)
	}
}

// refuseKinds fails on the first column that has a value of such a kind anywhere in it.
func refuseKinds(format string, columns []types.Field, kinds ...types.Kind) error {
	for _, column := range columns {
		for _, kind := range kinds {
			if contains(column.Type, kind) {
				return fmt.Errorf("column %q: %s cannot store %s; CAST it to another type", column.Name, format, kind)
			}
		}
	}
	return nil
}

func contains(t types.Type, kind types.Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return contains(f.Type, kind) })
}

// maxRecordBytes keeps a line of text within what the readers take.
const maxRecordBytes = 32<<20 - 1

// textFile collects lines into writes of a fair size.
type textFile struct {
	out     io.Writer
	pending []byte
}

// endRecord is called after each line, which began at an offset of pending.
func (f *textFile) endRecord(start int) error {
	const writeBytes = 256 << 10
	if size := len(f.pending) - start; size > maxRecordBytes {
		return fmt.Errorf("a row takes %d bytes as text, and a line may have %d; write Parquet instead", size, maxRecordBytes)
	}
	if len(f.pending) < writeBytes {
		return nil
	}
	return f.flush()
}

func (f *textFile) flush() error {
	_, err := f.out.Write(f.pending)
	f.pending = f.pending[:0]
	return err
}

func (f *textFile) Full() bool { return false }

func (f *textFile) Footprint() int64 { return int64(cap(f.pending)) }
