package table

import (
	"context"
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// filesAhead is how many of a split's small objects are fetched while an earlier one is read.
const filesAhead = 8

// Opener opens the splits of one scan.
type Opener struct {
	table   *pb.Table
	format  format.Format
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
	o := Opener{table: t, format: f, request: request}
	if positions := PartitionColumns(t); len(positions) > 0 {
		o.partitioned = &partitionedReader{positions: positions, fields: partitionFields(t)}
	}
	return o, nil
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
		if err := o.partitioned.enter(directoryOf(part.GetPath())); err != nil {
			return false, err
		}
	}
	r, err := o.format.Open(file, format.Part{Begin: part.GetBegin(), End: part.GetEnd()}, o.request)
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

// partitionedReader adds the columns of a file's directories to those of its format, which knows nothing of them.
type partitionedReader struct {
	format.Reader
	positions []int
	fields    []types.Field

	stored *format.Request
	// sources gives each wanted column its index in stored.Wanted, or the complement of its level.
	sources []int

	directory string
	values    []types.Value
	rows      int
}

// storedPart returns the request for the columns that are in the files.
func (p *partitionedReader) storedPart(whole *format.Request) *format.Request {
	if p.stored != nil {
		return p.stored
	}
	stored := *whole
	stored.Columns, stored.Wanted = without(whole.Columns, p.positions), nil
	for _, column := range whole.Wanted {
		if level := slices.Index(p.positions, column); level >= 0 {
			p.sources = append(p.sources, ^level)
			continue
		}
		position := column
		for _, skipped := range p.positions {
			if skipped < column {
				position--
			}
		}
		p.sources, stored.Wanted = append(p.sources, len(stored.Wanted)), append(stored.Wanted, position)
	}
	if whole.MayMatch != nil {
		stored.MayMatch = func(bounds func(int) format.Bounds) bool {
			return whole.MayMatch(func(wanted int) format.Bounds {
				if source := p.sources[wanted]; source >= 0 {
					return bounds(source)
				}
				return format.Bounds{}
			})
		}
	}
	p.stored = &stored
	return p.stored
}

// enter takes the values from a directory. The listing has checked that its last levels are the table's.
func (p *partitionedReader) enter(directory string) error {
	if p.values != nil && directory == p.directory {
		return nil
	}
	levels := levelsIn(directory)
	if len(levels) < len(p.fields) {
		return fmt.Errorf("%s is not a partition directory", directory)
	}
	values, err := parseLevels(directory, levels[len(levels)-len(p.fields):], p.fields)
	p.directory, p.values = directory, values
	return err
}

func (p *partitionedReader) Next() (_ int, err error) {
	p.rows, err = p.Reader.Next()
	return p.rows, err
}

func (p *partitionedReader) Load(wanted int, v *vector.Vector, sel []int32) error {
	source := p.sources[wanted]
	if source >= 0 {
		return p.Reader.Load(source, v, sel)
	}
	v.Fill(p.values[^source], p.rows)
	return nil
}
