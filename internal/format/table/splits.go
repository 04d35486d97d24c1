package table

import (
	"context"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/expr"
	"github.com/flottdb/flott/internal/storage"
)

const (
	// splitsPerTask is enough for tasks of unequal speed to finish together.
	splitsPerTask = 16
	// maxFollowers keeps the splits that go out with a job small.
	maxFollowers = 31
)

// sizing is what work costs in a store, in bytes read: a split's bounds, and the opening of a file.
type sizing struct{ minSplit, maxSplit, open int64 }

func sizingOf(location string) sizing {
	if storage.IsRemote(location) {
		return sizing{minSplit: 4 << 20, maxSplit: 64 << 20, open: 256 << 10}
	}
	return sizing{minSplit: 64 << 10, maxSplit: 8 << 20, open: 16 << 10}
}

// Work returns the bytes that would take as long to read as a table does, with the opening of its files.
func Work(t *pb.Table, s *Stats) int64 { return s.Bytes + int64(s.Files)*sizingOf(t.GetPath()).open }

// Splits divides the files that a scan reads among so many tasks. It leaves out the partitions that the filter rules
// out under env, which must be the job's. A single task gets whole files, none of which is opened.
func Splits(ctx context.Context, scan *pb.Scan, tasks int, env expr.Env) ([]*pb.Split, error) {
	f, err := checkScan(scan)
	if err != nil {
		return nil, err
	}
	if IsConnector(scan.GetTable()) {
		return connectorSplits(scan.GetTable(), tasks)
	}
	zone := time.UTC
	if env.Config != nil {
		zone = config.LocalTimeZone.Get(env.Config)
	}
	s, err := list(ctx, scan.GetTable(), f, zone)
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
	partBytes := min(max(work/int64(max(tasks, 1)*splitsPerTask), size.minSplit), size.maxSplit)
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

func (s *Files) cutAll(ctx context.Context, files []storage.File, partBytes int64) ([][]int64, error) {
	cuts := make([][]int64, len(files))
	return cuts, storage.Parallel(ctx, files, func(ctx context.Context, i int) (err error) {
		if files[i].Size > partBytes {
			cuts[i], err = s.formatOf(files[i]).Cut(ctx, files[i], partBytes)
		}
		return err
	})
}

func (s *Files) splitOf(file storage.File, begin, end int64) *pb.Split {
	return &pb.Split{
		Path: file.Path, FileSize: file.Size, ModifiedNanos: file.ModifiedNanos, ChangedNanos: file.ChangedNanos, Etag: file.ETag,
		Begin: begin, End: end, Dialect: s.dialectOf(file),
	}
}

func totalBytes(files []storage.File) (total int64) {
	for _, file := range files {
		total += file.Size
	}
	return total
}
