package csv

import (
	"bytes"
	"fmt"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/storage"
)

const (
	windowBytes = 256<<10 - format.Padding
	// maxRecordBytes bounds a record, with the line breaks in its quoted fields.
	maxRecordBytes = 32 << 20
)

// window holds a stretch of a file that starts at a record, and a bitmap of its structural bytes.
type window struct {
	*Format
	file    storage.Reader
	buffers *format.Buffers
	// size is the number of bytes to read at a time, and end the offset at which to stop.
	size int
	end  int64

	// text is the file's bytes from start, and the next record is at text[at].
	text  []byte
	start int64
	at    int
	marks []uint64

	textBuffer, markBuffer format.Buffer
}

// last reports whether the text reaches the end.
func (w *window) last() bool { return w.start+int64(len(w.text)) == w.end }

// slide moves the window to the next record. If it is there already, the record did not fit, and the window grows.
func (w *window) slide() (err error) {
	if w.at == 0 && len(w.text) > 0 {
		if len(w.text) >= maxRecordBytes {
			return w.errorAt(0, fmt.Errorf("the record is longer than the limit of %d MiB; is a quote left open?", maxRecordBytes>>20))
		}
		w.size = min(4*len(w.text), maxRecordBytes)
	}
	w.start, w.at = w.start+int64(w.at), 0
	size := int(min(int64(w.size), w.end-w.start))
	if w.text, err = w.buffers.Take(&w.textBuffer, size); err != nil {
		return err
	}
	if err := w.file.ReadRange(w.text, w.start); err != nil {
		return err
	}
	if w.start == 0 {
		if err := CheckStart(w.file.File().Path, w.text); err != nil {
			return err
		}
		if bytes.HasPrefix(w.text, []byte(byteOrderMark)) {
			w.at = len(byteOrderMark)
		}
	}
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

func (w *window) free() {
	w.buffers.Free(&w.textBuffer)
	w.buffers.Free(&w.markBuffer)
}

// errorAt names the file and the line of a position in the text.
func (w *window) errorAt(at int, err error) error {
	return fmt.Errorf("%s: %w", w.place(at), err)
}

// place counts lines by reading the file again from its start, so that only a failure pays for them.
func (w *window) place(at int) string {
	chunk := memory.Alloc[byte](windowBytes)
	defer memory.Free(chunk)
	line, afterReturn := 1, false
	for offset, end := int64(0), w.start+int64(at); offset < end; offset += windowBytes {
		text := chunk[:min(windowBytes, end-offset)]
		if w.file.ReadRange(text, offset) != nil {
			return fmt.Sprintf("%s, byte %d", w.file.File().Path, end)
		}
		line += bytes.Count(text, []byte("\n"))
		if returns := bytes.Count(text, []byte("\r")); returns > 0 {
			line += returns - bytes.Count(text, []byte("\r\n"))
		}
		if afterReturn && text[0] == '\n' {
			line--
		}
		afterReturn = text[len(text)-1] == '\r'
	}
	return fmt.Sprintf("%s, line %d", w.file.File().Path, line)
}
