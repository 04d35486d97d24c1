package fs

import (
	"errors"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// searchOnly opens a directory to reach the names in it, which takes no right to read it.
const searchOnly = unix.O_PATH | unix.O_DIRECTORY

// hasOpenat2 is false before Linux 5.6, and in sandboxes that filter the call.
var hasOpenat2 = sync.OnceValue(func() bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, "/", &unix.OpenHow{Flags: searchOnly | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	return err == nil && unix.Close(fd) == nil
})

// openWithoutLinks opens a clean, absolute path. It fails with ELOOP if any name in it is a symbolic link.
func openWithoutLinks(path string, flags int) (int, error) {
	if !hasOpenat2() {
		return openNameByName(path, flags)
	}
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flags&unix.O_CREAT != 0 {
		how.Mode = fileMode
	}
	return uninterruptedInt(func() (int, error) { return unix.Openat2(unix.AT_FDCWD, path, &how) })
}

func openNameByName(path string, flags int) (int, error) {
	directory, names := unix.AT_FDCWD, strings.Split(path[1:], "/")
	names[0] = "/" + names[0]
	for i, name := range names {
		how := searchOnly
		if i == len(names)-1 {
			how = flags
		}
		fd, err := uninterruptedInt(func() (int, error) { return unix.Openat(directory, name, how|unix.O_NOFOLLOW|unix.O_CLOEXEC, fileMode) })
		var st unix.Stat_t
		if errors.Is(err, unix.ENOTDIR) && unix.Fstatat(directory, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Mode&unix.S_IFMT == unix.S_IFLNK {
			err = unix.ELOOP
		}
		if i > 0 {
			_ = unix.Close(directory) // nothing was written
		}
		if directory = fd; err != nil {
			return -1, err
		}
	}
	return directory, nil
}
