package files

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
)

// filesAhead is how many of a split's small objects are fetched while an earlier one is read.
const filesAhead = 8

// scanner implements connector.Scanner.
type scanner struct {
	fsys    *fs.System
	table   *pb.Table
	formats *formats
	request *format.Request
	// partitioned is nil unless the table is.
	partitioned *partitionedReader
}

// NewScanner implements connector.Provider.
func (Provider) NewScanner(fsys *fs.System, scan *pb.Scan, request *format.Request) (connector.Scanner, error) {
	f, err := checkScan(scan)
	if err != nil {
		return nil, err
	}
	return newScanner(fsys, scan.GetTable(), f, request), nil
}

func newScanner(fsys *fs.System, t *pb.Table, f format.Format, request *format.Request) scanner {
	s := scanner{fsys: fsys, table: t, formats: &formats{table: t, plain: f}, request: request}
	if positions := PartitionColumns(t); len(positions) > 0 {
		s.partitioned = &partitionedReader{positions: positions, fields: partitionFields(t)}
	}
	return s
}

// Scan reads the split's files in turn. If one changed after it was listed, that is the error, whatever else went wrong because of it.
func (s scanner) Scan(ctx context.Context, split *pb.Split, wait connector.Wait, read connector.ReadFunc) (more bool, err error) {
	if s.partitioned != nil {
		s.request = s.partitioned.storedPart(s.request)
	}
	if fs.IsRemote(split.GetPath()) {
		return s.scanRemote(fs.WithTask(ctx, fs.Task{Wait: wait, Charge: s.request.Buffers.Charge}), split, read)
	}
	for i := 0; partOf(split, i) != nil; i++ {
		part := partOf(split, i)
		file, err := s.open(ctx, part)
		if err != nil {
			return false, err
		}
		if more, err := s.scanFile(file, part, read); !more || err != nil {
			return false, err
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (s scanner) scanRemote(ctx context.Context, split *pb.Split, read connector.ReadFunc) (bool, error) {
	var opened []fs.Reader
	defer func() {
		for _, file := range opened {
			file.Close()
		}
	}()
	for i := 0; partOf(split, i) != nil; i++ {
		for len(opened) <= filesAhead && partOf(split, i+len(opened)) != nil {
			file, err := s.open(ctx, partOf(split, i+len(opened)))
			if err != nil {
				return false, err
			}
			fs.Prefetch(file)
			opened = append(opened, file)
		}
		file := opened[0]
		opened = opened[1:]
		if more, err := s.scanFile(file, partOf(split, i), read); !more || err != nil {
			return false, err
		}
	}
	return true, nil
}

// partOf returns the split itself, then its followers, and then nil.
func partOf(split *pb.Split, i int) *pb.Split {
	switch followers := split.GetFollowers(); {
	case i == 0:
		return split
	case i <= len(followers):
		return followers[i-1]
	default:
		return nil
	}
}

func (s scanner) open(ctx context.Context, part *pb.Split) (fs.Reader, error) {
	return s.fsys.Open(ctx, fs.File{
		Path: part.GetPath(), Size: part.GetFileSize(), ModifiedNanos: part.GetModifiedNanos(), ChangedNanos: part.GetChangedNanos(), ETag: part.GetEtag(),
	})
}

// scanFile closes the file.
func (s scanner) scanFile(file fs.Reader, part *pb.Split, read connector.ReadFunc) (more bool, err error) {
	defer file.Close()
	if s.partitioned != nil {
		if err := s.partitioned.enter(part.GetPath()); err != nil {
			return false, err
		}
	}
	f, err := s.formats.of(part.GetDialect())
	if err != nil {
		return false, err
	}
	r, err := f.Open(file, format.Part{Begin: part.GetBegin(), End: part.GetEnd()}, s.request)
	if err == nil {
		defer r.Close()
		if s.partitioned != nil {
			s.partitioned.Reader, r = r, s.partitioned
		}
		more, err = read(r)
	}
	if changed := file.Verify(); changed != nil {
		return false, changed
	}
	return more, err
}
