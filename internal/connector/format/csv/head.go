package csv

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
)

// sampleBytes is how much of a file's text settles how it is read.
const sampleBytes = 1 << 20

// head is the start of a file's text, in UTF-8.
type head struct {
	file    fs.Reader
	buffers *format.Buffers
	buffer  format.Buffer

	text []byte
	// whole tells that the file has no more text.
	whole bool
	source
}

// source says how a file's bytes become text.
type source struct {
	encoding text.Encoding
	// plain tells that the text is the file's own bytes from origin on. Positions are then the file's, and else the text's.
	plain  bool
	origin int64
	// density is about how many bytes of text a byte of the file gives.
	density float64
}

// readHead reads the sample, or more if that does not hold the table's first line. The caller frees the head.
func (f *Format) readHead(file fs.Reader, buffers *format.Buffers) (*head, error) {
	h := &head{file: file, buffers: buffers, source: source{encoding: f.encoding}}
	for size := sampleBytes; ; size *= 4 {
		err := h.fill(size)
		if err == nil && f.header == auto && !f.given.encoding && alternatesZeros(h.text) {
			err = h.errorAt(h.origin, encodingError(h.text[:8]))
		}
		if err != nil {
			h.free()
			return nil, err
		}
		if h.whole || 4*size > maxRecordBytes || skipLines(h.text, f.skipRows+1) < len(h.text) {
			return h, nil
		}
	}
}

func (h *head) fill(size int) error {
	stream, err := text.Open(h.file, h.encoding, h.buffers)
	if err != nil {
		return err
	}
	defer stream.Close()
	if h.plain, h.origin = stream.Plain(), 0; h.plain {
		h.origin = stream.Start()
		size = int(min(int64(size), h.file.File().Size+1))
	}
	space, err := h.buffers.Take(&h.buffer, size)
	if err != nil {
		return fmt.Errorf("%s: %w", h.file.File().Path, err)
	}
	n, err := stream.Fill(space)
	h.text, h.whole, h.density = space[:n], n < size, float64(h.origin+int64(n))/float64(max(stream.Consumed(), 1))
	return err
}

func (h *head) free() { h.buffers.Free(&h.buffer) }

// window returns a window on the head's text from a position. The caller frees it.
func (h *head) window(f *Format, from int64) *window {
	return &window{
		Format: f, source: h.source, file: h.file, buffers: h.buffers, sample: h.text, size: sampleWindowBytes,
		start: from, end: h.origin + int64(len(h.text)),
	}
}

func (h *head) errorAt(position int64, err error) error {
	return h.window(nil, position).errorAt(0, err)
}

// skipLines returns the position after so many lines.
func skipLines(b []byte, lines int) (at int) {
	for ; lines > 0; lines-- {
		end := bytes.IndexAny(b[at:], "\r\n")
		if end < 0 {
			return len(b)
		}
		at += end + breakLength(b[at+end:])
	}
	return at
}

// breakLength returns the length of the line break that starts b. CR CR LF is a CRLF that was written in Windows' text mode.
func breakLength(b []byte) int {
	switch {
	case bytes.HasPrefix(b, []byte("\r\n")):
		return 2
	case bytes.HasPrefix(b, []byte("\r\r\n")):
		return 3
	default:
		return min(len(b), 1)
	}
}

// alternatesZeros reports whether text starts as UTF-16 does, which would pass for valid UTF-8.
func alternatesZeros(b []byte) bool {
	return len(b) >= 8 && (b[0]|b[2]|b[4]|b[6] == 0) != (b[1]|b[3]|b[5]|b[7] == 0) && bytes.Count(b[:8], []byte{0}) == 4
}

// checkHeader refuses names that are not text.
func checkHeader(cells []string) error {
	for _, cell := range cells {
		if !utf8.ValidString(cell) || strings.ContainsRune(cell, 0) {
			return encodingError([]byte(cell))
		}
	}
	return nil
}

func encodingError(b []byte) error {
	return fmt.Errorf("%.100q is not valid UTF-8 text; set '%s' to the file's encoding, such as 'windows-1252' or 'utf-16le'", b, optionEncoding)
}
