package sorter

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/spill"
)

func TestExternalSortMatchesTheReference(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		in, account := drawSample(t, 3000), accountOf(rapid.Int64Range(16<<10, 256<<10).Draw(t, "budget"))
		o := in.options(account)
		o.Spill.Dirs = []string{dir}
		o.Limit = rapid.SampledFrom([]int{0, 0, 5, 900}).Draw(t, "limit")
		o.BatchSize = rapid.IntRange(20, 300).Draw(t, "batch size")
		s := filled(t, o, in.batches(in.rows, o.BatchSize, false))
		expect(t, s.Next, limited(in.sorted(in.rows), o.Limit))
		if s.Close(); account.Used() != 0 || o.Spill.Open() != 0 || s.SpilledBytes() != o.Spill.Written() {
			t.Fatalf("left %d bytes and %d files; counted %d of %d spilled bytes", account.Used(), o.Spill.Open(), s.SpilledBytes(), o.Spill.Written())
		}
	})
}

func TestASmallShareTakesSeveralPasses(t *testing.T) {
	const budget = 128 << 10
	in, account := shuffledInts(60_000), accountOf(budget)
	o := in.options(account)
	s := filled(t, o, in.batches(in.rows, 200, false))
	defer s.Close()
	once := s.SpilledBytes()
	expect(t, s.Next, in.sorted(in.rows))
	if once == 0 || s.SpilledBytes() < 2*once || account.Peak() > budget*5/4 {
		t.Errorf("spilled %d bytes as runs and %d in all, with a peak of %d", once, s.SpilledBytes(), account.Peak())
	}
}

func TestASortThatIsBeingReadMakesRoom(t *testing.T) {
	in, account := shuffledInts(40_000), accountOf(4<<20)
	s := filled(t, in.options(account), in.batches(in.rows, 2048, false))
	defer s.Close()
	first, err := s.Next(context.Background())
	if err != nil || s.SpilledBytes() > 0 {
		t.Fatalf("spilled %d bytes with room to spare: %v", s.SpilledBytes(), err)
	}
	if err := account.Reserve("another").Pin(3 << 20); err != nil {
		t.Fatal(err)
	}
	expect(t, s.Next, in.sorted(in.rows)[first.Len:])
	if s.SpilledBytes() == 0 {
		t.Error("the sort kept its memory")
	}
}

// faultyDisk fills up after so many writes, or flips a bit after so many reads.
type faultyDisk struct {
	spill.Device
	writes, reads *int
}

func (d faultyDisk) WriteAt(p []byte, offset int64) (int, error) {
	if *d.writes--; *d.writes == 0 {
		return 0, syscall.ENOSPC
	}
	return d.Device.WriteAt(p, offset)
}

func (d faultyDisk) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.Device.ReadAt(p, offset)
	if *d.reads--; *d.reads == 0 {
		p[len(p)/2] ^= 1
	}
	return n, err
}

func TestDiskFaultsFailTheSortAndLeaveNothing(t *testing.T) {
	in := shuffledInts(10_000)
	batches := in.batches(in.rows, 200, false)
	run := func(writes, reads *int) (err error) {
		account := accountOf(64 << 10)
		o := in.options(account)
		o.Spill.Wrap = func(d spill.Device) spill.Device { return faultyDisk{d, writes, reads} }
		s := filled(t, o, nil)
		for i := 0; err == nil && i < len(batches); i++ {
			err = s.Add(context.Background(), batches[i])
		}
		for b := batches[0]; err == nil && b != nil; {
			b, err = s.Next(context.Background())
		}
		if s.Close(); account.Used() != 0 || o.Spill.Open() != 0 {
			t.Fatalf("left %d bytes and %d files after %v", account.Used(), o.Spill.Open(), err)
		}
		return err
	}
	var writes, reads int
	if err := run(&writes, &reads); err != nil || writes == 0 {
		t.Fatalf("%d writes to a sound disk: %v", -writes, err)
	}
	for at := 1; at <= -writes; at += 7 {
		if err := run(new(at), new(0)); err == nil || !strings.Contains(err.Error(), "no space left") {
			t.Fatalf("a full disk at write %d: %v", at, err)
		}
	}
	for at := 1; at <= -reads; at += 13 {
		if err := run(new(0), new(at)); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Fatalf("a flipped bit at read %d: %v", at, err)
		}
	}
}
