package csv

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/format/text"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/vector"
)

const (
	// maxCells bounds the wanted fields of a batch, so that a wide table has shorter batches.
	maxCells = 128 << 10
)

// reader finds the fields of a batch of records at a time, and parses those of a column when it is loaded.
type reader struct {
	window
	table   *Format
	layout  *layout
	request *format.Request
	zone    *time.Location

	// cells holds the batch's fields a column at a time: field f of row i is cells[slots[f]+i].
	// The fields that nobody wants share a slot. No batch spans two windows.
	cells      []vector.Span
	slots      []int
	stride     int
	rows       int
	maxRows    int
	cellBuffer format.Buffer

	// The batch lies in text[batchStart:at]. validText tells whether all that is UTF-8, once checkedText is set.
	batchStart             int
	checkedText, validText bool
	record                 record
	// styles has each wanted column's style, once a value has called for it. respelled is the last such value.
	styles    []style
	respelled []byte
}

// Open starts reading a range of bytes that starts and ends between records.
func (f *Format) Open(file storage.Reader, part format.Part, request *format.Request) (format.Reader, error) {
	r, err := f.open(file, part, request, windowBytes)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f *Format) open(file storage.Reader, part format.Part, request *format.Request, window int) (*reader, error) {
	size := file.File().Size
	if part.End == 0 {
		part.End = size
	}
	if part.Begin < 0 || part.Begin > part.End || part.End > size {
		return nil, fmt.Errorf("%s has no bytes %d to %d", file.File().Path, part.Begin, part.End)
	}
	for _, c := range request.Wanted {
		if column := request.Columns[c]; column.Type.Kind.IsNested() {
			return nil, fmt.Errorf("%s, column %q: CSV cannot hold a value of type %s; declare it as STRING", file.File().Path, column.Name, column.Type)
		}
	}
	l, err := f.layoutOf(file, request.Columns, request.Optional, &request.Buffers)
	if err != nil {
		return nil, err
	}
	if part.Begin > 0 || part.End < size {
		if part, err = f.checkCut(file, l, part, &request.Buffers); err != nil {
			return nil, err
		}
	}
	r := &reader{table: f, layout: l, request: request, zone: cmp.Or(request.Zone, time.UTC), styles: make([]style, len(request.Wanted))}
	r.Format, r.source, r.file, r.buffers, r.size = &l.dialect, l.source, file, &request.Buffers, window
	// The header may end beyond a part that holds only titles.
	r.start, r.end = max(part.Begin, l.start), max(part.End, l.start)
	if !l.plain && part.Begin < part.End {
		err = r.openStream()
	}
	if err == nil {
		err = r.placeCells()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *reader) openStream() (err error) {
	r.end = math.MaxInt64
	if r.stream, err = text.Open(r.file, r.source.encoding, r.buffers); err == nil {
		_, err = io.CopyN(io.Discard, r.stream, r.start)
	}
	return err
}

func (r *reader) placeCells() error {
	fields := r.layout.width
	wanted := r.request.Wanted
	// A record takes at least a byte for each field, but for the last.
	r.maxRows = max(min(r.request.BatchSize, maxCells/(len(wanted)+1), int(min((r.end-r.start)/int64(max(fields, 1)), maxCells))+1), 1)
	// An odd number of cache lines keeps the columns from competing for the same ones.
	r.stride = (r.maxRows+7)&^7 | 8
	space, err := r.buffers.Take(&r.cellBuffer, 8*r.stride*(len(wanted)+1))
	r.cells, r.slots = memory.Cast[vector.Span](space), make([]int, fields)
	for i, column := range wanted {
		if field := r.layout.field(column); field >= 0 {
			r.slots[field] = (i + 1) * r.stride
		}
	}
	return err
}

func (r *reader) Next() (int, error) {
	r.rows, r.checkedText = 0, false
	for {
		r.batchStart = r.at
		if err := r.splitRecords(); err != nil {
			return 0, err
		}
		if r.rows > 0 || r.last() {
			return r.rows, nil
		}
		if err := r.slide(); err != nil {
			return 0, err
		}
	}
}

// splitRecords adds records to the batch until it is full or the window has no more.
func (r *reader) splitRecords() error {
	for r.at < len(r.text) {
		if !r.comments && r.trim != yes && r.skipTotals != yes && len(r.slots) > 0 {
			r.splitOrdinary()
		}
		if r.rows == r.maxRows {
			break
		}
		// In a table of one column, a blank line is a NULL.
		found, err := r.parseRecord(&r.record, len(r.slots) == 1)
		if !found {
			return err
		}
		if err := r.addRecord(); err != nil {
			return err
		}
	}
	return nil
}

// splitOrdinary adds records for as long as they are whole, of the right length and free of escapes.
// It stops before any other, which is left to the general parser.
func (r *reader) splitOrdinary() {
	text, marks, cells, slots := r.text, r.marks, r.cells[r.rows:], r.slots
	delimiter, lastField := r.delimiter, len(slots)-1
	start, field := r.at, 0
	base, word := start&^63, marks[start>>6]>>(start&63)<<(start&63)
	// tail counts the bytes between the field and the byte that ends it: a closing quote, and the CR of a CRLF.
	tail := 0
	skipsEmpty, spare := r.layout.skipsEmpty, r.layout.spare
	for r.rows < r.maxRows {
		for word == 0 {
			if base += 64; base>>6 >= len(marks) {
				return
			}
			word = marks[base>>6]
		}
		at := base + bits.TrailingZeros64(word)
		word &= word - 1
		span := vector.Span{Off: uint32(start), Len: uint32(at - start - tail)}
		switch c := text[at]; {
		case c == delimiter && field < lastField:
			cells[slots[field]] = span
			start, field, tail = at+1, field+1, 0
		case c == '\n' && field == lastField:
			if skipsEmpty && isEmptyLine(text[r.at:at], delimiter) {
				return
			}
			cells[slots[field]] = span
			start, field, tail, cells = at+1, 0, 0, cells[1:]
			r.rows, r.at = r.rows+1, start
		case c == '\r' && tail == 0 && at+1 < len(text) && text[at+1] == '\n':
			tail = 1
		case c == r.quote && at == start:
			end, escaped := r.closingQuote(at + 1)
			if escaped || end+1 >= len(text) || text[end+1] != delimiter && !isLineEnd(text[end+1]) {
				return
			}
			start, tail, at = at+1, 1, end+1
			if text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n' {
				tail, at = 2, at+1
			}
			base, word = at&^63, marks[at>>6]>>(at&63)<<(at&63)
		case c == delimiter && spare > 0:
			end := at
			for end < len(text) && text[end] == delimiter {
				end++
			}
			if end-at != spare {
				return
			}
			if end < len(text) && text[end] == '\r' {
				end++
			}
			if end == len(text) || text[end] != '\n' {
				return
			}
			tail += end - at
			base, word = end&^63, marks[end>>6]>>(end&63)<<(end&63)
		case c != r.quote:
			return
		}
	}
}

// isEmptyLine reports whether a line has only delimiters and spaces.
func isEmptyLine(line []byte, delimiter byte) bool {
	for _, c := range line {
		if c != delimiter && c != ' ' && c != '\r' {
			return false
		}
	}
	return true
}

// isFiller reports whether the record is no row of the table.
func (r *reader) isFiller() bool {
	fields := r.record.fields
	switch {
	case r.skipTotals == yes && r.isTotal(&r.record):
		return true
	case len(fields) == 1 && len(r.slots) > 1:
		return r.areBlank(fields) && !r.quoted(fields[0])
	default:
		return r.layout.skipsEmpty && r.areBlank(fields) && !slices.ContainsFunc(fields, r.quoted)
	}
}

func (r *reader) addRecord() error {
	fields, whole := r.record.fields, r.hasWidth(&r.record, r.layout)
	switch {
	case r.isFiller(), r.ignoreErrors && (r.record.stray > 0 || !whole && len(fields) > len(r.slots)):
		return nil
	case r.record.stray > 0:
		return r.errorAt(r.record.stray, errStrayText)
	case !whole && !r.ignoreErrors && len(r.slots) > 0:
		hint := ""
		if r.start+int64(r.record.at) <= r.layout.start || r.start+int64(r.at) <= r.layout.doubtfulEnd {
			hint = "; is '" + optionDelimiter + "' right? If lines stand above the table, set '" + optionSkipRows + "'"
		}
		return r.errorAt(r.record.at, fmt.Errorf("expected %s, found %d%s", fieldCount(len(r.slots)), len(fields), hint))
	}
	for f, slot := range r.slots {
		r.cells[slot+r.rows] = vector.Span{}
		if f < len(fields) {
			r.cells[slot+r.rows] = fields[f]
		}
	}
	r.rows++
	return nil
}

func fieldCount(n int) string {
	if n == 1 {
		return "1 field"
	}
	return fmt.Sprint(n, " fields")
}

func (r *reader) Close() {
	r.free()
	r.buffers.Free(&r.cellBuffer)
}
