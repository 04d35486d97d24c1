package fs

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOpenWithoutLinks(t *testing.T) {
	s := newSite(t, "d/a", "d/file -> a", "link -> d")
	for path, want := range map[string]error{
		"/": nil, "$/d": nil, "$/d/a": nil, "$/d/none": unix.ENOENT, "$/d/a/b": unix.ENOTDIR, "$/d/file": unix.ELOOP, "$/link/a": unix.ELOOP,
	} {
		for i, open := range []func(string, int) (int, error){openWithoutLinks, openNameByName} {
			fd, err := open(s.expand(path), unix.O_RDONLY)
			if !errors.Is(err, want) || err == nil && unix.Close(fd) != nil {
				t.Errorf("way %d, %s: got %v, want %v", i, path, err, want)
			}
		}
	}
}
