// Package format is the contract between file formats and those who plan and run scans.
// The formats are in its subpackages, and package table chooses among them.
package format

import (
	"context"

	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// Format is a file format with a table's options applied. Its errors name the file.
type Format interface {
	// Infer derives columns from one or more files, with the options that must be added to read them so.
	// The results may be shared, and must not be changed.
	Infer(ctx context.Context, files []storage.File) ([]types.Field, map[string]string, error)
	// Statistics estimates what one file holds. The result may be shared, and must not be changed.
	Statistics(ctx context.Context, file storage.File, columns []types.Field) (*Stats, error)
	// Cut returns the ascending positions, other than its start and end, that divide a file into parts of about so many bytes.
	Cut(ctx context.Context, file storage.File, partBytes int64) ([]int64, error)
	// Open starts reading a part of a file. The caller closes the file after the Reader.
	Open(file storage.Reader, part Part, request *Request) (Reader, error)
}

// Part is the range between two positions that Cut returned. A Begin of 0 is the file's start, and an End of 0 its end.
type Part struct{ Begin, End int64 }

// Request says what a scan wants from each of its splits.
type Request struct {
	// Columns are all the table's columns, and Wanted the distinct positions of those that may be loaded.
	Columns []types.Field
	Wanted  []int
	// BatchSize is the most rows that a batch may have.
	BatchSize int
	// MayMatch, if set, reports whether rows within some bounds can matter. Its argument takes an index into Wanted,
	// and is called only for the columns that the answer depends on.
	MayMatch func(bounds func(wanted int) Bounds) bool
	Buffers  Buffers
}

// Reader steps through the batches of a split. It decodes a column only when asked to.
type Reader interface {
	// Next moves to the next batch and returns its number of rows, which is 0 at the end.
	Next() (int, error)
	// Load makes v the batch's values of column Wanted[wanted], at most once a batch. Unless sel is nil, the rows
	// outside it may hold anything. v may borrow from the Reader until the next call of Next.
	Load(wanted int, v *vector.Vector, sel []int32) error
	Close()
}

// Bounds is what is certain about a column in some rows. The zero value promises nothing.
type Bounds struct {
	// Min and Max, if HasRange, enclose every value but NULL. They need not occur themselves.
	Min, Max types.Value
	HasRange bool
	NoNulls  bool
	AllNulls bool
}

// Stats estimates the contents of a file or table. It is for costing plans: no answer may depend on it.
type Stats struct {
	Rows, Bytes int64
	// Columns has an entry for each of the table's columns.
	Columns []ColumnStats
}

// ColumnStats estimates the values of a column.
type ColumnStats struct {
	Min, Max types.Value
	HasRange bool
	Nulls    int64
	// Distinct is 0 if unknown.
	Distinct int64
}
