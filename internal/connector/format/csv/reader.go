package csv

import (
	"cmp"
	"fmt"
	"math/bits"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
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
	watch                  watchList
	// endsFile tells that the part reaches the end of a file that may end in a total, and tail is the last text before the window.
	endsFile bool
	tail     []byte
	// styles has each wanted column's style, once a value has called for it. respelled is the last such value.
	styles    []style
	respelled []byte
}

// Open starts reading a range of bytes that starts and ends between records.
func (f *Format) Open(file fs.Reader, part format.Part, request *format.Request) (format.Reader, error) {
	r, err := f.open(file, part, request, windowBytes)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f *Format) open(file fs.Reader, part format.Part, request *format.Request, window int) (*reader, error) {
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
	r.watch, r.endsFile = l.watchList(), l.totals == auto && part.Begin < l.end && min(l.end, size) <= part.End
	err = r.open(file, l, part, &request.Buffers, window)
	if err == nil {
		err = r.placeCells()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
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
		switch {
		case r.rows > 0:
			return r.rows, nil
		case r.last():
			return 0, r.checkEnd()
		case r.endsFile:
			r.tail = lastBytes(r.tail, r.text[:r.at])
		}
		if err := r.slide(); err != nil {
			return 0, err
		}
	}
}

// splitRecords adds records to the batch until it is full or the window has no more.
func (r *reader) splitRecords() error {
	for r.at < len(r.text) {
		if !r.comments && r.trim != yes && r.layout.totals != yes && len(r.slots) > 0 {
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
			if r.watch.has(text[r.at:]) && r.layout.mayBeNoRow(text[r.at:at]) {
				return
			}
			cells[slots[field]] = span
			start, field, tail, cells = at+1, 0, 0, cells[1:]
			r.rows, r.at = r.rows+1, start
		case c == '\r' && tail == 0 && at+1 < len(text) && text[at+1] == '\n':
			tail = 1
		case c == r.quote && at == start:
			end, escaped := r.closingQuote(at + 1)
			if escaped || end+1 >= len(text) || text[end+1] != delimiter && !isLineEnd(text[end+1]) || r.layout.doubtsQuotes && hasLineEnd(text[at:end]) {
				return
			}
			start, tail, at = at+1, 1, end+1
			if text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n' {
				tail, at = 2, at+1
			}
			base, word = at&^63, marks[at>>6]>>(at&63)<<(at&63)
		case c == delimiter:
			end := at
			for end < len(text) && text[end] == delimiter {
				end++
			}
			if end < len(text) && text[end] == '\r' {
				end++
			}
			if end == len(text) || text[end] != '\n' {
				return
			}
			tail += end - at
			base, word = end&^63, marks[end>>6]>>(end&63)<<(end&63)
		case c != r.quote || text[at-1] == ' ' && text[start] == ' ':
			return
		}
	}
}

func (r *reader) addRecord() error {
	if isRow, err := r.admit(&r.record, r.layout); !isRow {
		return err
	}
	fields := r.record.fields
	switch whole := r.hasWidth(&r.record, r.layout); {
	case r.ignoreErrors && (r.record.stray > 0 || !whole && len(fields) > len(r.slots)):
		return nil
	case r.record.stray > 0:
		return r.errorAt(r.record.stray, errStrayText)
	case !whole && !r.ignoreErrors && len(r.slots) > 0:
		return r.errorAt(r.record.at, fmt.Errorf("expected %s, found %d%s", fieldCount(len(r.slots)), len(fields), r.lengthHint()))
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

// lengthHint names the option that would account for a record of the wrong length.
func (r *reader) lengthHint() string {
	switch {
	case r.text[r.record.at] == '#' && !r.given.comments:
		return "; if this line is a comment, set '" + optionComments + "' to 'true'"
	case r.start+int64(r.record.at) <= r.layout.start || r.start+int64(r.at) <= r.layout.doubtfulEnd:
		return "; is '" + optionDelimiter + "' right? If lines stand above the table, set '" + optionSkipRows + "'"
	case len(r.record.fields) < len(r.slots):
		return "; if this line starts a footer below the table, set '" + optionSkipFooter + "' to the number of its lines"
	default:
		return ""
	}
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
