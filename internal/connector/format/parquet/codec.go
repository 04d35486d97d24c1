package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	spec "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// MaxPageBytes bounds a page, stored or decoded.
const MaxPageBytes = 512 << 20

var errPageSize = errors.New("it does not have the size that its header states")

// maxExpansion returns the most that a codec can make of so many bytes, which exposes a false size before it is allocated.
func maxExpansion(codec spec.CompressionCodec, stored int) int {
	switch codec {
	case spec.Snappy:
		return 32 * stored
	case spec.Lz4, spec.Lz4Raw:
		return 256 * stored
	case spec.Gzip:
		return 1032 * stored
	case spec.Zstd:
		return 32 << 10 * stored
	default:
		return MaxPageBytes
	}
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxPageBytes))
})

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// decompress fills dst exactly, and allocates no more. Both buffers must have format.Padding spare capacity.
func decompress(codec spec.CompressionCodec, dst, src []byte) (err error) {
	var n int
	switch codec {
	case spec.Snappy:
		if n, err = s2.DecodedLen(src); err == nil && n == len(dst) {
			err = decodeSnappy(dst, src)
		}
	case spec.Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			var out []byte
			out, err = decoder.DecodeAll(src, dst[:0])
			if n = len(out); n > 0 && &out[0] != &dst[0] {
				copy(dst, out)
			}
		}
	case spec.Lz4, spec.Lz4Raw:
		if codec == spec.Lz4 && decompressHadoop(dst, src) {
			return nil
		}
		n, err = lz4.UncompressBlock(src, dst)
	case spec.Gzip:
		r := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(r)
		if err = r.Reset(bytes.NewReader(src)); err == nil {
			return readExactly(r, dst)
		}
	case spec.Brotli:
		return readExactly(brotli.NewReader(bytes.NewReader(src)), dst)
	default:
		return fmt.Errorf("compression codec %d (%s) is not supported", codec, codec)
	}
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

func readExactly(r io.Reader, dst []byte) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	// Reading on to the end verifies the stream's checksum.
	n, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	if n > 0 {
		return errPageSize
	}
	return err
}

// decompressHadoop reads LZ4 blocks that each follow their two sizes. Other writers put a bare block under the same codec.
func decompressHadoop(dst, src []byte) bool {
	for len(src) >= 8 {
		size, stored := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; size > len(dst) || stored > len(src) {
			return false
		}
		if n, err := lz4.UncompressBlock(src[:stored], dst[:size]); err != nil || n != size {
			return false
		}
		dst, src = dst[size:], src[stored:]
	}
	return len(dst) == 0 && len(src) == 0
}
