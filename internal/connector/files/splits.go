package files

import (
	"context"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/fs"
)

// maxFollowers keeps the splits that go out with a job small.
const maxFollowers = 31

// sizing is what work costs in a store, in bytes read: a split's bounds, and the opening of a file.
type sizing struct{ minSplit, maxSplit, open int64 }

func sizingOf(location string) sizing {
	if fs.IsRemote(location) {
		return sizing{minSplit: 4 << 20, maxSplit: 64 << 20, open: 256 << 10}
	}
	return sizing{minSplit: 64 << 10, maxSplit: 8 << 20, open: 16 << 10}
}

// Splits implements connector.Table. It leaves out the partitions that the filter rules out.
// A single task gets whole files, none of which is opened.
func (t *Table) Splits(ctx context.Context, scan *pb.Scan, tasks int, env expr.Env) ([]*pb.Split, error) {
	if _, err := checkScan(scan); err != nil {
		return nil, err
	}
	zone := time.UTC
	if env.Config != nil {
		zone = config.LocalTimeZone.Get(env.Config)
	}
	s, err := t.list(ctx, zone)
	if err != nil {
		return nil, err
	}
	files := s.Files
	if len(PartitionColumns(s.table)) > 0 && scan.GetFilter() != nil && (env.Config == nil || config.ScanPruning.Get(env.Config)) {
		var ruledOut []partition
		files, ruledOut = prune(scan, s.partitions, env)
		if err := s.checkPruned(ctx, ruledOut); err != nil {
			return nil, err
		}
	}
	if err := s.checkColumns(ctx, files); err != nil {
		return nil, err
	}
	size := sizingOf(scan.GetTable().GetPath())
	work := totalBytes(files) + int64(len(files))*size.open
	partBytes := min(max(work/int64(max(tasks, 1)*connector.SplitsPerTask), size.minSplit), size.maxSplit)
	var cuts [][]int64
	if tasks > 1 {
		if cuts, err = s.cutAll(ctx, files, partBytes); err != nil {
			return nil, err
		}
	}
	splits := make([]*pb.Split, 0, len(files))
	// room is what the last split may still take. Every task gets some of a few small files.
	room := int64(0)
	for i, file := range files {
		if cuts != nil && len(cuts[i]) > 0 {
			begin := int64(0)
			for _, end := range cuts[i] {
				splits, begin = append(splits, s.splitOf(file, begin, end)), end
			}
			splits, room = append(splits, s.splitOf(file, begin, 0)), 0
			continue
		}
		if room -= file.Size + size.open; room >= 0 && len(splits[len(splits)-1].Followers) < maxFollowers {
			last := splits[len(splits)-1]
			last.Followers = append(last.Followers, s.splitOf(file, 0, 0))
		} else {
			splits, room = append(splits, s.splitOf(file, 0, 0)), min(partBytes, work/int64(max(tasks, 1)))-file.Size-size.open
		}
	}
	return splits, nil
}

func (s *listing) cutAll(ctx context.Context, files []fs.File, partBytes int64) ([][]int64, error) {
	cuts := make([][]int64, len(files))
	return cuts, fs.Parallel(ctx, files, func(ctx context.Context, i int) (err error) {
		if files[i].Size > partBytes {
			cuts[i], err = s.formatOf(files[i]).Cut(ctx, s.fsys, files[i], partBytes)
		}
		return err
	})
}

func (s *listing) splitOf(file fs.File, begin, end int64) *pb.Split {
	return &pb.Split{
		Path: file.Path, FileSize: file.Size, ModifiedNanos: file.ModifiedNanos, ChangedNanos: file.ChangedNanos, Etag: file.ETag,
		Begin: begin, End: end, Dialect: s.dialectOf(file),
	}
}

func totalBytes(files []fs.File) (total int64) {
	for _, file := range files {
		total += file.Size
	}
	return total
}
