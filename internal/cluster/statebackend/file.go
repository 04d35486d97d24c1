package statebackend

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// A file is a run of blocks, each an encoded batch, then an index with an entry for each block, then a trailer.
// Every number is 32 bits and little-endian, and every checksum a CRC-32C.
//
//	entry     consumer, length, checksum of the block
//	trailer   number of entries, checksum of the index and that number, version, magic
//
// The version also stands for how vector.Hash deals rows to consumers, and for the state columns of aggregates:
// the stages of one job may be run by different releases.
const (
	formatVersion = 1
	magic         = "FLRW"
	entrySize     = 12
	trailerSize   = 16
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

type fileWriter struct {
	to    fs.Writer
	index []byte
	size  int64
}

func createFile(ctx context.Context, fsys *fs.System, path string) (*fileWriter, error) {
	store, err := fsys.For(path)
	if err != nil {
		return nil, storageError(err)
	}
	to, err := store.Create(ctx, path)
	if err != nil {
		return nil, storageError(err)
	}
	return &fileWriter{to: to}, nil
}

// add appends the rows of b that count.
func (w *fileWriter) add(consumer int, b *vector.Batch) error {
	buffer := memory.Alloc[byte](b.Size())
	defer memory.Free(buffer)
	block := b.Encode(buffer[:0])
	w.index = appendNumbers(w.index, uint32(consumer), uint32(len(block)), checksum(block))
	w.size += int64(len(block))
	_, err := w.to.Write(block)
	return storageError(err)
}

// commit makes the file's content durable.
func (w *fileWriter) commit() error {
	end := appendNumbers(w.index, uint32(len(w.index)/entrySize))
	end = append(appendNumbers(end, checksum(end), formatVersion), magic...)
	if _, err := w.to.Write(end); err != nil {
		return storageError(err)
	}
	return storageError(w.to.Commit())
}

func appendNumbers(dst []byte, numbers ...uint32) []byte {
	for _, n := range numbers {
		dst = binary.LittleEndian.AppendUint32(dst, n)
	}
	return dst
}

// fileReader reads one consumer's blocks of a file, in order.
type fileReader struct {
	from      fs.Reader
	spans     []fs.Span
	checksums []uint32
}

func openFile(ctx context.Context, fsys *fs.System, f fs.File, consumer int) (*fileReader, error) {
	store, err := fsys.For(f.Path)
	if err != nil {
		return nil, storageError(err)
	}
	from, err := store.Open(ctx, f)
	if err != nil {
		return nil, storageError(err)
	}
	r := &fileReader{from: from}
	if err := r.readIndex(consumer); err != nil {
		from.Close()
		return nil, storageError(err)
	}
	return r, nil
}

func (r *fileReader) readIndex(consumer int) error {
	size, number := r.from.File().Size, binary.LittleEndian.Uint32
	if size < trailerSize {
		return r.damaged("it is too short")
	}
	trailer := make([]byte, trailerSize)
	if err := r.from.ReadRange(trailer, size-trailerSize); err != nil {
		return err
	}
	length := int64(number(trailer)) * entrySize
	switch version := number(trailer[8:]); {
	case string(trailer[12:]) != magic || version == 0:
		return r.damaged("it does not end as a file of rows does")
	case version > formatVersion:
		return fmt.Errorf("%s has format version %d, and this release reads up to version %d", r.from.File().Path, version, formatVersion)
	case length > size-trailerSize:
		return r.damaged("its index is longer than the file")
	}
	index, rows := make([]byte, length+4), size-trailerSize-length
	if err := r.from.ReadRange(index, rows); err != nil {
		return err
	}
	if checksum(index) != number(trailer[4:]) {
		return r.damaged("its index has the wrong checksum")
	}
	offset := int64(0)
	for entry := index; len(entry) >= entrySize; entry = entry[entrySize:] {
		span := fs.Span{Offset: offset, Length: int64(number(entry[4:]))}
		if offset += span.Length; int(number(entry)) == consumer {
			r.spans, r.checksums = append(r.spans, span), append(r.checksums, number(entry[8:]))
		}
	}
	if offset != rows {
		return r.damaged("its index does not match its length")
	}
	return nil
}

// readAhead lets a remote store fetch the blocks before they are asked for.
func (r *fileReader) readAhead() { fs.Expect(r.from, r.spans) }

// block returns the next encoded batch as a buffer of package memory, or nil at the end.
func (r *fileReader) block() ([]byte, error) {
	if len(r.spans) == 0 {
		return nil, nil
	}
	span, sum := r.spans[0], r.checksums[0]
	r.spans, r.checksums = r.spans[1:], r.checksums[1:]
	block := memory.Alloc[byte](int(span.Length))
	err := r.from.ReadRange(block, span.Offset)
	if err == nil && checksum(block) != sum {
		err = r.damaged(fmt.Sprintf("the block at byte %d has the wrong checksum", span.Offset))
	}
	if err != nil {
		memory.Free(block)
		return nil, storageError(err)
	}
	return block, nil
}

// next makes b the next batch, and reports false at the end.
func (r *fileReader) next(b *vector.Batch) (bool, error) {
	block, err := r.block()
	if block == nil {
		return false, err
	}
	defer memory.Free(block)
	if err := b.Decode(block); err != nil {
		return false, storageError(r.damaged("a block does not have the columns of its edge"))
	}
	return true, nil
}

func (r *fileReader) damaged(why string) error {
	return errors.New(r.from.File().Path + " is damaged: " + why)
}

// listFiles returns the file of each of an edge's producers.
func listFiles(ctx context.Context, fsys *fs.System, directory string, edge, producers int) ([]fs.File, error) {
	listed, err := list(ctx, fsys, directory)
	if err != nil {
		return nil, err
	}
	byPath := make(map[string]fs.File, len(listed))
	for _, f := range listed {
		byPath[f.Path] = f
	}
	files := make([]fs.File, producers)
	for p := range files {
		path, found := fs.Join(directory, fileName(edge, p)), false
		if files[p], found = byPath[path]; !found {
			return nil, storageError(fmt.Errorf("%s is missing; every daemon must see the same directory", path))
		}
	}
	return files, nil
}

// list goes to the store itself, since these files are no table's.
func list(ctx context.Context, fsys *fs.System, location string) ([]fs.File, error) {
	store, err := fsys.For(location)
	if err != nil {
		return nil, storageError(err)
	}
	listing, err := store.List(ctx, location, fs.Pruner{})
	return listing.Files, storageError(err)
}
