// Package format is the contract between file formats and those who plan and run scans.
// The formats are in its subpackages, and package files chooses among them.
package format

import (
	"context"
	"time"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// Format is a file format with a table's options applied. Its errors name the file.
type Format interface {
	// Infer derives columns from one or more files, with the options that must be added to read them so.
	// The results may be shared, and must not be changed.
	Infer(ctx context.Context, fsys *fs.System, files []fs.File) ([]types.Field, map[string]string, error)
	// Statistics estimates what one file holds. The result may be shared, and must not be changed.
	Statistics(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) (*Stats, error)
	// Cut returns the ascending positions, other than its start and end, that divide a file into parts of about so many bytes.
	Cut(ctx context.Context, fsys *fs.System, file fs.File, partBytes int64) ([]int64, error)
	// Open starts reading a part of a file. The caller closes the file after the Reader.
	Open(file fs.Reader, part Part, request *Request) (Reader, error)
}

// TextExplainer is a Format that can say why inference left a column as text.
type TextExplainer interface {
	// WhyText names the first value that kept a column from being numbers, with its file and line, as in:
	//
	//	bills.csv, line 3, has "pending"
	//
	// It returns "" if the files show no such value.
	WhyText(ctx context.Context, fsys *fs.System, files []fs.File, column string) string
}

// ColumnChecker is a Format whose files name their columns.
type ColumnChecker interface {
	// CheckColumns refuses a declared column or field that looks misspelt: no file has it, and the files hold one that
	// is not declared. The columns leave out those named in partitions, which the files may or may not hold.
	// It stops at the first file that settles the matter, and caches what it reads.
	CheckColumns(ctx context.Context, fsys *fs.System, files []fs.File, columns []types.Field, partitions []string) error
}

// Part is the range between two positions that Cut returned. A Begin of 0 is the file's start, and an End of 0 its end.
type Part struct{ Begin, End int64 }

// Request says what a scan wants from each of its splits.
type Request struct {
	// Columns are all the table's columns, and Wanted the distinct positions of those that may be loaded.
	Columns []types.Field
	Wanted  []int
	// Optional is how many of the last Columns the files need not hold, because their directories give them a value.
	// They match by name only, and are NULL where a file or record lacks them.
	Optional int
	// Zone is that of a TIMESTAMP_LTZ that has no offset. Nil is UTC.
	Zone *time.Location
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

// Include widens the range to take in another, or starts it.
func (s *ColumnStats) Include(least, greatest types.Value) {
	if !s.HasRange || least.Compare(s.Min) < 0 {
		s.Min = least
	}
	if !s.HasRange || greatest.Compare(s.Max) > 0 {
		s.Max = greatest
	}
	s.HasRange = true
}
