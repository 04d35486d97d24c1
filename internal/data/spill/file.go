// Package spill keeps a job's batches on disk when they do not fit in memory.
package spill

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync/atomic"

	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

// A file is a run of blocks, each a length and a CRC-32C followed by one encoded batch.
const headerSize = 8

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Device is the storage behind one spill file.
type Device interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Store makes a TaskManager's spill files. It is safe for concurrent use.
type Store struct {
	// Dirs are used in turn. None means the system's temporary directory.
	Dirs []string
	// Wrap, if set, stands between each file and the disk. Tests fill and damage the disk with it.
	Wrap func(Device) Device

	created, written, open atomic.Int64
}

// Written returns the bytes spilled so far.
func (s *Store) Written() int64 { return s.written.Load() }

// Open returns the number of spill files in use.
func (s *Store) Open() int64 { return s.open.Load() }

// Create returns an empty file. It has no name, so not even a crash leaves it behind.
func (s *Store) Create() (*File, error) {
	dir := os.TempDir()
	if len(s.Dirs) > 0 {
		dir = s.Dirs[int(s.created.Add(1))%len(s.Dirs)]
	}
	f, err := Unnamed(dir, "flott-spill-")
	if err != nil {
		return nil, fault.Errorf("cannot create a spill file in %s (io.tmp.dirs): %w", dir, err)
	}
	file := &File{store: s, dir: dir, device: f}
	if s.Wrap != nil {
		file.device = s.Wrap(f)
	}
	s.open.Add(1)
	return file, nil
}

// Unnamed returns a new file whose name is gone. If the process dies before that, fs.RemoveLeftovers knows the prefix.
func Unnamed(dir, prefix string) (*os.File, error) {
	f, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, err
	}
	// A daemon that is starting may have removed it first.
	if err := os.Remove(f.Name()); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// File is a sequence of batches. One goroutine writes it; afterwards any number may read it.
type File struct {
	store  *Store
	dir    string
	device Device
	size   int64
}

// Size returns the bytes written, which is where the next batch will start.
func (f *File) Size() int64 { return f.size }

// Write appends the rows of b that count.
func (f *File) Write(b *vector.Batch) error {
	buffer := memory.Alloc[byte](headerSize + b.Size())
	defer memory.Free(buffer)
	block := b.Encode(buffer[:headerSize])
	binary.LittleEndian.PutUint32(block, uint32(len(block)-headerSize))
	binary.LittleEndian.PutUint32(block[4:], checksum(block[headerSize:]))
	if _, err := f.device.WriteAt(block, f.size); err != nil {
		return fault.Errorf("cannot write a spill file in %s (io.tmp.dirs): %w", f.dir, err)
	}
	f.size += int64(len(block))
	f.store.written.Add(int64(len(block)))
	return nil
}

// ReadAt decodes the batch that starts at offset into b, and returns where the next one starts.
func (f *File) ReadAt(offset int64, b *vector.Batch) (next int64, err error) {
	var header [headerSize]byte
	if _, err := f.device.ReadAt(header[:], offset); err != nil {
		return 0, f.damaged(offset, err)
	}
	length := int64(binary.LittleEndian.Uint32(header[:]))
	if next = offset + headerSize + length; next > f.size {
		return 0, f.damaged(offset, errors.New("the block runs past the end"))
	}
	block := memory.Alloc[byte](int(length))
	defer memory.Free(block)
	if _, err := f.device.ReadAt(block, offset+headerSize); err != nil {
		return 0, f.damaged(offset, err)
	}
	if checksum(block) != binary.LittleEndian.Uint32(header[4:]) {
		return 0, f.damaged(offset, errors.New("wrong checksum"))
	}
	if err := b.Decode(block); err != nil {
		return 0, f.damaged(offset, err)
	}
	return next, nil
}

func (f *File) damaged(offset int64, cause error) error {
	return fault.Errorf("a spill file in %s (io.tmp.dirs) is damaged at byte %d: %w", f.dir, offset, cause)
}

// Close frees the file's disk space. Closing twice does no harm.
func (f *File) Close() {
	if f.device != nil {
		_ = f.device.Close() // nothing in the file is wanted any more
		f.device = nil
		f.store.open.Add(-1)
	}
}
