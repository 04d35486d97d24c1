package csv

import (
	"bytes"
	"context"

	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/storage"
)

// boundaryStride is the distance between the record boundaries that are remembered of a file.
const boundaryStride = 64 << 10

// Cut divides a file between records. No guess could tell a quoted line break from another, so it reads the whole
// file once, looking only at quotes. With escapes or comments a quote may mean nothing, and the file stays whole.
func (f *Format) Cut(ctx context.Context, file storage.File, partBytes int64) ([]int64, error) {
	if f.escape != 0 || f.comments {
		return nil, nil
	}
	boundaries, err := storage.Cached(file, "csv boundaries "+string([]byte{f.delimiter, f.quote}), func() ([]int64, int, error) {
		boundaries, err := f.findBoundaries(ctx, file, boundaryStride)
		return boundaries, 8 * cap(boundaries), err
	})
	var cuts []int64
	last := int64(0)
	for _, at := range boundaries {
		if at-last > partBytes-boundaryStride/2 {
			cuts, last = append(cuts, at), at
		}
	}
	return cuts, err
}

// findBoundaries returns the first start of a record that follows an LF in each stride of a file but the first.
func (f *Format) findBoundaries(ctx context.Context, file storage.File, stride int) ([]int64, error) {
	r, err := storage.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	chunk := memory.Alloc[byte](max(stride, len(byteOrderMark)))
	defer memory.Free(chunk)
	offset, head := int64(0), chunk[:min(int64(len(byteOrderMark)), file.Size)]
	if err := r.ReadRange(head, 0); err != nil {
		return nil, err
	}
	if string(head) == byteOrderMark {
		offset = int64(len(head))
	}
	var boundaries []int64
	state := quoteState{Format: f, mayOpen: true}
	for first := true; offset < file.Size; offset, first = offset+int64(stride), false {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		text := chunk[:min(int64(stride), file.Size-offset)]
		if err := r.ReadRange(text, offset); err != nil {
			return nil, err
		}
		if at := state.scan(text); at > 0 && !first && offset+int64(at) < file.Size {
			boundaries = append(boundaries, offset+int64(at))
		}
	}
	return boundaries, r.Verify()
}

// quoteState follows quoted fields from one stretch of text to the next.
type quoteState struct {
	*Format
	inside bool
	// mayOpen tells that a quote as the next byte would start a field, or be the second of a doubled quote.
	mayOpen bool
}

// scan returns the position after the first LF outside quotes, or 0.
func (q *quoteState) scan(text []byte) (boundary int) {
	for at := 0; at < len(text); {
		run := text[at:]
		next := -1
		if q.quote != 0 {
			next = bytes.IndexByte(run, q.quote)
		}
		if next >= 0 {
			run = run[:next]
		}
		if !q.inside && len(run) > 0 {
			if boundary == 0 {
				if lf := bytes.IndexByte(run, '\n'); lf >= 0 {
					boundary = at + lf + 1
				}
			}
			c := run[len(run)-1]
			q.mayOpen = c == q.delimiter || isLineEnd(c)
		}
		if next >= 0 {
			q.inside, q.mayOpen = !q.inside && q.mayOpen, q.inside
		}
		at += len(run) + 1
	}
	return boundary
}
