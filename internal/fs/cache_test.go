package fs

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestCachedRemembersOnlySettledVersions(t *testing.T) {
	calls, path := 0, t.TempDir()
	for i, c := range []struct {
		file File
		want int
	}{
		{File{Path: path}, 1},
		{File{Path: path}, 2},
		{File{Path: path, Settled: true}, 3},
		{File{Path: path, Settled: true}, 3},
		{File{Path: path, Settled: true, ChangedNanos: 1}, 4},
		{File{Path: path, Settled: true, Inode: 1}, 5},
	} {
		got, err := Cached(c.file, "calls", func() (int, int, error) { calls++; return calls, 8, nil })
		if got != c.want || err != nil {
			t.Errorf("call %d: got %d, %v; want %d", i, got, err, c.want)
		}
	}
}

func TestSettlingAllowsForCoarseClocks(t *testing.T) {
	for _, c := range []struct {
		changed time.Time
		age     time.Duration
		want    bool
	}{
		{time.Unix(100, 1), 10 * time.Millisecond, false},
		{time.Unix(100, 1), time.Second, true},
		{time.Unix(100, 0), 2 * time.Second, false},
		{time.Unix(100, 0), time.Minute, true},
		{time.Unix(100, 1), -time.Minute, false},
	} {
		st := unix.Stat_t{Ctim: unix.NsecToTimespec(c.changed.UnixNano())}
		if got := describe("f", &st, c.changed.Add(c.age)).Settled; got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
