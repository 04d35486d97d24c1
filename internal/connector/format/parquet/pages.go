package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// readAhead is the least that is read at a time: enough for several small pages, and little to waste on a skipped one.
	readAhead      = 16 << 10
	headerGuess    = 128
	maxHeaderBytes = 16 << 20
)

// pages walks the pages of one column chunk. A page's body is read only on request.
type pages struct {
	file    fs.Reader
	buffers *format.Buffers
	codec   spec.CompressionCodec
	// next is the offset of the next header, and end that of the end of the pages that may be read.
	next, end int64
	header    pageHeader

	// window holds the file's bytes from windowStart.
	window       []byte
	windowStart  int64
	windowBuffer format.Buffer
}

func (p *pages) start(chunk *chunkMetadata) {
	p.codec, p.next = chunk.Codec, chunk.start()
	p.end = p.next + chunk.Bytes
}

func (p *pages) free() {
	p.buffers.Free(&p.windowBuffer)
	p.window = nil
}

// peek returns at least n bytes from an offset, which are valid until the next call.
func (p *pages) peek(offset int64, n int) ([]byte, error) {
	if skip := offset - p.windowStart; skip >= 0 && skip+int64(n) <= int64(len(p.window)) {
		return p.window[skip:], nil
	}
	var err error
	if p.window, err = p.buffers.Take(&p.windowBuffer, int(min(int64(max(n+headerGuess, readAhead)), p.end-offset))); err != nil {
		return nil, err
	}
	p.windowStart = offset
	return p.window, p.file.ReadRange(p.window, offset)
}

// advance reads the next page's header.
func (p *pages) advance() error {
	room := int(min(p.end-p.next, maxHeaderBytes))
	if room == 0 {
		return errors.New("the column is damaged: it ends before its last row")
	}
	for want := headerGuess; ; want *= 8 {
		data, err := p.peek(p.next, min(want, room))
		if err != nil {
			return err
		}
		p.header = pageHeader{}
		size, err := decodeThrift(data, &p.header)
		if (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) && len(data) < room {
			continue
		}
		if err != nil {
			return fmt.Errorf("the page header at byte %d is damaged: %w", p.next, err)
		}
		h := &p.header
		if h.Bytes < 0 || h.StoredBytes < 0 || int64(size)+int64(h.StoredBytes) > p.end-p.next {
			return fmt.Errorf("the page header at byte %d is damaged: the page does not fit in its column", p.next)
		}
		if max(h.Bytes, h.StoredBytes) > MaxPageBytes {
			return fmt.Errorf("the page at byte %d is over the limit of %d MiB", p.next, MaxPageBytes>>20)
		}
		p.next += int64(size) + int64(h.StoredBytes)
		return nil
	}
}

// stored returns the body of the current page as it is in the file, valid until the next call of any method.
func (p *pages) stored() ([]byte, error) {
	size := int(p.header.StoredBytes)
	data, err := p.peek(p.next-int64(size), size)
	if err != nil {
		return nil, err
	}
	if sum, ok := p.header.Checksum.Get(); ok && crc32.ChecksumIEEE(data[:size]) != uint32(sum) {
		return nil, fmt.Errorf("the page at byte %d is damaged: its checksum does not match", p.next-int64(size))
	}
	return data[:size], nil
}

// expand decompresses data into buf. It returns data itself if the chunk is not compressed.
func (p *pages) expand(buf *format.Buffer, data []byte, size int) ([]byte, error) {
	switch {
	case p.codec == spec.Uncompressed:
		return data, nil
	case size == 0:
		return nil, nil
	case size < 0 || size > maxExpansion(p.codec, len(data)):
		return nil, fmt.Errorf("a page is damaged: %w", errPageSize)
	}
	out, err := p.buffers.Take(buf, size)
	if err != nil {
		return nil, err
	}
	if err := decompress(p.codec, out, data); err != nil {
		return nil, fmt.Errorf("cannot decompress the page that ends at byte %d: %w", p.next, err)
	}
	return out, nil
}
