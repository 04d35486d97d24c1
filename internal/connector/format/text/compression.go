package text

import (
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const (
	gzipDecoderBytes  = 128 << 10
	bzip2DecoderBytes = 4 << 20
	// lz4DecoderBytes is two blocks of the largest size, and the history that they may refer to.
	lz4DecoderBytes = 9 << 20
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
		return s.openDecoder("gzip", gzipDecoderBytes, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) })
	case isBzip2(head):
		return s.openDecoder("bzip2", bzip2DecoderBytes, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil })
	case bytes.HasPrefix(head, []byte(lz4Magic)):
		return s.openDecoder("LZ4", lz4DecoderBytes, func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil })
	case frame.Decode(head) == nil, bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		if frame.SingleSegment {
			return s.openZstd(frame.FrameContentSize)
		}
		return s.openZstd(frame.WindowSize)
	default:
		return nil
	}
}

// isBzip2 looks past the letters, which text may start with too, for the magic of a block or of the stream's end.
func isBzip2(head []byte) bool {
	return len(head) >= 10 && string(head[:3]) == "BZh" && (string(head[4:10]) == "1AY&SY" || string(head[4:10]) == "\x17\x72\x45\x38\x50\x90")
}

func (s *Stream) openDecoder(name string, bytes int64, open func(io.Reader) (io.Reader, error)) error {
	s.compression = name
	if err := s.readAhead(); err != nil {
		return err
	}
	if err := s.charge(bytes); err != nil {
		return err
	}
	decoder, err := open(s.ahead)
	if err != nil {
		return s.explain(err)
	}
	s.text = decoder
	return nil
}

// openZstd allows later frames the window of the first, or the usual one if that is more.
func (s *Stream) openZstd(window uint64) error {
	if window > maxZstdWindow {
		return fmt.Errorf("%s needs a zstd window of %d MiB, and the limit is %d MiB; compress it without --long",
			s.source.file.File().Path, window>>20, maxZstdWindow>>20)
	}
	window = max(window, usualZstdWindow)
	return s.openDecoder("zstd", int64(window)+zstdDecoderBytes, func(r io.Reader) (io.Reader, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(window))
		if err == nil {
			s.release = decoder.Close
		}
		return decoder, err
	})
}

const (
	lz4Magic             = "\x04\x22\x4d\x18"
	tarMagic, tarMagicAt = "\x00ustar", 256

	unpack     = " archive, which is not supported; unpack it first"
	recompress = ", which is not supported; use gzip or zstd"
	twice      = "compressed twice; decompress it once"
)

var foreignFormats = [...]struct{ magic, what string }{
	{"PK\x03\x04", "a zip" + unpack + ", or save it as CSV if it is a workbook"},
	{"7z\xbc\xaf\x27\x1c", "a 7z" + unpack},
	{"Rar!\x1a\x07", "a RAR" + unpack},
	{"\xfd7zXZ\x00", "compressed with xz" + recompress},
	{"\x5d\x00\x00\x80", "compressed with LZMA" + recompress},
	{"\x1f\x9d", "compressed with LZW" + recompress},
	{"\xff\x06\x00\x00sNaPpY", "compressed with Snappy" + recompress},
	{"\x82SNAPPY\x00", "compressed with Snappy" + recompress},
	{"\x1f\x8b", twice},
	{"\x28\xb5\x2f\xfd", twice},
	{"\xd0\xcf\x11\xe0", "an Office document; save it as CSV"},
	{"\xff\xfe\x00\x00", "in UTF-32, which is not supported; save it as UTF-8"},
	{"\x00\x00\xfe\xff", "in UTF-32, which is not supported; save it as UTF-8"},
	{"PAR1\x15", "a Parquet file; declare 'format' = 'parquet'"},
}

// foreignFormat says what a file is if its first bytes show that it is not text.
func foreignFormat(head []byte) string {
	for _, f := range foreignFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return f.what
		}
	}
	switch {
	case isBzip2(head), bytes.HasPrefix(head, []byte(lz4Magic)):
		return twice
	case len(head) > tarMagicAt && string(head[tarMagicAt:]) == tarMagic:
		return "a tar" + unpack
	default:
		return ""
	}
}
