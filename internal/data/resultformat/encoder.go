// Package resultformat encodes batches as the JSON, NDJSON, CSV and Arrow streams that clients read.
package resultformat

import (
	"slices"
	"time"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Format is a way to encode a result.
type Format uint8

// The formats.
const (
	// JSON is the rows as arrays with commas between them, for the caller to put in brackets.
	JSON Format = iota
	// NDJSON is one object a line, keyed by column name.
	NDJSON
	// CSV has a header line. NULL is an empty field and the empty string is "".
	CSV
	// Arrow is the Arrow IPC stream format.
	Arrow
)

var mediaTypes = [...]string{"application/json", "application/x-ndjson", "text/csv", "application/vnd.apache.arrow.stream"}

// MediaType returns the format's name in HTTP.
func (f Format) MediaType() string { return mediaTypes[f] }

// OfMediaType is the inverse of MediaType.
func OfMediaType(name string) (Format, bool) {
	if i := slices.Index(mediaTypes[:], name); i >= 0 {
		return Format(i), true
	}
	return JSON, false
}

// Encoder appends one result to buffers that the caller may send and reuse between calls.
type Encoder interface {
	// Begin appends what comes before the rows.
	Begin(dst []byte) []byte
	// Append appends the rows of b that count.
	Append(dst []byte, b *vector.Batch) ([]byte, error)
	// End appends what marks the result as complete.
	End(dst []byte) ([]byte, error)
}

// NewEncoder returns an encoder for the columns. TIMESTAMP_LTZ is shown in the zone.
func (f Format) NewEncoder(columns []types.Field, zone *time.Location) Encoder {
	switch f {
	case NDJSON:
		return newLinesEncoder(columns, zone)
	case CSV:
		return &csvEncoder{columns: columns, zone: zone}
	case Arrow:
		return newArrowEncoder(columns, zone)
	default:
		return &rowsEncoder{columns: columns, zone: zone}
	}
}
