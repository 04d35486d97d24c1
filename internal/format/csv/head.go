package csv

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/format/text"
	"github.com/flottdb/flott/internal/storage"
)

// sampleBytes is how much of a file's text settles how it is read.
const sampleBytes = 1 << 20

// head is the start of a file's text, in UTF-8.
type head struct {
	file    storage.Reader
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
func (f *Format) readHead(file storage.Reader, buffers *format.Buffers) (*head, error) {
	h := &head{file: file, buffers: buffers, source: source{encoding: f.encoding}}
	for size := sampleBytes; ; size *= 4 {
		err := h.fill(size)
		label := guessEncoding(h.text)
		if strings.HasPrefix(label, "utf-16") && isQueryOutput(file.File().Path) {
			label = "" // its zero bytes are data
		}
		if err == nil && label != "" && !f.given.encoding && h.encoding.IsUTF8() {
			if h.encoding, err = text.ParseEncoding(label); err == nil {
				err = h.fill(size)
			}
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

// skipLines returns the position after so many lines.
func skipLines(b []byte, lines int) (at int) {
	for ; lines > 0; lines-- {
		end := bytes.IndexAny(b[at:], "\r\n")
		if end < 0 {
			return len(b)
		}
		if at += end + 1; b[at-1] == '\r' && at < len(b) && b[at] == '\n' {
			at++
		}
	}
	return at
}

// guessEncoding names the encoding of bytes that are plainly not UTF-8. Where it is in doubt it names none,
// so that the reader reports the first bad line.
func guessEncoding(b []byte) string {
	switch {
	case len(b) >= 4 && b[0] != 0 && b[1] == 0 && b[2] != 0 && b[3] == 0:
		return "utf-16le"
	case len(b) >= 4 && b[0] == 0 && b[1] != 0 && b[2] == 0 && b[3] != 0:
		return "utf-16be"
	case utf8.Valid(b):
		return ""
	}
	// Western languages have few accents in a row, where other scripts are all high bytes.
	const longestWesternRun = 3
	run, label := 0, ""
	for i, c := range b {
		if run++; c < utf8.RuneSelf {
			run = 0
			continue
		}
		if !utf8.FullRune(b[i:]) && len(b) >= sampleBytes {
			break // the sample ends within a character
		}
		if _, size := utf8.DecodeRune(b[i:]); size > 1 || run > longestWesternRun || bytes.IndexByte([]byte("\x81\x8d\x8f\x90\x9d"), c) >= 0 {
			return ""
		}
		label = "windows-1252"
	}
	return label
}
