package fs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/base/jobid"
)

// stageWrite stages one file with the given content in each of three partitions.
func stageWrite(t *testing.T, directory string, id int, content string) (w Write, files []Staged) {
	t.Helper()
	w = Write{System: Local(), Directory: directory, ID: fmt.Sprintf("%032x", id)}
	for p := range 3 {
		f := Staged{Name: fmt.Sprint(p, ".csv"), Partition: fmt.Sprint("k=", p)}
		if err := errors.Join(os.MkdirAll(w.StagingPath(""), 0o700), os.WriteFile(w.StagingPath(f.Name), []byte(content), 0o600)); err != nil {
			t.Error(err)
		}
		files = append(files, f)
	}
	return w, files
}

func commitWrite(t *testing.T, directory string, id int, content string, replace func(*Contents) ([]File, error)) {
	t.Helper()
	w, files := stageWrite(t, directory, id, content)
	if err := errors.Join(w.Commit(t.Context(), Change{Files: files, Replace: replace}), w.Discard(t.Context())); err != nil {
		t.Error(err)
	}
}

func replaceAll(current *Contents) ([]File, error) { return current.Files, nil }

// listedSizes tells the tests' writes apart, since each has a content of another length.
func listedSizes(t *testing.T, location string) string {
	t.Helper()
	files, err := listFiles(t.Context(), Local(), location)
	if err != nil {
		t.Error(err)
	}
	var sizes []int64
	for _, f := range files {
		sizes = append(sizes, f.Size)
	}
	slices.Sort(sizes)
	return fmt.Sprint(sizes)
}

func filesOnDisk(directory string) (count int) {
	_ = filepath.WalkDir(directory, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != recordName && entry.Name() != "lock" {
			count++
		}
		return nil
	})
	return count
}

// faultyStore fails the change with a number, after making it if late is set. If dead is set, all later ones fail too.
type faultyStore struct {
	local
	left       atomic.Int32
	late, dead bool
}

var errInjected = errors.New("injected")

func (s *faultyStore) change(do func() error) error {
	switch left := s.left.Add(-1); {
	case left == -1 && s.late:
		return errors.Join(do(), errInjected)
	case left == -1, left < 0 && s.dead:
		return errInjected
	default:
		return do()
	}
}

func (s *faultyStore) Rename(ctx context.Context, from, to string) error {
	return s.change(func() error { return s.local.Rename(ctx, from, to) })
}

func (s *faultyStore) Remove(ctx context.Context, path string) error {
	return s.change(func() error { return s.local.Remove(ctx, path) })
}

func (s *faultyStore) SwapRecord(ctx context.Context, path, tag string, data []byte) error {
	return s.change(func() error { return s.local.SwapRecord(ctx, path, tag, data) })
}

func TestCommitCutShortAtEachStepLeavesTheTableWhole(t *testing.T) {
	for _, fault := range []struct{ late, dead bool }{{false, true}, {false, false}, {true, false}} {
		for step := int32(0); ; step++ {
			directory := t.TempDir()
			commitWrite(t, directory, 1, "a", nil)
			store := &faultyStore{late: fault.late, dead: fault.dead}
			store.left.Store(step)
			w, files := stageWrite(t, directory, 2, "bb")
			want, then := "[2 2 2]", "[2 2 2 3 3 3]"
			err := w.commitIn(t.Context(), store, Change{Files: files, Replace: replaceAll})
			if _, committed := errors.AsType[*LeftoverError](err); err != nil && !committed {
				want, then = "[1 1 1]", "[1 1 1 3 3 3]"
			} else if old, _ := filepath.Glob(directory + "/*/part-*1-?.csv"); err == nil && len(old) > 0 {
				t.Errorf("%+v at step %d: nobody was told that %s stay", fault, step, old)
			}
			for _, location := range []string{directory, directory + "/*/*.csv"} {
				if got := listedSizes(t, location); got != want {
					t.Errorf("%+v at step %d: %s has %s, want %s", fault, step, location, got, want)
				}
			}
			if err := w.Discard(t.Context()); err != nil {
				t.Fatal(err)
			}
			commitWrite(t, directory, 3, "ccc", nil)
			if got, count := listedSizes(t, directory), filesOnDisk(directory); got != then || count != 6 {
				t.Errorf("%+v at step %d: the next write left %s and %d files on disk, want %s", fault, step, got, count, then)
			}
			if store.left.Load() >= 0 {
				break
			}
		}
	}
}

func TestListingsSeeWholeWritesWhileOthersCommit(t *testing.T) {
	for name, replace := range map[string]func(*Contents) ([]File, error){"append": nil, "overwrite": replaceAll} {
		directory := t.TempDir()
		commitWrite(t, directory, 1, "a", nil)
		var writers sync.WaitGroup
		var finished atomic.Int32
		for writer := range 3 {
			writers.Go(func() {
				defer finished.Add(1)
				for i := range 8 {
					id := 2 + 8*writer + i
					commitWrite(t, directory, id, strings.Repeat("x", id), replace)
				}
			})
		}
		for last := false; !last && !t.Failed(); {
			last = finished.Load() == 3
			sizes := strings.Fields(strings.Trim(listedSizes(t, directory), "[]"))
			writes := len(slices.Compact(slices.Clone(sizes)))
			if len(sizes) != 3*writes || replace != nil && writes != 1 || replace == nil && last && writes != 25 {
				t.Errorf("%s: a listing has %v", name, sizes)
			}
		}
		writers.Wait()
	}
}

func TestCommittingTwiceAddsTheFilesOnce(t *testing.T) {
	directory := t.TempDir()
	commitWrite(t, directory, 1, "a", nil)
	commitWrite(t, directory, 1, "bb", replaceAll)
	if got := listedSizes(t, directory); got != "[1 1 1]" {
		t.Error(got)
	}
}

func TestOnlyOldStagedFilesAreSwept(t *testing.T) {
	directory, old := t.TempDir(), time.Now().Add(-2*stagingLease)
	dead, files := stageWrite(t, directory, 1, "a")
	for _, f := range append(files, Staged{}) {
		if err := os.Chtimes(dead.StagingPath(f.Name), old, old); err != nil {
			t.Fatal(err)
		}
	}
	live, files := stageWrite(t, directory, 2, "bb")
	commitWrite(t, directory, 3, "ccc", nil)
	if err := live.Commit(t.Context(), Change{Files: files}); err != nil || filesOnDisk(directory) != 6 {
		t.Errorf("%d files, %v", filesOnDisk(directory), err)
	}
}

func TestRecordOfVersion1IsHonouredAndOthersAreLeftAlone(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, workDirectory, recordName)
	commitWrite(t, directory, 1, "a", nil)
	commitWrite(t, directory, 2, "bb", nil)
	putFile(t, path, `{"version":1,"sequence":4,"stamp":"A","pending":{"00000000000000000000000000000002":1700000000},
		"obsolete":{"k=0/part-00000000000000000000000000000001-0.csv":1},"recent":[{"write":"00000000000000000000000000000001","sequence":2}],"shrunk":2}`)
	if got := listedSizes(t, directory); got != "[1 1]" {
		t.Error(got)
	}
	for content, want := range map[string]string{`{"version":3}`: "format version 3", `{"vers`: "is damaged"} {
		putFile(t, path, content)
		_, listErr := listFiles(t.Context(), Local(), directory)
		for _, err := range []error{listErr, Write{Local(), directory, strings.Repeat("f", jobid.Length)}.Commit(t.Context(), Change{Replace: replaceAll})} {
			if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", content, err)
			}
		}
		if kept, _ := os.ReadFile(path); string(kept) != content || filesOnDisk(directory) != 6 {
			t.Errorf("%s: the table was changed", content)
		}
	}
}

func TestSettleDecidesAWrite(t *testing.T) {
	directory := t.TempDir()
	for id := range recentCommits + 1 {
		commitWrite(t, directory, id, "a", nil)
	}
	unbegun, files := stageWrite(t, directory, 1000, "bb")
	for id, want := range map[int]bool{0: true, recentCommits: true, 1000: false} {
		if got, err := (Write{Local(), directory, fmt.Sprintf("%032x", id)}).Settle(t.Context()); got != want || err != nil {
			t.Errorf("write %d: got %v and %v, want %v", id, got, err, want)
		}
	}
	if err := unbegun.Commit(t.Context(), Change{Files: files}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a write that was settled as lost ended with %v", err)
	}
}

func TestCommitWaitsOnlyForItsOwnTable(t *testing.T) {
	root, holding, finish := t.TempDir(), make(chan struct{}), make(chan struct{})
	var holder sync.WaitGroup
	holder.Go(func() {
		w, files := stageWrite(t, root+"/held", 1, "a")
		if err := w.Commit(t.Context(), Change{Files: files, Seal: func() error { close(holding); <-finish; return nil }}); err != nil {
			t.Error(err)
		}
	})
	<-holding
	refusal := errors.New("it had its turn")
	for i := range 200 {
		other := Write{Local(), fmt.Sprint(root, "/t", i), strings.Repeat("a", jobid.Length)}
		if err := other.Commit(t.Context(), Change{Seal: func() error { return refusal }}); !errors.Is(err, refusal) {
			t.Error(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	w, files := stageWrite(t, root+"/held", 2, "bb")
	if err := w.Commit(ctx, Change{Files: files}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	close(finish)
	holder.Wait()
	commitWrite(t, root+"/held", 3, "ccc", nil)
	if got := listedSizes(t, root+"/held"); got != "[1 1 1 3 3 3]" {
		t.Error(got)
	}
}
