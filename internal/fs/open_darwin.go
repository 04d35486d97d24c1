package fs

import "golang.org/x/sys/unix"

// searchOnly opens a directory to reach the names in it.
const searchOnly = unix.O_RDONLY | unix.O_DIRECTORY

// openWithoutLinks opens a clean, absolute path. It fails with ELOOP if any name in it is a symbolic link.
func openWithoutLinks(path string, flags int) (int, error) {
	return uninterruptedInt(func() (int, error) { return unix.Open(path, flags|unix.O_NOFOLLOW_ANY|unix.O_CLOEXEC, fileMode) })
}
