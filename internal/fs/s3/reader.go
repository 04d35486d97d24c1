package s3

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/flottdb/flott/internal/fs"
)

const (
	// blockBytes is the most that one request fetches ahead. An object up to this size is fetched whole.
	blockBytes = 2 << 20
	// gapBytes between two wanted spans cost less to fetch than another request does.
	gapBytes = 128 << 10
	// aheadBytes and aheadBlocks bound what a reader has fetched but not begun to read.
	aheadBytes, aheadBlocks = 8 << 20, 16
	// heldBytes bounds all that it holds, with the blocks that it began and left.
	heldBytes = 64 << 20
)

// block is a range that will be read, and is fetched by one request.
type block struct {
	offset, end int64
	// unread counts down the bytes that are expected to be read. At zero the block is dropped.
	unread int64
	// span numbers the span that the block lies in, and is 0 if it has parts of several.
	span int
	// lastRead orders the blocks by their latest read, and is 0 before the first.
	lastRead int

	// These are set once the block is asked for, and err before done is closed.
	data   []byte
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// reader reads one version of an object. It fetches the blocks of announced spans ahead, and without
// an announcement those after a run of consecutive reads.
type reader struct {
	ctx    context.Context
	store  *Store
	object object
	file   fs.File
	task   fs.Task

	mu        sync.Mutex
	blocks    []*block // ascending and disjoint
	announced bool
	reads     int
	// run is the latest stretch of consecutive reads.
	run      fs.Span
	fetching sync.WaitGroup
}

// Open makes no request. Each read names the version, and fails if that is gone.
func (s *Store) Open(ctx context.Context, f fs.File) (fs.Reader, error) {
	o, err := s.locate(f.Path)
	if err != nil {
		return nil, err
	}
	f.Inode, f.Settled = s.service, f.ETag != ""
	r := &reader{ctx: ctx, store: s, object: o, file: f, task: fs.TaskOf(ctx)}
	if r.isSmall() {
		r.plan(fs.Span{Length: f.Size}, 1)
	}
	return r, nil
}

func (r *reader) isSmall() bool { return r.file.Size <= blockBytes }

func (r *reader) File() fs.File { return r.file }

func (r *reader) Verify() error { return nil }

func (r *reader) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropAll()
	r.fetching.Wait()
}

// Expect is the hint behind fs.Expect.
func (r *reader) Expect(spans []fs.Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.isSmall() {
		r.dropAll()
		r.announced = true
		for i, span := range slices.SortedFunc(slices.Values(spans), func(a, b fs.Span) int { return cmp.Compare(a.Offset, b.Offset) }) {
			r.plan(span, i+1)
		}
	}
	r.fetchAhead(0)
}

// Prefetch is the hint behind fs.Prefetch.
func (r *reader) Prefetch() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fetchAhead(0)
}

// plan adds blocks for the part of a span that lies within the object and after the last block.
func (r *reader) plan(span fs.Span, number int) {
	if span.Offset < 0 || span.Length <= 0 {
		return
	}
	offset, end := span.Offset, span.Offset+min(span.Length, r.file.Size-span.Offset)
	if len(r.blocks) > 0 {
		last := r.blocks[len(r.blocks)-1]
		offset = max(offset, last.end)
		if reach := min(end, last.offset+blockBytes); last.done == nil && offset-last.end <= gapBytes && reach > offset {
			last.end, last.unread, offset = reach, last.unread+reach-offset, reach
			if last.span != number {
				last.span = 0
			}
		}
	}
	for ; offset < end; offset += blockBytes {
		length := min(end-offset, blockBytes)
		r.blocks = append(r.blocks, &block{offset: offset, end: offset + length, unread: length, span: number})
	}
}

// fetchAhead asks for the blocks from an index on, as far as the bounds and the job's memory allow.
func (r *reader) fetchAhead(from int) {
	bytes, count := 0, 0
	for _, b := range r.blocks {
		if b.done != nil && b.lastRead == 0 {
			bytes, count = bytes+len(b.data), count+1
		}
	}
	for _, b := range r.blocks[from:] {
		if b.done != nil {
			continue
		}
		if bytes >= aheadBytes || count >= aheadBlocks || !r.start(b) {
			return
		}
		bytes, count = bytes+len(b.data), count+1
	}
}

// start asks for a block, unless the job cannot spare the memory.
func (r *reader) start(b *block) bool {
	if r.task.Charge(b.end-b.offset) != nil {
		return false
	}
	ctx, cancel := context.WithCancel(r.ctx)
	b.data, b.cancel, b.done = make([]byte, b.end-b.offset), cancel, make(chan struct{})
	r.fetching.Go(func() {
		defer close(b.done)
		b.err = r.store.fetch(ctx, r.object, r.file, b.data, b.offset)
	})
	return true
}

func (r *reader) drop(unwanted func(*block) bool) {
	r.blocks = slices.DeleteFunc(r.blocks, func(b *block) bool {
		if !unwanted(b) {
			return false
		}
		if b.done != nil {
			b.cancel()
			_ = r.task.Charge(b.offset - b.end) // shrinking cannot fail
		}
		return true
	})
}

func (r *reader) dropAll() { r.drop(func(*block) bool { return true }) }

func (r *reader) ReadRange(p []byte, offset int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset < 0 || offset+int64(len(p)) > r.file.Size {
		return fs.ChangedError(r.file.Path)
	}
	if !r.announced && !r.isSmall() {
		r.follow(offset, int64(len(p)))
	}
	for len(p) > 0 {
		n, err := r.readSome(p, offset)
		if err != nil {
			return err
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// follow plans as far past a read as the run that it continues has come, so at most half of what is fetched is wasted.
func (r *reader) follow(offset, length int64) {
	if offset != r.run.Offset+r.run.Length {
		r.dropAll()
		r.run = fs.Span{Offset: offset}
	}
	ahead := min(r.run.Length, aheadBytes)
	r.run.Length += length
	// Planning waits until half of the lead is used up, which keeps the requests large.
	if ahead > 0 && (len(r.blocks) == 0 || r.blocks[len(r.blocks)-1].end < offset+length+ahead/2) {
		r.plan(fs.Span{Offset: offset, Length: length + ahead}, 1)
	}
}

// readSome fills the start of p from the block at the offset, or else from a request of its own.
func (r *reader) readSome(p []byte, offset int64) (int, error) {
	i, _ := slices.BinarySearchFunc(r.blocks, offset+1, func(b *block, end int64) int { return cmp.Compare(b.end, end) })
	if i < len(r.blocks) {
		if b := r.blocks[i]; offset < b.offset {
			p = p[:min(int64(len(p)), b.offset-offset)]
		} else if b.done != nil || r.start(b) {
			return r.readBlock(b, p, offset)
		}
	}
	return len(p), r.task.Wait(r.ctx, func() error { return r.store.fetch(r.ctx, r.object, r.file, p, offset) })
}

func (r *reader) readBlock(b *block, p []byte, offset int64) (int, error) {
	first := b.lastRead == 0
	r.reads++
	if b.lastRead = r.reads; first {
		r.dropPassed(b)
		r.fetchAhead(slices.Index(r.blocks, b) + 1)
	}
	select {
	case <-b.done:
	default:
		if err := r.task.Wait(r.ctx, func() error { <-b.done; return nil }); err != nil {
			return 0, err
		}
	}
	if b.err != nil {
		return 0, b.err
	}
	n := copy(p, b.data[offset-b.offset:])
	if b.unread -= int64(n); b.unread <= 0 && !r.isSmall() {
		r.drop(func(other *block) bool { return other == b })
	}
	return n, nil
}

// dropPassed drops what a reader has skipped on its way to a block. Should it come back, it makes requests of its own.
func (r *reader) dropPassed(b *block) {
	r.drop(func(other *block) bool { return b.span != 0 && other.span == b.span && other.offset < b.offset })
	held, stalest := 0, b
	for _, other := range r.blocks {
		if held += len(other.data); other.lastRead != 0 && other.lastRead < stalest.lastRead {
			stalest = other
		}
	}
	if held > heldBytes && stalest != b {
		r.drop(func(other *block) bool { return other == stalest })
	}
}
