package csv

import (
	"bytes"
	"context"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/fs"
)

// boundaryStride is the distance between the record boundaries that are remembered of a file.
const boundaryStride = 64 << 10

// grammar is all that decides where a file's records start. The zero value stands for a file that stays whole.
type grammar struct {
	delimiter, quote byte
	begin            int64
}

// grammar keeps a file whole if it is decoded, or if a quote in it may mean something else than it seems to.
func (f *Format) grammar(s source, begin int64) grammar {
	if !s.plain || f.escape != 0 || f.comments || f.trim == yes {
		return grammar{}
	}
	return grammar{f.delimiter, f.quote, begin}
}

// grammarOf returns the grammar that a file is cut by, which is found without the table's columns.
func (f *Format) grammarOf(file fs.Reader, buffers *format.Buffers) (grammar, error) {
	return fs.Cached(file.File(), f.factName("csv grammar ", nil), func() (grammar, int, error) {
		h, err := f.readHead(file, buffers)
		if err != nil {
			return grammar{}, 0, err
		}
		defer h.free()
		t, err := f.chooseDialect(h, nil)
		if err != nil {
			return grammar{}, 0, err
		}
		return t.grammar(h.source, t.begin), 16, nil
	})
}

// checkCut gives the whole file to its first part, and nothing to the others, if the columns call for another grammar.
func (f *Format) checkCut(file fs.Reader, l *layout, part format.Part, buffers *format.Buffers) (format.Part, error) {
	g, err := f.grammarOf(file, buffers)
	switch {
	case err != nil || g != grammar{} && g == l.dialect.grammar(l.source, l.begin):
		return part, err
	case part.Begin == 0:
		return format.Part{End: file.File().Size}, nil
	default:
		return format.Part{}, nil
	}
}

// Cut divides a file between records. No guess could tell a quoted line break from another, so it reads the whole
// file once, looking only at quotes.
func (f *Format) Cut(ctx context.Context, fsys *fs.System, file fs.File, partBytes int64) ([]int64, error) {
	boundaries, err := fs.Cached(file, f.factName("csv boundaries ", nil), func() ([]int64, int, error) {
		boundaries, err := f.findBoundaries(ctx, fsys, file, boundaryStride)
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
func (f *Format) findBoundaries(ctx context.Context, fsys *fs.System, file fs.File, stride int) ([]int64, error) {
	r, err := fsys.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	g, err := f.grammarOf(r, &format.Buffers{})
	if err != nil || g == (grammar{}) {
		return nil, err
	}
	chunk := memory.Alloc[byte](stride)
	defer memory.Free(chunk)
	var boundaries []int64
	state, offset := quoteState{grammar: g, mayOpen: true}, g.begin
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
	grammar
	inside bool
	// mayOpen tells that a quote as the next byte would start a field, or be the second of a doubled quote.
	mayOpen bool
	// mark counts the line's bytes so far if they are those of byte order marks, which a quote may follow, and else is negative.
	mark int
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
			q.follow(run)
		}
		if next >= 0 {
			q.inside, q.mayOpen, q.mark = !q.inside && q.mayOpen, q.inside, -1
		}
		at += len(run) + 1
	}
	return boundary
}

// follow takes in some text outside quotes.
func (q *quoteState) follow(run []byte) {
	c := run[len(run)-1]
	if c == q.delimiter {
		q.mayOpen, q.mark = true, -1
		return
	}
	if line := bytes.LastIndexAny(run, "\r\n"); line >= 0 {
		q.mark, run = 0, run[line+1:]
	}
	for ; len(run) > 0 && q.mark >= 0; run = run[1:] {
		if q.mark++; run[0] != byteOrderMark[(q.mark-1)%len(byteOrderMark)] {
			q.mark = -1
		}
	}
	q.mayOpen = q.mark >= 0 && q.mark%len(byteOrderMark) == 0
}
