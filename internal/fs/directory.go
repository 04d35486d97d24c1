package fs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// stampingFileSystems are Linux's numbers for ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs, on which a directory's
// times change with its names. NFS reports them late, and a mounted object store may never change them.
var stampingFileSystems = [...]int64{0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630}

// child is a name in a directory.
type child struct {
	path, name string
	kind       fs.FileMode
}

// children returns what a directory holds, in order. The result is shared.
// Only names can be cached: writing to a file does not change its directory.
func (l local) children(directory File) ([]child, error) {
	if children, ok := listings.Get(directory); ok {
		return children, nil
	}
	entries, err := l.readDirectory(directory.Path)
	if err != nil {
		return nil, err
	}
	const perChild = 56
	children, bytes := make([]child, len(entries)), entryBytes+len(directory.Path)+perChild*len(entries)
	for i, entry := range entries {
		path := filepath.Join(directory.Path, entry.Name())
		children[i], bytes = child{path, nameOf(path), entry.Type()}, bytes+len(path)
	}
	if directory.Settled && stampsDirectories(directory.Path) && unchanged(directory) {
		listings.Put(directory, children, int64(bytes))
	}
	return children, nil
}

// readDirectory is os.ReadDir within the boundary.
func (l local) readDirectory(path string) ([]os.DirEntry, error) {
	directory, err := l.openFile(path, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	entries, err := directory.ReadDir(0)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// unchanged reports whether the path still leads to the same version, which a link that was switched meanwhile does not.
func unchanged(f File) bool {
	var st unix.Stat_t
	return stat(f.Path, &st) == nil && st.Ino == f.Inode && st.Ctim.Nano() == f.ChangedNanos
}

func stampsDirectories(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) == nil && slices.Contains(stampingFileSystems[:], int64(uint32(fs.Type)))
}
