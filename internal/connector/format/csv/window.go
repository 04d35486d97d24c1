package csv

import (
	"bytes"
	"fmt"
	"io"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/fs"
)

const (
	windowBytes = 256<<10 - format.Padding
	// sampleWindowBytes is small, since most dialects are tried on a few rows only.
	sampleWindowBytes = 16<<10 - format.Padding
	// maxRecordBytes bounds a record, with the line breaks in its quoted fields.
	maxRecordBytes = 32 << 20

	byteOrderMark = "\uFEFF"
	dosEndOfFile  = "\x1a"
)

// window holds a stretch of a file that starts at a record, and a bitmap of its structural bytes.
type window struct {
	*Format
	source
	file fs.Reader
	// The text comes from sample or stream if one is set, and else straight from the file.
	sample  []byte
	stream  *text.Stream
	buffers *format.Buffers
	// size is the number of bytes to read at a time, and end the offset at which to stop, which a stream tells only on reaching it.
	size int
	end  int64

	// text is the file's bytes from start, and the next record is at text[at].
	text  []byte
	start int64
	at    int
	marks []uint64

	textBuffer, markBuffer format.Buffer
}

// open places the window on the rows of a layout within a range of the file. The caller frees it.
func (w *window) open(file fs.Reader, l *layout, part format.Part, buffers *format.Buffers, size int) (err error) {
	*w = window{Format: &l.dialect, source: l.source, file: file, buffers: buffers, size: size}
	// The header may end beyond a part that holds only titles.
	w.start = max(part.Begin, l.start)
	w.end = max(min(part.End, l.end), w.start)
	if l.plain || part.Begin == part.End {
		return nil
	}
	w.end = max(l.end, w.start)
	if w.stream, err = text.Open(file, l.encoding, buffers); err == nil {
		_, err = io.CopyN(io.Discard, w.stream, w.start)
	}
	return err
}

// last reports whether the text reaches the end.
func (w *window) last() bool { return w.start+int64(len(w.text)) == w.end }

// slide moves the window to the next record. If it is there already, the record did not fit, and the window grows.
func (w *window) slide() error {
	if w.at == 0 && len(w.text) > 0 {
		if len(w.text) >= maxRecordBytes {
			return w.errorAt(0, errLongRecord)
		}
		w.size = min(4*len(w.text), maxRecordBytes)
	}
	rest := w.text[w.at:]
	w.start, w.at = w.start+int64(w.at), 0
	if err := w.read(rest, int(min(int64(w.size), w.end-w.start))); err != nil {
		return err
	}
	if w.last() {
		w.text = w.text[:len(bytes.TrimRight(w.text, dosEndOfFile))]
		w.end = w.start + int64(len(w.text))
	}
	size := len(w.text)
	// There is always a word for the position just past the text.
	words := size/64 + 1
	space, err := w.buffers.Take(&w.markBuffer, 8*words)
	if err != nil {
		return err
	}
	set := w.markedBytes()
	w.marks = memory.Cast[uint64](space)
	mark(w.marks, w.text[:64*words], &set)
	w.marks[words-1] &= 1<<(size&63) - 1
	return nil
}

// read makes the text so many bytes from start. rest is the end of the old text, which a stream cannot give again.
func (w *window) read(rest []byte, size int) (err error) {
	if w.stream != nil && size > len(w.text) {
		old := w.textBuffer
		w.textBuffer = format.Buffer{}
		defer w.buffers.Free(&old)
	}
	if w.text, err = w.buffers.Take(&w.textBuffer, size); err != nil {
		return err
	}
	switch {
	case w.sample != nil:
		copy(w.text, w.sample[w.start-w.origin:])
	case w.stream != nil:
		kept := copy(w.text, rest)
		var n int
		if n, err = w.stream.Fill(w.text[kept:]); err == nil && kept+n < size {
			w.text, w.end = w.text[:kept+n], w.start+int64(kept+n)
		}
	default:
		err = w.file.ReadRange(w.text, w.start)
	}
	return err
}

func (w *window) free() {
	if w.stream != nil {
		w.stream.Close()
	}
	w.buffers.Free(&w.textBuffer)
	w.buffers.Free(&w.markBuffer)
}

// errorAt names the file and the line of a position in the text.
func (w *window) errorAt(at int, err error) error {
	return fmt.Errorf("%s: %w", w.place(at), err)
}

// place counts lines by reading the file again from its start, so that only a failure pays for them.
func (w *window) place(at int) string {
	size, lines := w.start+int64(at)-w.origin, &lineCounter{}
	if w.sample != nil {
		_, _ = lines.Write(w.sample[:size])
	} else {
		stream, err := text.Open(w.file, w.source.encoding, w.buffers)
		if err == nil {
			defer stream.Close()
			_, err = io.CopyBuffer(lines, io.LimitReader(stream, size), make([]byte, windowBytes))
		}
		if err != nil {
			return fmt.Sprintf("%s, byte %d", w.file.File().Path, w.origin+size)
		}
	}
	return fmt.Sprintf("%s, line %d", w.file.File().Path, lines.breaks+1)
}

type lineCounter struct {
	// returns counts the CRs that the text so far ends in.
	breaks, returns int
}

func (c *lineCounter) Write(b []byte) (int, error) {
	for _, x := range b {
		switch x {
		case '\r':
			c.breaks, c.returns = c.breaks+1, c.returns+1
		case '\n':
			c.breaks, c.returns = c.breaks+1-min(c.returns, 2), 0
		default:
			c.returns = 0
		}
	}
	return len(b), nil
}
