package fs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/jobid"
)

// site is a directory of files and links. In the texts that its methods take, $ stands for it.
type site struct {
	*testing.T
	root string
}

// newSite takes the names of files, and links as "name -> target".
func newSite(t *testing.T, entries ...string) site {
	root, err := filepath.EvalSymlinks(t.TempDir())
	s := site{t, root}
	s.must(err)
	s.add(entries...)
	return s
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s site) expand(text string) string { return strings.ReplaceAll(text, "$", s.root) }

// add replaces what is there in one step.
func (s site) add(entries ...string) {
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path, next := filepath.Join(s.root, name), filepath.Join(s.root, ".next")
		s.must(os.MkdirAll(filepath.Dir(path), 0o700))
		if isLink {
			s.must(os.Symlink(s.expand(target), next))
		} else {
			s.must(os.WriteFile(next, []byte(name), 0o600))
		}
		s.must(os.Rename(next, path))
	}
}

func (s site) confine(defines ...string) *System {
	for i := range defines {
		defines[i] = s.expand(defines[i])
	}
	cfg, err := config.Load(config.Sources{Defines: defines})
	s.must(err)
	return NewSystem(cfg, nil)
}

// read lists a location and opens its files. It returns their paths below the site, or else the kind of failure.
func (s site) read(fsys *System, location string) string {
	files, err := listFiles(s.Context(), fsys, s.expand(location))
	var paths []string
	for _, f := range files {
		r, err := fsys.Open(s.Context(), f)
		s.must(err)
		r.Close()
		paths = append(paths, strings.TrimPrefix(f.Path, s.root+"/"))
	}
	if err != nil {
		return kindOf(err)
	}
	return strings.Join(paths, " ")
}

func kindOf(err error) string {
	refusal, refused := errors.AsType[*RefusedError](err)
	switch {
	case err == nil:
		return ""
	case refused && refusal.Owner == "":
		return "outside"
	case refused:
		return "own"
	case errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(err.Error(), "no file matches the pattern"):
		return "missing"
	default:
		return err.Error()
	}
}

// expect also opens each refused file without listing it, as a TaskManager would.
func (s site) expect(fsys *System, cases map[string]string) {
	s.Helper()
	for location, want := range cases {
		if got := s.read(fsys, location); got != want {
			s.Errorf("%s: got %q, want %q", location, got, want)
		}
		if files, _ := listFiles(s.Context(), Local(), s.expand(location)); len(files) == 1 && (want == "own" || want == "outside") {
			if _, err := fsys.Open(s.Context(), files[0]); kindOf(err) != want {
				s.Errorf("opening %s: %v", location, err)
			}
		}
	}
}

func TestAllowedPaths(t *testing.T) {
	s := newSite(t, "data/t/a", "data2/a", "out/a", "real/b", "second -> real", "way-in -> data/t",
		"data/in/absolute -> $/data/t/a", "data/in/across -> ../../second/b", "data/in/round -> ../../out/../data/t",
		"data/bad/file -> $/out/a", "data/bad2/dir -> ../../out", "data/bad3/dangling -> $/out/none", "data/loop/x -> x")
	t.Chdir(s.root)
	cases := map[string]string{
		"$/data/t": "data/t/a", "data/t/a": "data/t/a", "file://$/data/t/*": "data/t/a", "$/out/../data/t": "data/t/a",
		"$/second": "second/b", "$/real/b": "real/b", "$/way-in/*": "way-in/a", "$/data/{in/round,none}/a": "data/in/round/a",
		"$/data/in": "data/in/absolute data/in/across", "$/data/none": "missing", "$/data/t/*.csv": "missing",
		"$/data/loop/x": s.expand("$/data/loop/x: too many levels of symbolic links"),
	}
	for _, location := range []string{
		"$", "/", "$/data2", "$/out/a", "$/out/none", "$/out/a/below", "out/a", "file:$/out/a", "file://$/out/a", "$/data/../out/a",
		"$/data*/a", "$/*/a", "$/out/*", "$/none/*", "$/{data,out}/a", "$/data/*/../../out/a", "/proc/self/environ",
		"$/data/bad", "$/data/bad/file", "$/data/bad/*", "$/data/bad2/dir/a", "$/data/bad2/dir/none", "$/data/bad2/dir/*", "$/data/bad2/**",
		"$/data/{bad2/dir,t}/a", "$/data/{bad2/dir,t}/none", "$/data/{bad2/dir,t}/*.none", "$/data/*/file", "$/data/bad3", "$/data/bad3/dangling",
	} {
		cases[location] = "outside"
	}
	fsys := s.confine("fs.allowed-paths=$/data/;file://$/second")
	s.expect(fsys, cases)
	if got := s.read(fsys, `$/data/{t/none,..,\.\.}/out/a`); strings.HasSuffix(got, "out/a") && !strings.Contains(got, ":") {
		t.Errorf("a pattern climbed to %s", got)
	}

	// What is remembered of settled files does not outlast a change of the links.
	time.Sleep(2 * settleTime)
	s.expect(fsys, cases)
	s.add("way-in -> out", "second -> data2")
	s.expect(fsys, map[string]string{"$/way-in/*": "outside", "$/second": "second/a"})
}

func TestOwnFiles(t *testing.T) {
	s := newSite(t, "a", "state/catalog", "state2/b", "ha/c", "results/d", "checkpoints/e", "key", "tmp/flott-code-1/m", "tmp/flott-graph-1", "tmp/f",
		"links/state -> ../state", "links/environ -> /proc/self/environ", "links/key -> $/key",
		"mount/..v1/tokens", "mount/..data -> ..v1", "mount/tokens -> ..data/tokens", "archive/1", "archive/2", "live -> archive/1")
	s.must(os.Link(s.expand("$/key"), s.expand("$/hard")))
	for _, allowed := range []string{"", "/"} {
		s.add("live -> archive/1")
		fsys := s.confine("fs.allowed-paths="+allowed, "cluster.data-dir=$/state", "high-availability.storageDir=file://$/ha", "io.tmp.dirs=$/tmp",
			"job-result-store.storage-path=$/results", "execution.checkpointing.dir=$/checkpoints",
			"security.tls.key-file=$/key", "security.tokens-file=$/mount/tokens", "high-availability.etcd.tls.key-file=$/live")
		cases := map[string]string{"$": "a archive/2 state2/b tmp/f", "$/**": "a archive/2 state2/b tmp/f", "$/*/catalog": "missing", "$/links": ""}
		for _, location := range []string{
			"$/state", "$/state/catalog", "$/state/none", "$/state/*", "$/ha/c", "$/results/d", "$/checkpoints/e", "$/key", "$/hard", "$/links/key",
			"$/links/state/catalog", "$/links/state/*", "$/links/environ", "$/tmp/flott-code-1/m", "$/tmp/flott-graph-1", "$/mount/tokens",
			"$/mount/..v1/tokens", "$/archive/1", "/proc/self/cmdline", "/proc/self/root$/a", "/sys", "/dev/stdin", "/dev/shm/../zero",
		} {
			cases[location] = "own"
		}
		s.expect(fsys, cases)
		s.must(fsys.Permit("/dev/shm/table"))

		s.add("mount/..v2/tokens", "mount/..data -> ..v2", "live -> archive/2")
		s.expect(fsys, map[string]string{"$/mount/..v2/tokens": "own", "$/archive/2": "own"})
		s.add("key")
		s.must(errors.Join(os.Remove(s.expand("$/hard")), os.Link(s.expand("$/key"), s.expand("$/hard"))))
		s.expect(fsys, map[string]string{"$/key": "own", "$/hard": "own"})
	}
}

func TestSecretInAPipeDoesNotOutdateEverySurvey(t *testing.T) {
	pipe, other, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	defer other.Close()
	b := newSite(t).confine(fmt.Sprint("client.token-file=/dev/fd/", pipe.Fd())).boundary
	if slices.ContainsFunc(b.survey().linked, linkedFile.moved) {
		t.Error("the survey is out of date as soon as it is taken")
	}
}

func TestWritesAreConfined(t *testing.T) {
	s := newSite(t, "out/a", "data/t/a", "data/state/a", "data/link -> ../out", "data/inner -> t", "data/dangling -> ../out/new",
		"data/work/_flott -> ../../out", "data/lock/_flott/lock -> $/out/lock", "data/part/k=1 -> ../../out")
	fsys := s.confine("fs.allowed-paths=$/data;$/new/deep", "cluster.data-dir=$/data/state")
	store, err := fsys.For(s.root)
	s.must(err)
	write := func(directory string) error {
		w := Write{fsys, s.expand(directory), strings.Repeat("a", jobid.Length)}
		file, err := store.Create(t.Context(), w.StagingPath("f"))
		if err != nil {
			return err
		}
		return errors.Join(file.Commit(), w.Commit(t.Context(), Change{Files: []Staged{{"f", "k=1"}}}), w.Discard(t.Context()))
	}
	for directory, want := range map[string]string{
		"$/data/fresh": "", "$/data/inner": "", "$/new/deep": "", "$/data/state": "own", "$/out": "outside", "$/new": "outside", "$/data/link": "outside",
		"$/data/link/sub": "outside", "$/data/dangling": "outside", "$/data/work": "outside", "$/data/lock": "outside", "$/data/part": "outside",
	} {
		if got := kindOf(write(directory)); got != want {
			t.Errorf("%s: got %q, want %q", directory, got, want)
		}
	}
	outside := s.expand("$/data/link/a")
	_, listErr := store.Entries(t.Context(), s.expand("$/data/link"))
	for i, err := range []error{store.Remove(t.Context(), outside), store.RemoveAll(t.Context(), outside), store.Rename(t.Context(), outside, s.expand("$/data/b")), listErr} {
		if kindOf(err) != "outside" {
			t.Errorf("call %d: %v", i, err)
		}
	}
	s.must(store.RemoveAll(t.Context(), s.expand("$/data/part")))
	if entries, _ := os.ReadDir(s.expand("$/out")); len(entries) != 1 {
		t.Errorf("the directory outside has %v", entries)
	}
	if own, err := fsys.Unconfined().For(outside); err != nil || own.Sync(t.Context(), outside) != nil {
		t.Error("the cluster's own store is confined")
	}
}

func TestOnePartitionOfATableIsAllowed(t *testing.T) {
	done, pending := strings.Repeat("a", jobid.Length), strings.Repeat("b", jobid.Length)
	s := newSite(t, "t/k=1/part-"+done+"-f", "t/k=1/part-"+pending+"-f")
	s.must((&record{Pending: map[string]int64{pending: 1}}).save(t.Context(), local{}, s.expand("$/t")))
	s.expect(s.confine("fs.allowed-paths=$/t/k=1"), map[string]string{"$/t/k=1": "t/k=1/part-" + done + "-f", "$/t/_flott/commits": "outside"})
}

func TestRecordCannotNameFilesOutsideItsTable(t *testing.T) {
	s := newSite(t, "t/a", "out/a")
	fsys, forged := s.confine(), &record{Obsolete: map[string]int64{"../out/a": 5, s.expand("$/out/a"): 5}, Pending: map[string]int64{"../../out": givenUp}}
	s.must(forged.save(t.Context(), local{}, s.expand("$/t")))
	s.must(Write{fsys, s.expand("$/t"), strings.Repeat("a", jobid.Length)}.Commit(t.Context(), Change{}))
	s.expect(fsys, map[string]string{"$/t": "t/a", "$/out": "out/a"})
}

func TestLinkThatKeepsChangingOpensNothingOutside(t *testing.T) {
	s := newSite(t, "data/directory/a", "out/a", "data/link -> ../out")
	fsys := s.confine("fs.allowed-paths=$/data")
	secret, err := listFiles(t.Context(), Local(), s.expand("$/out/a"))
	s.must(err)
	secret[0].Path = s.expand("$/data/t/a")
	var swapping sync.WaitGroup
	defer swapping.Wait()
	swapping.Go(func() {
		for i := range 2000 {
			name := s.expand([]string{"$/data/directory", "$/data/link"}[i%2])
			if err := errors.Join(os.Rename(name, s.expand("$/data/t")), os.Rename(s.expand("$/data/t"), name)); err != nil {
				t.Error(err)
			}
		}
	})
	for range 4000 {
		if _, err := fsys.Open(s.Context(), secret[0]); err == nil {
			t.Fatal("opened the file outside")
		}
	}
}

func TestRemotePrefixes(t *testing.T) {
	fsys := newSite(t).confine("fs.allowed-paths=s3://b/data/;s3a://all", "execution.checkpointing.dir=s3://all/ck")
	for location, want := range map[string]string{
		"s3://b/data": "", "s3a://b/data/*.csv": "", "s3://all": "", "s3://all/ck2": "", "s3://all/ck": "own", "s3://all//./ck/x": "own",
		"s3://b": "outside", "s3://b/data2": "outside", "s3://b/data*": "outside", "s3://b/data/../x": "outside", "s3://all2/x": "outside", "/data": "outside",
	} {
		if got := kindOf(fsys.Permit(location)); got != want {
			t.Errorf("%s: got %q, want %q", location, got, want)
		}
	}
	fsys = newSite(t).confine("fs.allowed-paths=s3://", "execution.checkpointing.dir=s3://all/ck")
	if got := kindOf(fsys.Permit("s3://any/key")) + kindOf(fsys.Permit("s3://all/x/../ck")) + " " + kindOf(fsys.Permit("/data")); got != "own outside" {
		t.Errorf("with every bucket allowed: %q", got)
	}
	for _, bucket := range []string{"host:9000", "id@b", "b#", "b?x=", "b%2f", `b\c`, "b.", ".b", "[::1]", "b c", ""} {
		if Check("s3://"+bucket+"/key") == nil {
			t.Errorf("%q passes for a bucket", bucket)
		}
	}
}
