// Package text opens a file as one stream of UTF-8, whatever its compression and encoding, for the text formats.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// headBytes is enough for any magic number, of which tar's comes last.
	headBytes = tarMagicAt + len(tarMagic)
	// readAheadBytes is how much of a file is read at a time for a decoder.
	readAheadBytes = 256 << 10
)

// Extension returns a path's extension in lower case, looking beneath that of a compression: ".csv" for "a.CSV.gz".
func Extension(name string) string {
	name = strings.ToLower(name)
	switch ext := path.Ext(name); ext {
	case ".gz", ".gzip", ".zst", ".zstd", ".bz2", ".lz4", ".xz", ".lzma", ".zip", ".7z", ".z", ".sz":
		return path.Ext(strings.TrimSuffix(name, ext))
	default:
		return ext
	}
}

// Stream is the text of a file, without its byte order mark. Its errors name the file.
type Stream struct {
	source source
	text   io.Reader
	// compression is the name of the file's compression, if any.
	compression string
	ahead       *bufio.Reader
	release     func()
	buffers     *format.Buffers
	charged     int64
	start       int64
}

// Open tells gzip, zstd, bzip2 and LZ4 by a file's first bytes, and charges their decoders to buffers. A byte order mark
// overrules the encoding. The caller closes the file after the Stream.
func Open(file fs.Reader, encoding Encoding, buffers *format.Buffers) (*Stream, error) {
	s := &Stream{source: source{file: file, size: file.File().Size}, buffers: buffers}
	if err := s.open(encoding); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stream) open(encoding Encoding) error {
	head := make([]byte, min(s.source.size, int64(headBytes)), headBytes)
	if err := s.source.file.ReadRange(head, 0); err != nil {
		return err
	}
	s.text = &s.source
	if err := s.decompress(head); err != nil {
		return err
	}
	if s.compression != "" {
		n, err := s.Fill(head[:cap(head)])
		if err != nil {
			return err
		}
		head = head[:n]
	}
	if what := foreignFormat(head); what != "" {
		return fmt.Errorf("%s is %s", s.source.file.File().Path, what)
	}
	encoding, mark := encoding.overruledBy(head)
	if s.compression != "" {
		s.text = io.MultiReader(bytes.NewReader(head[mark:]), s.text)
	} else {
		s.start, s.source.offset = int64(mark), int64(mark)
	}
	if encoding.IsUTF8() {
		return nil
	}
	if s.compression == "" {
		if err := s.readAhead(); err != nil {
			return err
		}
	}
	s.text = encoding.decode(s.text)
	return nil
}

func (s *Stream) readAhead() error {
	size := min(s.source.size, readAheadBytes)
	if err := s.charge(size); err != nil {
		return err
	}
	s.ahead = bufio.NewReaderSize(&s.source, int(size))
	s.text = s.ahead
	return nil
}

func (s *Stream) charge(bytes int64) error {
	if err := s.buffers.Charge(bytes); err != nil {
		return fmt.Errorf("%s: %w", s.source.file.File().Path, err)
	}
	s.charged += bytes
	return nil
}

// Plain reports whether the text is the file's own bytes from Start on. Only such a file can be read in parts.
func (s *Stream) Plain() bool { return s.ahead == nil }

// Start returns the offset of the text in a plain file, which is the length of its byte order mark.
func (s *Stream) Start() int64 { return s.start }

// Restrict limits the stream of a plain file to a part of it. It must come before the first Read.
func (s *Stream) Restrict(part format.Part) {
	s.source.offset = max(part.Begin, s.start)
	if part.End > 0 {
		s.source.size = min(part.End, s.source.size)
	}
}

// Consumed returns about how many bytes of the file lie behind the text read so far.
func (s *Stream) Consumed() int64 {
	if s.ahead == nil {
		return s.source.offset
	}
	return s.source.offset - int64(s.ahead.Buffered())
}

// Read returns io.EOF only at the end of an undamaged file.
func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.text.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = s.explain(err)
	}
	return n, err
}

// Fill reads until p is full or the text ends, which is no error.
func (s *Stream) Fill(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = s.Read(p[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

func (s *Stream) explain(err error) error {
	name := s.source.file.File().Path
	switch _, undecodable := errors.AsType[*undecodableError](err); {
	case s.source.failure != nil:
		return s.source.failure
	case undecodable:
		return fmt.Errorf("%s, %w", name, err)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("%s is truncated: its %s data ends early", name, s.compression)
	default:
		return fmt.Errorf("%s: cannot decompress its %s data: %w", name, s.compression, err)
	}
}

// Close gives back the decoder's memory.
func (s *Stream) Close() {
	if s.release != nil {
		s.release()
	}
	_ = s.buffers.Charge(-s.charged) // shrinking cannot fail
	s.release, s.charged = nil, 0
}

// source reads a file in order. It keeps a failure, so that it is not taken for damaged data.
type source struct {
	file         fs.Reader
	offset, size int64
	failure      error
}

func (s *source) Read(p []byte) (int, error) {
	if s.offset >= s.size {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), s.size-s.offset)]
	if s.failure = s.file.ReadRange(p, s.offset); s.failure != nil {
		return 0, s.failure
	}
	s.offset += int64(len(p))
	return len(p), nil
}
