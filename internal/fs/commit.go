package fs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/base/keylock"
	"github.com/flottdb/flott/internal/base/xslices"
)

const (
	// undoTimeout bounds the removal of files once their write's context has ended.
	undoTimeout = time.Minute
	swapPause   = 20 * time.Millisecond
)

// committing spares the commits of one process from competing for a table's record.
var committing keylock.Locks

// Write is one job's change to a table's directory.
type Write struct {
	System *System
	// Directory is as Absolute returns it, and ID is the job's.
	Directory, ID string
}

// Staged is a file that a task has written in full.
type Staged struct {
	// Name is unique within the write. Partition is the directory that the file belongs in, below the table's.
	Name, Partition string
}

// StagingPath returns where a task writes a file, out of every listing's sight.
func (w Write) StagingPath(name string) string {
	// Without its extension, the file escapes other programs' patterns too.
	name, _, _ = strings.Cut(name, ".")
	return Join(w.Directory, workDirectory, w.ID, name)
}

// Discard removes the staged files that are left, even if ctx has ended.
func (w Write) Discard(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	store, err := w.System.For(w.Directory)
	if err != nil {
		return err
	}
	return store.RemoveAll(ctx, w.StagingPath(""))
}

// Change is what a write does to its table.
type Change struct {
	// Digest stands for the statement that made the change. It is kept with the id of the write.
	Digest []byte
	Files  []Staged
	// Definition is compact JSON that says how the files were written, which the record keeps. It may be nil.
	Definition []byte
	// Replace returns the files to take out, or refuses the commit. It is given the table as it is, perhaps several times,
	// and may be nil.
	Replace func(current *Contents) ([]File, error)
	// Seal is called once the commit has its turn, and before it changes the table. It can still refuse, and may be nil.
	Seal func() error
	// Warn is told why hidden files stay, whichever write left them. It may be nil.
	Warn func(error)
}

// LeftoverError says that a write has committed, but files that it replaced are still there.
type LeftoverError struct {
	Directory string
	Files     int
	// Cause is not wrapped, lest the write be taken for one that it prevented.
	Cause error
}

func (e *LeftoverError) Error() string {
	return fmt.Sprintf("the write is committed, so do not repeat it, but %d of the files that it replaced could not be removed from %s; "+
		"Flott leaves them out and the next write tries again, but other programs still read them: %v", e.Files, e.Directory, e.Cause)
}

// Commit applies a change to the table in one step.
// Committing one of the table's recent writes again does nothing, and one that was interrupted goes on.
// If a staged file is gone, the error is fs.ErrNotExist. After a *LeftoverError the table has the write.
func (w Write) Commit(ctx context.Context, change Change) error {
	store, err := w.System.For(w.Directory)
	if err != nil {
		return err
	}
	return w.commitIn(ctx, store, change)
}

// Settle decides a write whose JobManager is gone, or may be only frozen, and reports whether the table has it.
// If not, it never will. A commit that holds a local table's lock is waited for.
func (w Write) Settle(ctx context.Context) (committed bool, err error) {
	store, err := w.System.For(w.Directory)
	if err != nil {
		return false, err
	}
	// Without its staged files, a commit that has not begun fails.
	if err := store.RemoveAll(ctx, w.StagingPath("")); err != nil {
		return false, err
	}
	r, err := loadRecord(ctx, store, w.Directory)
	if r == nil || err != nil {
		return false, err
	}
	c := &commit{Write: w, store: store, alone: !IsRemote(w.Directory)}
	if _, begun := r.Pending[w.ID]; begun {
		return c.revoke(ctx)
	}
	if committed = r.commitOf(w.ID).Sequence > 0; committed || len(r.Recent) < recentCommits {
		return committed, nil
	}
	// The record may have forgotten the write, but its files bear its id.
	l, err := c.list(ctx)
	return slices.ContainsFunc(l.Files, func(f File) bool { return writeOf(f.Path) == w.ID }), err
}

// revoke undoes a commit that another JobManager began, unless that one completes it first.
func (c *commit) revoke(ctx context.Context) (committed bool, err error) {
	release, err := c.takeTurn(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	err = c.update(ctx, func(r *record) (bool, error) {
		committed = r.commitOf(c.ID).Sequence > 0
		if r.Pending[c.ID] == givenUp {
			return false, nil
		}
		r.Pending[c.ID] = givenUp
		return true, nil
	})
	_ = c.tidy(ctx, false) // what cannot be removed stays hidden
	return committed, err
}

// commit is the state of one call of Write.Commit.
type commit struct {
	Write
	store Store
	// alone is set under a lock, which proves that every other pending write is dead.
	alone bool
	// replaced has the paths of the files that the write takes out, until they are known to be gone.
	replaced map[string]bool
}

func (w Write) commitIn(ctx context.Context, store Store, change Change) error {
	if !jobid.Valid(w.ID) {
		return fmt.Errorf("%s: cannot commit write %q there", w.Directory, w.ID)
	}
	c := &commit{Write: w, store: store, alone: !IsRemote(w.Directory)}
	release, err := c.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	// What cannot be removed stays hidden, and the next write tries again.
	untidy := c.tidy(ctx, false)
	defer func() {
		if untidy != nil && change.Warn != nil {
			change.Warn(untidy)
		}
	}()
	if err := c.checkFirst(ctx, change); err != nil {
		return err
	}
	if change.Seal != nil {
		if err := change.Seal(); err != nil {
			return err
		}
	}
	done, err := c.begin(ctx)
	if done {
		return nil
	}
	if err == nil {
		err = c.place(ctx, change.Files)
	}
	offered := err == nil
	if offered {
		err = c.publish(ctx, change)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	if err != nil {
		err = c.giveUp(ctx, err, offered)
	}
	if untidy = c.tidy(ctx, true); err == nil && untidy != nil && len(c.replaced) > 0 {
		err = &LeftoverError{c.Directory, len(c.replaced), untidy}
	}
	untidy = errors.Join(untidy, c.sweep(ctx))
	return err
}

// takeTurn waits for the table's other commits in this process, and for those in any process if the table is local.
func (c *commit) takeTurn(ctx context.Context) (release func(), err error) {
	if err := committing.Take(ctx, c.Directory); err != nil {
		return nil, err
	}
	if !c.alone {
		return func() { committing.End(c.Directory) }, nil
	}
	lock, err := local{boundary: c.System.boundary}.lock(ctx, c.Directory)
	if err != nil {
		committing.End(c.Directory)
		return nil, err
	}
	return func() {
		lock.Close()
		committing.End(c.Directory)
	}, nil
}

// update applies a change to the latest record, unless it reports false.
func (c *commit) update(ctx context.Context, change func(r *record) (bool, error)) error {
	for {
		r, err := loadRecord(ctx, c.store, c.Directory)
		if err != nil {
			return err
		}
		if r == nil {
			r = &record{}
		}
		r.Sequence++
		changed, err := change(r)
		if err != nil && !c.alone {
			// Without a lock, another writer may have removed the files that the change was looking at.
			if now, _ := loadRecord(ctx, c.store, c.Directory); now != nil && now.tag != r.tag {
				continue
			}
		}
		if !changed || err != nil {
			return err
		}
		if err := r.save(ctx, c.store, c.Directory); !errors.Is(err, ErrRecordChanged) {
			return err
		}
		if err := Pause(ctx, rand.N(swapPause)); err != nil {
			return err
		}
	}
}

// checkFirst keeps a change that will be refused from giving a record to a directory that has none.
func (c *commit) checkFirst(ctx context.Context, change Change) error {
	r, err := loadRecord(ctx, c.store, c.Directory)
	if r != nil || err != nil || change.Replace == nil {
		return err
	}
	refusal := c.retire(ctx, &record{}, change)
	if r, _ := loadRecord(ctx, c.store, c.Directory); r != nil {
		return nil // another writer began meanwhile, and the listing may have had some of its files
	}
	return refusal
}

func (c *commit) begin(ctx context.Context) (done bool, err error) {
	err = c.update(ctx, func(r *record) (bool, error) {
		_, begun := r.Pending[c.ID]
		if done = r.commitOf(c.ID).Sequence > 0; done || begun {
			return false, nil
		}
		if r.Pending == nil {
			r.Pending = map[string]int64{}
		}
		r.Pending[c.ID] = time.Now().Unix()
		return true, nil
	})
	return done, err
}

func (c *commit) place(ctx context.Context, files []Staged) error {
	paths := xslices.Map(files, func(f Staged) File { return File{Path: Join(c.Directory, f.Partition, filePrefix+c.ID+"-"+f.Name)} })
	err := Parallel(ctx, paths, func(ctx context.Context, i int) error {
		err := c.store.Rename(ctx, c.StagingPath(files[i].Name), paths[i].Path)
		if errors.Is(err, fs.ErrNotExist) && c.isPlaced(ctx, paths[i].Path) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.syncParents(ctx, paths)
}

// isPlaced reports whether a JobManager that died in this commit had already moved a file.
func (c *commit) isPlaced(ctx context.Context, path string) bool {
	entries, _ := c.store.Entries(ctx, ParentOf(path))
	return slices.ContainsFunc(entries, func(e Entry) bool { return Join(ParentOf(path), e.Name) == path })
}

func (c *commit) syncParents(ctx context.Context, files []File) error {
	parents := slices.Compact(xslices.Map(files, func(f File) File { return File{Path: ParentOf(f.Path)} }))
	return Parallel(ctx, parents, func(ctx context.Context, i int) error { return c.store.Sync(ctx, parents[i].Path) })
}

func (c *commit) list(ctx context.Context) (Listing, error) {
	l, err := c.store.List(ctx, c.Directory, Pruner{})
	if IsRemote(c.Directory) && errors.Is(err, fs.ErrNotExist) {
		return Listing{Base: c.Directory}, nil
	}
	return l, err
}

func (c *commit) publish(ctx context.Context, change Change) error {
	return c.update(ctx, func(r *record) (bool, error) {
		if r.commitOf(c.ID).Sequence > 0 {
			return false, nil // the store's answer to an earlier swap was lost
		}
		if r.Pending[c.ID] == givenUp {
			return false, fmt.Errorf("%s: another writer took this commit for a dead one, and undid it", c.Directory)
		}
		if change.Replace != nil {
			if err := c.retire(ctx, r, change); err != nil {
				return false, err
			}
		}
		if change.Definition != nil {
			if r.Latest = DefinitionID(change.Definition); r.Definitions == nil {
				r.Definitions = map[string]json.RawMessage{}
			}
			r.Definitions[r.Latest] = change.Definition
		}
		delete(r.Pending, c.ID)
		r.Recent = append(r.Recent[max(len(r.Recent)+1-recentCommits, 0):], recentCommit{c.ID, r.Sequence, change.Digest})
		return true, nil
	})
}

// retire marks the files that a change replaces as obsolete, and forgets the definitions that no file has.
func (c *commit) retire(ctx context.Context, r *record, change Change) error {
	l, err := c.list(ctx)
	if err != nil {
		return err
	}
	found, err := recordsOver(ctx, c.store, &l, nil)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, f := range l.Files {
		used[definitionOf(f.Path)] = true
	}
	l.Files = slices.DeleteFunc(l.Files, func(f File) bool { return r.hides(c.Directory, f) })
	current, err := contentsOf(ctx, c.store, l, found)
	if err != nil {
		return err
	}
	files, err := change.Replace(&current)
	c.replaced = map[string]bool{}
	if err != nil || len(files) == 0 {
		return err
	}
	maps.DeleteFunc(r.Definitions, func(id string, _ json.RawMessage) bool { return !used[id] })
	if r.Obsolete == nil {
		r.Obsolete = map[string]int64{}
	}
	for _, f := range files {
		r.Obsolete[pathBelow(c.Directory, f.Path)], r.Shrunk = f.Size, r.Sequence
		c.replaced[f.Path] = true
	}
	return nil
}

// giveUp makes sure that a commit which seemed to fail has failed. It returns nil if it went through after all.
// Once the change has been offered to the record, only a saved mark keeps it from landing late.
func (c *commit) giveUp(ctx context.Context, cause error, offered bool) error {
	var read, committed bool
	err := c.update(ctx, func(r *record) (bool, error) {
		read = true
		if committed = r.commitOf(c.ID).Sequence > 0; committed {
			return true, nil // the failure may have been that of the sync
		}
		if r.Pending[c.ID] == givenUp {
			return false, nil
		}
		r.Pending[c.ID] = givenUp
		return true, nil
	})
	switch {
	case err != nil && (offered || committed || !read):
		return fmt.Errorf("%w; the table has either all of the write or none of it", cause)
	case err == nil && committed:
		return nil
	default:
		return cause
	}
}
