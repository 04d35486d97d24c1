package csv

import (
	"fmt"
	"math/bits"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/vector"
)

const (
	// headerWindowBytes is what a later part reads of its file's start to see the header.
	headerWindowBytes = 4 << 10
	// maxCells bounds the wanted fields of a batch, so that a wide table has shorter batches.
	maxCells = 128 << 10
)

// reader finds the fields of a batch of records at a time, and parses those of a column when it is loaded.
type reader struct {
	window
	request *format.Request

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
	// firstRecordEnd is the offset after the file's first record if that was taken for data without the user saying so.
	firstRecordEnd int64
	record         record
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
	r := &reader{request: request}
	r.Format, r.file, r.buffers, r.size, r.end = f, file, &request.Buffers, window, part.End
	if part.Begin > 0 {
		r.size = min(window, headerWindowBytes)
	}
	positions, fields, err := r.readHeader()
	if err == nil {
		err = r.placeCells(positions, fields, part)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	// The header may end beyond the start of a part that follows many blank lines.
	if part.Begin > r.start+int64(r.at) {
		r.text, r.start, r.at = nil, part.Begin, 0
	}
	r.size = max(r.size, window)
	return r, nil
}

// readHeader passes over a header if there is one. It returns the fields of a record and, unless they are in order, that of each column.
func (r *reader) readHeader() (positions []int, fields int, err error) {
	fields = len(r.request.Columns)
	if r.header == headerAbsent {
		return nil, fields, nil
	}
	found, err := r.nextRecord(&r.record)
	header := false
	if found {
		header, positions, err = r.matchHeader(&r.record, r.request.Columns)
	}
	switch {
	case err != nil:
		return nil, 0, err
	case positions != nil:
		fields = len(r.record.fields)
	case !header:
		r.firstRecordEnd = r.start + int64(r.at)
		// Go back to the file's start, reading it again if it has left the window or lost its escapes.
		if r.start > 0 || len(r.record.escaped) > 0 || r.record.at > 0 || !found {
			r.text, r.start = nil, 0
		}
		r.at = 0
	}
	return positions, fields, nil
}

func (r *reader) placeCells(positions []int, fields int, part format.Part) error {
	wanted := r.request.Wanted
	// A record takes at least a byte for each field, but for the last.
	r.maxRows = max(min(r.request.BatchSize, maxCells/(len(wanted)+1), int((part.End-part.Begin)/int64(max(fields, 1)))+1), 1)
	// An odd number of cache lines keeps the columns from competing for the same ones.
	r.stride = (r.maxRows+7)&^7 | 8
	space, err := r.buffers.Take(&r.cellBuffer, 8*r.stride*(len(wanted)+1))
	r.cells, r.slots = memory.Cast[vector.Span](space), make([]int, fields)
	for i, field := range wanted {
		if positions != nil {
			field = positions[field]
		}
		r.slots[field] = (i + 1) * r.stride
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
		if !r.comments && len(r.slots) > 0 {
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
		case c != r.quote:
			return
		}
	}
}

func (r *reader) addRecord() error {
	fields := r.record.fields
	switch {
	case r.ignoreErrors && (r.record.stray > 0 || len(fields) > len(r.slots)):
		return nil
	case r.record.stray > 0:
		return r.errorAt(r.record.stray, errStrayText)
	case len(fields) != len(r.slots) && !r.ignoreErrors:
		hint := ""
		if len(fields) == 1 && r.start+int64(r.at) <= r.firstRecordEnd {
			hint = "; is '" + optionDelimiter + "' right?"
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
