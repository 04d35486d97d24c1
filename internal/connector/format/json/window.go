package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
)

const (
	windowBytes    = 512<<10 - format.Padding
	maxRecordMiB   = 32
	maxRecordBytes = maxRecordMiB<<20 - format.Padding
	// longLineBytes is the position in a line from which the line's number is too little to find a fault by.
	longLineBytes = 1000
)

// frame says what may come next between records.
type frame uint8

const (
	outsideArray frame = iota
	afterBracket
	afterElement
	afterComma
)

// contents says what a file's records are, which its first record settles.
type contents uint8

const (
	// Until then the records may be either.
	anyRecords contents = iota
	objects
	bareValues
)

// byteOrderMark is left within a file that was joined from several.
const byteOrderMark = "\ufeff"

// window holds a stretch of a file's text, and steps through the records in it.
type window struct {
	*Format
	scanner
	file    fs.Reader
	stream  *text.Stream
	buffers *format.Buffers
	buffer  format.Buffer
	// size is the length of the stretch to read, and last tells that the present one reaches the end.
	size int
	last bool

	// text starts so many bytes into the file's text, and is unread from at.
	text  []byte
	start int64
	at    int
	frame frame
	holds contents
}

func (w *window) open(f *Format, file fs.Reader, part format.Part, buffers *format.Buffers) error {
	stream, err := text.Open(file, f.encoding, buffers)
	if err != nil {
		return err
	}
	*w = window{Format: f, file: file, stream: stream, buffers: buffers, size: windowBytes}
	if stream.Plain() {
		stream.Restrict(part)
		w.start = max(part.Begin-stream.Start(), 0)
		w.size = int(min(windowBytes, file.File().Size+1))
	}
	if err := w.slide(); err != nil {
		w.close()
		return err
	}
	// Files are cut only between objects. Where errors are ignored, a stray first line must not settle the matter.
	if part.Begin > 0 || f.ignoreErrors && w.hasObjectLine() {
		w.holds = objects
	}
	return nil
}

func (w *window) hasObjectLine() bool {
	for line := range bytes.Lines(w.text) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t["), []byte("{")) {
			return true
		}
	}
	return false
}

func (w *window) close() {
	w.buffers.Free(&w.buffer)
	w.stream.Close()
}

// slide drops what has been read and reads on. If nothing has been read, a record did not fit, and the window grows.
func (w *window) slide() error {
	rest := w.text[w.at:]
	if len(rest) >= maxRecordBytes {
		return w.errorAt(w.at, fmt.Errorf("the record is longer than the limit of %d MiB", maxRecordMiB))
	}
	if len(rest) == w.size {
		w.size = min(4*(w.size+format.Padding)-format.Padding, maxRecordBytes)
		small := w.buffer
		w.buffer = format.Buffer{}
		defer w.buffers.Free(&small)
	}
	space, err := w.buffers.Take(&w.buffer, w.size)
	if err != nil {
		return fmt.Errorf("%s: %w", w.file.File().Path, err)
	}
	kept := copy(space, rest)
	n, err := w.stream.Fill(space[kept:])
	w.start, w.at, w.last = w.start+int64(w.at), 0, kept+n < w.size
	w.text, w.padded = space[:kept+n], space[:kept+n+format.Padding]
	clear(w.padded[len(w.text):])
	return err
}

// nextRecord moves past the next record, which it has scan check, and returns its position, or -1 at the end.
// With stay set it keeps the present text, and also returns -1 in place of reading on or reporting a fault.
func (w *window) nextRecord(scan func(at int) int, stay bool) (int, error) {
	for {
		w.tooDeep = false
		first := w.holds == anyRecords
		fault := w.skipFrame()
		if start := w.at; fault < 0 {
			end := scan(start)
			if w.holds == bareValues && end >= 0 {
				end = w.endOfValue(end)
			}
			if end < 0 && first {
				w.holds = anyRecords
			}
			if end >= 0 {
				if w.at = end; w.frame != outsideArray {
					w.frame = afterElement
				}
				return start, nil
			}
			fault = ^end
		}
		if w.last && w.at == len(w.text) && w.frame == outsideArray {
			return -1, nil
		}
		lineEnd := bytes.IndexAny(w.text[w.at:], "\r\n")
		skip := w.ignoreErrors && w.frame == outsideArray && !w.spreadsOverLines(lineEnd, fault)
		switch {
		case !w.last && (fault == len(w.text) || skip && lineEnd < 0):
			if stay {
				return -1, nil
			}
			if err := w.slide(); err != nil {
				return -1, err
			}
		case skip && lineEnd < 0:
			w.at = len(w.text)
		case skip:
			w.at += lineEnd
		case stay:
			return -1, nil
		default:
			return -1, w.syntaxError(fault)
		}
	}
}

// skipFrame moves over the space, brackets and commas before a record. It returns -1, or where no record starts.
func (w *window) skipFrame() int {
	for ; ; w.at++ {
		w.at = skipSpace(w.padded, w.at)
		switch c := w.padded[w.at]; {
		case c == '{' && w.frame != afterElement && w.holds != bareValues:
			w.holds = objects
			return -1
		case c == byteOrderMark[0] && w.frame == outsideArray:
			if !w.last && len(w.text)-w.at < len(byteOrderMark) {
				return len(w.text)
			}
			if !bytes.HasPrefix(w.text[w.at:], []byte(byteOrderMark)) {
				return w.at
			}
			w.at += len(byteOrderMark) - 1
		case c == '[' && w.frame == outsideArray && w.holds == bareValues:
			return w.at
		case c == '[' && w.frame == outsideArray && (!w.ignoreErrors || w.opensRecords()):
			w.frame = afterBracket
		case c == '[' && w.frame == outsideArray:
			return skipSpace(w.padded, w.at+1)
		case c == ',' && w.frame == afterElement:
			w.frame = afterComma
		case c == ']' && (w.frame == afterBracket || w.frame == afterElement):
			w.frame = outsideArray
		case w.frame != afterElement && w.holds != objects && (startsNumber(c) || strings.IndexByte(`"[tfn`, c) >= 0):
			w.holds = bareValues
			return -1
		default:
			return w.at
		}
	}
}

// endOfValue checks that a bare value is whole and, outside an array, alone on its line, which "2024-02-29" is not.
func (w *window) endOfValue(end int) int {
	next := skipSpace(w.padded, end)
	switch {
	case next == len(w.text) && !w.last:
		return ^next
	case next == len(w.text) || w.frame != outsideArray || bytes.ContainsAny(w.text[end:next], "\r\n"):
		return end
	default:
		return ^next
	}
}

// opensRecords tells an array of records from a stray line such as "[INFO] started".
func (w *window) opensRecords() bool {
	if w.padded[skipSpace(w.padded, w.at+1)] == '{' {
		return true
	}
	if w.holds == objects {
		return false
	}
	end := w.value(w.at, 0)
	return end >= 0 || ^end == len(w.text)
}

// spreadsOverLines reports whether the record is pretty-printed. The line after a fault in such a one is no place
// to resume, since an inner object would pass for a record.
func (w *window) spreadsOverLines(lineEnd, fault int) bool {
	if lineEnd < 0 || w.padded[w.at] != '{' {
		return false
	}
	if later := w.text[min(w.at+lineEnd, fault):fault]; bytes.Contains(later, []byte(",\n")) || bytes.Contains(later, []byte(",\r")) {
		return true
	}
	line := bytes.TrimSpace(w.text[w.at:][:lineEnd])
	last := line[len(line)-1]
	return (last == '{' || last == ',') && w.padded[skipSpace(w.padded, w.at+lineEnd)] == '"'
}

func (w *window) syntaxError(fault int) error {
	rest := w.text[fault:]
	r, _ := utf8.DecodeRune(rest)
	switch {
	case len(rest) == 0 && w.at == fault:
		return w.errorAt(fault, errors.New("the array of records is not closed; is the file truncated?"))
	case len(rest) == 0:
		return w.errorAt(w.at, errors.New("the record is not closed; is the file truncated?"))
	case w.tooDeep:
		return w.errorAt(fault, fmt.Errorf("arrays and objects nest deeper than the limit of %d", maxDepth))
	case r == 0 && w.start+int64(fault) < 2:
		return w.errorAt(fault, fmt.Errorf("the text has a zero byte; if it is UTF-16, set '%s' to 'utf-16le' or 'utf-16be'", optionEncoding))
	case w.at == fault && w.frame == afterElement:
		return w.errorAt(fault, fmt.Errorf("expected ',' or ']' after a record, but found %.30q", firstLine(rest)))
	case w.at == fault && w.frame == afterComma && r == ']':
		return w.errorAt(fault, errors.New("invalid JSON: the last record has a comma after it"))
	case w.at == fault && w.holds == bareValues:
		return w.errorAt(fault, fmt.Errorf("the first record is no JSON object, so the file must be one array of such values or "+
			"have a number, string or boolean on each line, but found %.30q", firstLine(rest)))
	case w.at == fault:
		return w.errorAt(fault, fmt.Errorf("a record must be a JSON object, but found %.30q", firstLine(rest)))
	}
	// A line that was cut short shows only on the next, which starts a record of its own.
	if before := w.text[w.at:fault]; r == '{' && before[len(before)-1] == '\n' {
		return w.errorAt(w.at, errors.New("the record is not closed"))
	}
	return w.errorAt(fault, fmt.Errorf("invalid JSON: unexpected %q after %q", r, w.text[max(w.at, fault-30):fault]))
}

func firstLine(b []byte) []byte {
	line, _, _ := bytes.Cut(b, []byte("\n"))
	return line
}

// errorAt names the file and the line of a position in the text.
func (w *window) errorAt(at int, err error) error { return fmt.Errorf("%s: %w", w.place(at), err) }

// place counts lines by reading the file again from its start, so that only a failure pays for them.
func (w *window) place(at int) string {
	path, offset := w.file.File().Path, w.start+int64(at)
	var count lineCounter
	stream, err := text.Open(w.file, w.encoding, w.buffers)
	if err == nil {
		defer stream.Close()
		_, err = io.CopyBuffer(&count, io.LimitReader(stream, offset), make([]byte, min(offset+1, windowBytes)))
	}
	switch {
	case err != nil:
		return fmt.Sprintf("%s, byte %d", path, offset+1)
	case count.tail >= longLineBytes:
		return fmt.Sprintf("%s, line %d, byte %d", path, count.breaks+1, count.tail+1)
	default:
		return fmt.Sprintf("%s, line %d", path, count.breaks+1)
	}
}

// lineCounter counts the line feeds written to it, and the bytes after the last.
type lineCounter struct{ breaks, tail int }

func (c *lineCounter) Write(p []byte) (int, error) {
	if last := bytes.LastIndexByte(p, '\n'); last >= 0 {
		c.breaks, c.tail = c.breaks+bytes.Count(p, []byte("\n")), -last-1
	}
	c.tail += len(p)
	return len(p), nil
}
