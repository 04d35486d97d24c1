package fs

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"strings"
)

// UnfinishedPrefix begins the name of a local file's next version until that is whole. The file's name, a dot and random letters follow.
const UnfinishedPrefix = ".unfinished-"

// Replace makes or replaces a small file in one step, and returns once that will outlast a crash.
// A crash before then may leave an unfinished file beside it.
func Replace(ctx context.Context, store Store, path string, content []byte) error {
	if IsRemote(path) {
		return writeFile(ctx, store, path, content) // an object appears whole
	}
	directory := filepath.Dir(path)
	unfinished := filepath.Join(directory, UnfinishedPrefix+nameOf(path)+"."+rand.Text())
	if err := writeFile(ctx, store, unfinished, content); err != nil {
		return err
	}
	if err := store.Rename(ctx, unfinished, path); err != nil {
		return errors.Join(err, store.Remove(ctx, unfinished))
	}
	return store.Sync(ctx, directory)
}

func writeFile(ctx context.Context, store Store, path string, content []byte) error {
	w, err := store.Create(ctx, path)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(content); err != nil {
		return err
	}
	return w.Commit()
}

// ReplacePrivate is Replace for a local file that only its owner may read, and whose path no query chose.
func ReplacePrivate(path string, content []byte) error {
	return Replace(context.Background(), local{private: true}, path, content)
}

// MakePrivateDirectory makes a directory as ReplacePrivate does those above its file.
func MakePrivateDirectory(path string) error { return local{private: true}.makeDirectory(path) }

// RemoveUnfinished removes what a process that died in ReplacePrivate left beside path. Failing to costs only space.
func RemoveUnfinished(path string) { local{}.removeUnfinished(context.Background(), path) }

func (l local) removeUnfinished(ctx context.Context, path string) {
	directory := filepath.Dir(path)
	entries, _ := l.Entries(ctx, directory)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name, UnfinishedPrefix+nameOf(path)+".") {
			_ = l.remove(filepath.Join(directory, entry.Name))
		}
	}
}
