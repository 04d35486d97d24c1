package table

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
)

// filesAhead is how many of a split's small objects are fetched while an earlier one is read.
const filesAhead = 8

// Opener opens the splits of one scan.
type Opener struct {
	table   *pb.Table
	formats *formats
	request *format.Request
	// partitioned is nil unless the table is.
	partitioned *partitionedReader
}

// NewOpener returns an Opener whose readers serve the request, which may be filled in until the first Scan.
func NewOpener(scan *pb.Scan, request *format.Request) (Opener, error) {
	t := scan.GetTable()
	f, err := checkScan(scan)
	if err != nil {
		return Opener{}, err
	}
	return newOpener(t, f, request), nil
}

func newOpener(t *pb.Table, f format.Format, request *format.Request) Opener {
	o := Opener{table: t, formats: &formats{table: t, plain: f}, request: request}
	if positions := PartitionColumns(t); len(positions) > 0 {
		o.partitioned = &partitionedReader{positions: positions, fields: partitionFields(t)}
	}
	return o
}

// Scan calls read with a Reader of each of a split's files, until it wants no more. Time on the network is spent
// within wait. If a file changed after it was listed, that is the error, whatever else went wrong because of it.
func (o Opener) Scan(
	ctx context.Context, split *pb.Split, wait func(context.Context, func() error) error, read func(format.Reader) (more bool, err error),
) (more bool, err error) {
	if IsConnector(o.table) {
		return scanConnector(o.table, split, o.request, read)
	}
	if o.partitioned != nil {
		o.request = o.partitioned.storedPart(o.request)
	}
	if storage.IsRemote(split.GetPath()) {
		return o.scanRemote(storage.WithTask(ctx, storage.Task{Wait: wait, Charge: o.request.Buffers.Charge}), split, read)
	}
	for i := 0; ; i++ {
		part := partOf(split, i)
		if part == nil {
			return true, nil
		}
		file, err := open(ctx, part)
		if err != nil {
			return false, err
		}
		if more, err := o.scanFile(file, part, read); !more || err != nil {
			return false, err
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
	}
}

func (o Opener) scanRemote(ctx context.Context, split *pb.Split, read func(format.Reader) (bool, error)) (bool, error) {
	var opened []storage.Reader
	defer func() {
		for _, file := range opened {
			file.Close()
		}
	}()
	for i := 0; partOf(split, i) != nil; i++ {
		for len(opened) <= filesAhead && partOf(split, i+len(opened)) != nil {
			file, err := open(ctx, partOf(split, i+len(opened)))
			if err != nil {
				return false, err
			}
			storage.Prefetch(file)
			opened = append(opened, file)
		}
		file := opened[0]
		opened = opened[1:]
		if more, err := o.scanFile(file, partOf(split, i), read); !more || err != nil {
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

func open(ctx context.Context, part *pb.Split) (storage.Reader, error) {
	return storage.Open(ctx, storage.File{
		Path: part.GetPath(), Size: part.GetFileSize(), ModifiedNanos: part.GetModifiedNanos(), ChangedNanos: part.GetChangedNanos(), ETag: part.GetEtag(),
	})
}

// scanFile closes the file.
func (o Opener) scanFile(file storage.Reader, part *pb.Split, read func(format.Reader) (bool, error)) (more bool, err error) {
	defer file.Close()
	if o.partitioned != nil {
		if err := o.partitioned.enter(part.GetPath()); err != nil {
			return false, err
		}
	}
	f, err := o.formats.of(part.GetDialect())
	if err != nil {
		return false, err
	}
	r, err := f.Open(file, format.Part{Begin: part.GetBegin(), End: part.GetEnd()}, o.request)
	if err == nil {
		defer r.Close()
		if o.partitioned != nil {
			o.partitioned.Reader, r = r, o.partitioned
		}
		more, err = read(r)
	}
	if changed := file.Verify(); changed != nil {
		return false, changed
	}
	return more, err
}
