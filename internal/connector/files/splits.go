package files

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/cache"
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
	filter := newPartitionFilter(scan, env)
	defer filter.release()
	s, err := t.list(ctx, zoneOf(env), filter.pruner())
	if err != nil {
		return nil, err
	}
	leave, err := takeTurn(ctx, len(s.Files))
	if err != nil {
		return nil, err
	}
	defer leave()
	sample := s.sampleSkipped(ctx)
	if err := cmp.Or(s.checkStrays(sample), s.checkPruned(ctx, append(s.prune(filter), sample...))); err != nil {
		return nil, err
	}
	if err := s.checkColumns(ctx); err != nil {
		return nil, err
	}
	if len(s.Files) < fs.ManyFiles {
		return s.split(ctx, tasks)
	}
	key := splitsKey{&s.Files[0], len(s.Files), tasks, fmt.Sprint(s.table.GetFormat(), s.table.GetOptions())}
	splits, shared := sharedSplits.Get(key)
	if !shared {
		if splits, err = s.split(ctx, tasks); err != nil {
			return nil, err
		}
		const perFile = 384
		sharedSplits.Put(key, splits, perFile*int64(len(s.Files)))
	}
	return splits, nil
}

// splitsKey is all that splits depend on. A listing never changes, so the address of its first file stands for it.
type splitsKey struct {
	first        *fs.File
	files, tasks int
	options      string
}

// sharedSplits lets the statements that share the listing of a large table share its splits too.
var sharedSplits = cache.New[splitsKey, []*pb.Split](cache.Limits{Entries: 4, Bytes: 128 << 20})

func (s *listing) split(ctx context.Context, tasks int) (_ []*pb.Split, err error) {
	files, size := s.Files, sizingOf(s.table.GetPath())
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
	return slices.Clip(splits), nil
}

// largeTables has a place for each core. The splits of a large table take megabytes, and statements that make theirs in
// turn end as soon as they would side by side, without all of them in memory at once.
var largeTables = make(chan struct{}, runtime.NumCPU())

func takeTurn(ctx context.Context, files int) (leave func(), err error) {
	if files < fs.ManyFiles {
		return func() {}, nil
	}
	select {
	case largeTables <- struct{}{}:
		return func() { <-largeTables }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
