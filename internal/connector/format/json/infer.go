package json

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"math/bits"
	"slices"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// The files of a table share tableSampleBytes of text, but each gets at least fileSampleBytes.
	tableSampleBytes, fileSampleBytes = 16 << 20, 64 << 10
	// samplesAtOnce is how many files' samples are held before they are merged.
	samplesAtOnce = 64

	// These bound what inference holds in memory. A value within maxTypeDepth others is left as text.
	maxColumns, maxShapes, maxNameBytes, maxTypeDepth = 4096, 100_000, 4 << 20, 32
	// shapeBytes is roughly what a shape takes.
	shapeBytes = 160
)

// valueColumn is the column of a file whose records are not objects.
const valueColumn = "value"

// sample is what the first records of a file show.
type sample struct {
	records *shape
	holds   contents
	// partial tells that more records may follow.
	partial bool
}

// sampleBytes returns how much of each file is sampled. A power of two keeps the cached samples of use while a table gains files.
func sampleBytes(files []fs.File) int64 {
	return int64(max(tableSampleBytes>>bits.Len(uint(len(files)-1)), fileSampleBytes))
}

// inSample reports whether the next record, which follows n others, belongs to a sample of so many bytes.
func (w *window) inSample(n, bytes int64) bool {
	return n < w.sampleRecords || w.sampleRecords == 0 && w.start+int64(w.at) < bytes
}

func (f *Format) cachedSample(ctx context.Context, fsys *fs.System, file fs.File, bytes int64) (*sample, error) {
	fact := fmt.Sprint("json sample ", f.encoding, f.ignoreErrors, f.sampleRecords, bytes)
	return fs.CachedFrom(ctx, fsys, file, fact, func(r fs.Reader) (*sample, int, error) { return f.sample(ctx, r, bytes) })
}

// Infer takes the columns from the first records of every file, in the order in which they first appear.
func (f *Format) Infer(ctx context.Context, fsys *fs.System, files []fs.File) ([]types.Field, map[string]string, error) {
	all, partial := &shape{kind: types.Row}, false
	var holding [bareValues + 1]string
	for group := range slices.Chunk(files, samplesAtOnce) {
		samples := make([]*sample, len(group))
		err := fs.Parallel(ctx, group, func(ctx context.Context, i int) (err error) {
			samples[i], err = f.cachedSample(ctx, fsys, group[i], sampleBytes(files))
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		for i, s := range samples {
			all.merge(s.records, maxColumns)
			holding[s.holds], partial = group[i].Path, partial || s.partial
		}
		if _, err := checkSize(all, group[len(group)-1]); err != nil {
			return nil, nil, err
		}
	}
	if holding[objects] != "" && holding[bareValues] != "" {
		return nil, nil, fmt.Errorf("the records of %s are JSON objects, and those of %s are not; choose the files with a glob", holding[objects], holding[bareValues])
	}
	if len(all.names) == 0 {
		return nil, nil, fmt.Errorf("%s has no record with a field, so its columns cannot be inferred; declare them with CREATE TABLE", files[0].Path)
	}
	learnt := map[string]string{optionInferred: "true"}
	var untyped []string
	for _, name := range all.names {
		untyped = all.fields[name].appendUntyped(untyped, name)
	}
	// Where errors are ignored, a late number is better kept as text than lost.
	if partial && !f.ignoreErrors && len(untyped) > 0 {
		list, _ := stdjson.Marshal(untyped) // strings cannot fail
		learnt[optionUntyped] = string(list)
	}
	return all.columns(), learnt, nil
}

// checkSize returns the bytes that the shape of records takes, unless it is too large for a table.
func checkSize(records *shape, file fs.File) (int, error) {
	shapes, nameBytes := records.size()
	if records.kind != types.Row || shapes > maxShapes || nameBytes > maxNameBytes {
		return 0, fmt.Errorf("%s has too many keys to infer columns from (the limits are %d columns, and %d fields with %d MiB of names); "+
			"declare those that you need with CREATE TABLE", file.Path, maxColumns, maxShapes, maxNameBytes>>20)
	}
	return shapes*shapeBytes + nameBytes, nil
}

// sampler adds records whose syntax has been checked to a shape.
type sampler struct {
	window
	records *shape
	// growth is the most bytes that records has grown by since its size was checked.
	growth  int
	scratch []byte
}

func (f *Format) sample(ctx context.Context, r fs.Reader, bytes int64) (*sample, int, error) {
	s := sampler{records: &shape{kind: types.Row}}
	if err := s.open(f, r, format.Part{}, &format.Buffers{}); err != nil {
		return nil, 0, err
	}
	defer s.close()
	check := func(at int) int { return s.value(at, 0) }
	partial := true
	for n := int64(0); partial && s.inSample(n, bytes); n++ {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		start, err := s.nextRecord(check, false)
		switch {
		case start < 0:
			partial = false
		case s.holds == bareValues:
			column, _ := s.records.member([]byte(valueColumn), maxColumns)
			_, err = s.add(column, start, 1)
		default:
			_, err = s.addObject(s.records, start, 0, maxColumns)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	size, err := checkSize(s.records, r.File())
	if err != nil {
		return nil, 0, err
	}
	return &sample{s.records, s.holds, partial}, size, r.Verify()
}

// add widens a shape for the value at a position, and returns the value's end.
func (s *sampler) add(to *shape, at, depth int) (int, error) {
	b := s.padded
	c := b[at]
	if depth < maxTypeDepth {
		if c == '{' && to.admit(types.Row) {
			return s.addObject(to, at, depth, maxRowFields)
		}
		if c == '[' && to.admit(types.Array) {
			return s.addArray(to, at, depth)
		}
	}
	end := s.value(at, depth)
	switch {
	case c == 'n' || to.kind == types.String:
	case c == '{' || c == '[':
		to.admit(types.String)
	case c == 't' || c == 'f':
		to.admit(types.Boolean)
	case c == '"':
		// Text that cannot be decoded counts as a STRING, and is left for the scan to report.
		var err error
		if s.scratch, err = appendUnescaped(s.scratch[:0], b[at+1:end-1]); err != nil {
			to.admit(types.String)
		} else {
			to.addString(s.scratch)
		}
	default:
		to.addNumber(b[at:end], false)
	}
	return end, nil
}

func (s *sampler) addArray(to *shape, at, depth int) (_ int, err error) {
	at, more := enter(s.padded, at)
	for more {
		if at, err = s.add(to.element, at, depth+1); err != nil {
			return 0, err
		}
		at, more = advance(s.padded, at, ']')
	}
	return at, nil
}

func (s *sampler) addObject(to *shape, at, depth, limit int) (int, error) {
	b := s.padded
	at, more := enter(b, at)
	for more {
		end := skipString(b, at)
		field, err := s.member(to, at, end, limit)
		if err != nil {
			return 0, err
		}
		if at, err = s.add(field, skipColon(b, end), depth+1); err != nil {
			return 0, err
		}
		at, more = advance(b, at, '}')
	}
	return at, nil
}

// member returns the shape for the key between two positions.
func (s *sampler) member(of *shape, at, end, limit int) (_ *shape, err error) {
	if s.scratch, err = appendUnescaped(s.scratch[:0], s.padded[at+1:end-1]); err != nil {
		if s.ignoreErrors {
			return &shape{kind: types.String}, nil
		}
		return nil, s.errorAt(at, err)
	}
	field, added := of.member(s.scratch, limit)
	if added {
		s.growth += shapeBytes + end - at
	}
	if s.growth > maxNameBytes || s.records.kind != types.Row {
		s.growth = 0
		_, err = checkSize(s.records, s.file.File())
	}
	return field, err
}
