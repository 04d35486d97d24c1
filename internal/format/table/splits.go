package table

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
)

const (
	// splitsPerTask is enough for tasks of unequal speed to finish together.
	splitsPerTask = 16
	minSplitBytes = 64 << 10
	maxSplitBytes = 8 << 20
)

// Splits divides the files that a scan reads among so many tasks. A single task gets whole files, none of which is opened.
func Splits(ctx context.Context, scan *pb.Scan, tasks int) ([]*pb.Split, error) {
	f, err := formatOf(scan.GetTable())
	if err != nil {
		return nil, err
	}
	if err := checkReadable(scan); err != nil {
		return nil, err
	}
	files, err := list(ctx, scan.GetTable())
	if err != nil {
		return nil, err
	}
	partBytes := min(max(totalBytes(files)/int64(max(tasks, 1)*splitsPerTask), minSplitBytes), maxSplitBytes)
	splits := make([]*pb.Split, 0, len(files))
	for _, file := range files {
		var cuts []int64
		if tasks > 1 && file.Size > partBytes {
			if cuts, err = f.Cut(ctx, file, partBytes); err != nil {
				return nil, err
			}
		}
		begin := int64(0)
		for _, end := range append(cuts, 0) {
			splits = append(splits, &pb.Split{
				Path: file.Path, FileSize: file.Size, ModifiedNanos: file.ModifiedNanos, ChangedNanos: file.ChangedNanos,
				Begin: begin, End: end,
			})
			begin = end
		}
	}
	return splits, nil
}

func totalBytes(files []storage.File) (total int64) {
	for _, file := range files {
		total += file.Size
	}
	return total
}

// Opener opens the splits of one scan.
type Opener struct {
	format  format.Format
	request *format.Request
}

// NewOpener returns an Opener whose readers serve the request.
func NewOpener(scan *pb.Scan, request *format.Request) (Opener, error) {
	f, err := formatOf(scan.GetTable())
	if err != nil {
		return Opener{}, err
	}
	return Opener{f, request}, checkReadable(scan)
}

// Read calls read with a Reader of the split. If the file changed after it was listed, that is the error,
// whatever else went wrong because of it.
func (o Opener) Read(ctx context.Context, split *pb.Split, read func(format.Reader) error) error {
	file, err := storage.Open(ctx, storage.File{
		Path: split.GetPath(), Size: split.GetFileSize(), ModifiedNanos: split.GetModifiedNanos(), ChangedNanos: split.GetChangedNanos(),
	})
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := o.format.Open(file, format.Part{Begin: split.GetBegin(), End: split.GetEnd()}, o.request)
	if err == nil {
		defer r.Close()
		err = read(r)
	}
	if changed := file.Verify(); changed != nil {
		return changed
	}
	return err
}

// Scan calls read with a Reader of each file of the split, until it wants no more.
func (o Opener) Scan(ctx context.Context, split *pb.Split, _ func(context.Context, func() error) error, read func(format.Reader) (bool, error)) (more bool, err error) {
	err = o.Read(ctx, split, func(r format.Reader) (err error) {
		more, err = read(r)
		return err
	})
	return more, err
}
