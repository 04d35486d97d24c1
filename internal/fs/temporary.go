package fs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/flottdb/flott/internal/base/config"
)

// CodePrefix begins the name of a directory of compiled functions, which its process keeps locked.
const CodePrefix = "flott-code-"

// unlockedTime is how long a new, empty directory may go without its lock.
const unlockedTime = time.Minute

var (
	// unnamedPrefixes begin the names of files that are unlinked as soon as they are open, and never opened again.
	unnamedPrefixes = []string{"flott-spill-", "flott-blob-", "flott-graph-"}
	// temporaryNames begin the names of all that a daemon or a client puts in io.tmp.dirs.
	temporaryNames = append([]string{CodePrefix, "flott-upload-"}, unnamedPrefixes...)
)

func temporaryDirectories(cfg *config.Config) []string {
	if dirs := config.TmpDirs.Get(cfg); len(dirs) > 0 {
		return dirs
	}
	return []string{os.TempDir()}
}

// RemoveLeftovers removes what crashed daemons left in io.tmp.dirs, and returns the number of names removed.
// It takes nothing from a daemon that is alive.
func RemoveLeftovers(cfg *config.Config) (removed int) {
	for _, dir := range temporaryDirectories(cfg) {
		removed += RemoveLeftoversIn(dir)
	}
	return removed
}

// RemoveLeftoversIn is RemoveLeftovers for one directory.
func RemoveLeftoversIn(dir string) (removed int) {
	entries, _ := os.ReadDir(dir) // whoever needs the directory reports what is wrong with it
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isNamed := func(prefix string) bool {
			number, ok := strings.CutPrefix(entry.Name(), prefix)
			return ok && number != "" && strings.Trim(number, "0123456789") == ""
		}
		// If the file's process is alive, it was about to remove the name itself.
		if entry.Type().IsRegular() && slices.ContainsFunc(unnamedPrefixes, isNamed) && os.Remove(path) == nil ||
			entry.IsDir() && strings.HasPrefix(entry.Name(), CodePrefix) && removeUnlocked(path) {
			removed++
		}
	}
	return removed
}

func removeUnlocked(dir string) bool {
	// A process locks its directory before it puts anything there.
	info, err := os.Stat(dir)
	if content, _ := os.ReadDir(dir); err != nil || len(content) == 0 && time.Since(info.ModTime()) < unlockedTime {
		return false
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	locked, _ := lock.TryLock()
	return locked && os.RemoveAll(dir) == nil
}
