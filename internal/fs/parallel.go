package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// cores is read once, because a daemon lowers GOMAXPROCS while it has little to do.
var cores = runtime.GOMAXPROCS(0)

const (
	// remoteCalls is how many calls wait on an object store at once.
	remoteCalls = 32
	// localFilesPerWorker keeps a few small files from paying for goroutines.
	localFilesPerWorker = 4
)

// Parallel calls work with the index of each file, as many at once as suits their store.
// It returns the error that a loop would have returned.
func Parallel(ctx context.Context, files []File, work func(ctx context.Context, i int) error) error {
	workers := min(cores, len(files)/localFilesPerWorker)
	if len(files) > 0 && IsRemote(files[0].Path) {
		workers = min(remoteCalls, len(files))
	}
	return spread(ctx, len(files), workers, work)
}

// RemoveEach is Parallel for removals, and returns the files that stay. It goes on past one that is refused with
// fs.ErrPermission, which is then the error unless another ended it.
func RemoveEach(ctx context.Context, files []File, remove func(ctx context.Context, i int) error) (left []File, err error) {
	gone, refusals := make([]bool, len(files)), make([]error, len(files))
	err = Parallel(ctx, files, func(ctx context.Context, i int) error {
		err := remove(ctx, i)
		if gone[i] = err == nil; errors.Is(err, fs.ErrPermission) {
			refusals[i], err = err, nil
		}
		return err
	})
	for i, f := range files {
		if !gone[i] {
			left, err = append(left, f), cmp.Or(err, refusals[i])
		}
	}
	return left, err
}

// spread shares the indexes below n among goroutines. A panic in one is raised again in the caller.
func spread(ctx context.Context, n, workers int, work func(ctx context.Context, i int) error) error {
	if workers <= 1 {
		for i := range n {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := work(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	return spreadOver(WithTask(ctx, Task{}), n, workers, work)
}

func spreadOver(ctx context.Context, n, workers int, work func(ctx context.Context, i int) error) error {
	var (
		next     atomic.Int64
		running  sync.WaitGroup
		mu       sync.Mutex
		failedAt = n
		failure  error
		panicked any
	)
	for range workers {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					mu.Lock()
					defer mu.Unlock()
					panicked = &WorkerPanic{cause, debug.Stack()}
				}
			}()
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				err := ctx.Err()
				if err == nil {
					err = work(ctx, i)
				}
				if err != nil {
					// The indexes below i are all taken, so only later ones are given up.
					next.Store(int64(n))
					mu.Lock()
					if i < failedAt {
						failedAt, failure = i, err
					}
					mu.Unlock()
				}
			}
		})
	}
	running.Wait()
	if panicked != nil {
		panic(panicked)
	}
	return failure
}

// WorkerPanic is a worker's panic, as its caller raises it again.
type WorkerPanic struct {
	Cause any
	Stack []byte
}

func (p *WorkerPanic) String() string { return fmt.Sprint(p.Cause) }
