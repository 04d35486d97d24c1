package text

import (
	"bytes"
	"fmt"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	gzipDecoderBytes = 128 << 10
	// zstdDecoderBytes is what a decoder needs beside its window.
	zstdDecoderBytes = 2 << 20
	// usualZstdWindow is the most that the zstd command uses without --long or --ultra, and maxZstdWindow the
	// most that it decodes unasked.
	usualZstdWindow, maxZstdWindow = 8 << 20, 128 << 20
)

// decompress puts a decoder behind the stream if the file's first bytes call for one.
func (s *Stream) decompress(head []byte) error {
	var frame zstd.Header
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return s.openGzip()
	case frame.Decode(head) == nil, bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		if frame.SingleSegment {
			return s.openZstd(frame.FrameContentSize)
		}
		return s.openZstd(frame.WindowSize)
	default:
		return nil
	}
}

func (s *Stream) openGzip() error {
	s.compression = "gzip"
	if err := s.readAhead(); err != nil {
		return err
	}
	if err := s.charge(gzipDecoderBytes); err != nil {
		return err
	}
	decoder, err := gzip.NewReader(s.ahead)
	if err != nil {
		return s.explain(err)
	}
	s.text = decoder
	return nil
}

// openZstd allows later frames the window of the first, or the usual one if that is more.
func (s *Stream) openZstd(window uint64) error {
	s.compression = "zstd"
	if window > maxZstdWindow {
		return fmt.Errorf("%s needs a zstd window of %d MiB, and the limit is %d MiB; compress it without --long",
			s.source.file.File().Path, window>>20, maxZstdWindow>>20)
	}
	window = max(window, usualZstdWindow)
	if err := s.readAhead(); err != nil {
		return err
	}
	if err := s.charge(int64(window) + zstdDecoderBytes); err != nil {
		return err
	}
	decoder, err := zstd.NewReader(s.ahead, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return s.explain(err)
	}
	s.text, s.release = decoder, decoder.Close
	return nil
}

var foreignFormats = [...]struct{ magic, what string }{
	{"PK\x03\x04", "a zip archive, which is not supported; unpack it first"},
	{"\xfd7zXZ\x00", "compressed with xz, which is not supported; use gzip or zstd"},
	{"BZh91AY&SY", "compressed with bzip2, which is not supported; use gzip or zstd"},
	{"\x04\x22\x4d\x18", "compressed with LZ4, which is not supported; use gzip or zstd"},
	{"\x1f\x8b", "compressed twice; decompress it once"},
	{"\x28\xb5\x2f\xfd", "compressed twice; decompress it once"},
	{"PAR1\x15", "a Parquet file; declare 'format' = 'parquet'"},
}

// foreignFormat says what a file is if its first bytes show that it is not text.
func foreignFormat(head []byte) string {
	for _, f := range foreignFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return f.what
		}
	}
	return ""
}
