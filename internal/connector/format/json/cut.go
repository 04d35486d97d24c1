package json

import (
	"bytes"
	"context"
	"fmt"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/fs"
)

// A cut is looked for in so many bytes, and then in sixteen times as many up to the most.
const leastProbeBytes, mostProbeBytes = 4 << 10, 1 << 20

// Cut divides a file at line breaks that stand between '}' and '{'. No string holds a line break and no value has
// two objects without a comma, so these lie between records however the records are laid out.
func (f *Format) Cut(ctx context.Context, fsys *fs.System, file fs.File, partBytes int64) ([]int64, error) {
	return fs.Cached(file, fmt.Sprint("json cuts ", f.encoding, partBytes), func() ([]int64, int, error) {
		cuts, err := f.findCuts(ctx, fsys, file, partBytes)
		return cuts, 8 * cap(cuts), err
	})
}

func (f *Format) findCuts(ctx context.Context, fsys *fs.System, file fs.File, partBytes int64) ([]int64, error) {
	r, err := fsys.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	p := prober{file: r}
	defer p.buffers.Free(&p.buffer)
	stream, err := text.Open(r, f.encoding, &p.buffers)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	if !stream.Plain() {
		return nil, nil
	}
	head, err := p.read(stream.Start(), leastProbeBytes)
	if err != nil || bytes.HasPrefix(bytes.TrimSpace(head), []byte("[")) {
		return nil, err
	}
	var cuts []int64
	for offset := partBytes; offset < file.Size; offset += partBytes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		at, found, err := p.search(offset)
		if err != nil {
			return nil, err
		}
		if offset = at; found {
			cuts = append(cuts, at)
		}
	}
	return cuts, r.Verify()
}

type prober struct {
	file    fs.Reader
	buffers format.Buffers
	buffer  format.Buffer
}

func (p *prober) read(offset, size int64) ([]byte, error) {
	probe, err := p.buffers.Take(&p.buffer, int(min(size, p.file.File().Size-offset)))
	if err != nil {
		return nil, err
	}
	return probe, p.file.ReadRange(probe, offset)
}

// search returns the first cut after an offset, or else where it gave up.
func (p *prober) search(offset int64) (at int64, found bool, err error) {
	for size := int64(leastProbeBytes); size <= mostProbeBytes; size *= 16 {
		probe, err := p.read(offset, size)
		if err != nil {
			return 0, false, err
		}
		if start := firstRecordStart(probe); start >= 0 {
			return offset + int64(start), true, nil
		}
	}
	return offset + mostProbeBytes, false, nil
}

func firstRecordStart(probe []byte) int {
	const space = " \t\r\n"
	for at := 0; ; {
		next := bytes.IndexByte(probe[at:], '\n')
		if next < 0 {
			return -1
		}
		before := bytes.TrimRight(probe[:at+next], space)
		after := bytes.TrimLeft(probe[at+next:], space)
		if at = len(probe) - len(after); bytes.HasSuffix(before, []byte("}")) && bytes.HasPrefix(after, []byte("{")) {
			return at
		}
	}
}
