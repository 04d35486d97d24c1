package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

func TestMemory(t *testing.T)               { conform(t, "", nil, nil) }
func TestFiles(t *testing.T)                { conform(t, "file", nil, nil) }
func TestFilesOnS3(t *testing.T)            { conform(t, "file", nil, s3test.New(t)) }
func TestEtcd(t *testing.T)                 { conform(t, "etcd", etcdtest.Start(t), nil) }
func TestFilesUnderAnElection(t *testing.T) { conform(t, "file", etcdtest.Start(t), nil) }

func TestEtcdOnS3(t *testing.T) {
	bucket := s3test.New(t)
	conform(t, "etcd", etcdtest.Start(t), bucket)
}

// conform runs what every implementation must do.
func conform(t *testing.T, storeType string, server *etcdtest.Server, bucket *s3test.Bucket) {
	cases := map[string]func(*testing.T, *backend){
		"plans": plans, "results": results, "capacity": capacity, "ttl": ttl, "checkpoints": checkpoints, "counter": counter,
	}
	if storeType != "" {
		cases["unreadable"], cases["unreadable and evicted"] = unreadable, unreadableAndEvicted
	}
	if server != nil {
		cases["fencing"] = fencing
	}
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(t, newBackend(t, storeType, server, bucket)) })
	}
}

func same(t *testing.T, got, want proto.Message) {
	t.Helper()
	if !proto.Equal(got, want) {
		t.Fatalf("got %.300v, want %.300v", got, want)
	}
}

func equal[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// settlesAt waits for the removals that run behind a Put.
func (b *backend) settlesAt(records int) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(b.everything()) != records; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%d records are stored, want %d", len(b.everything()), records)
		}
	}
}

func plans(t *testing.T, b *backend) {
	jobs := b.open()
	if jobs.Plans.Durable() != b.durable || jobs.Results.Durable() != b.durable {
		t.Errorf("Durable is not %v", b.durable)
	}
	large := &pb.ExecutionPlan{JobId: "a", Graph: bytes.Repeat([]byte("graph"), 1<<20)}
	odd := &pb.ExecutionPlan{JobId: "../b.c %2F/é", Config: settings{"k": "v"}}
	for _, plan := range []*pb.ExecutionPlan{{JobId: "a"}, large, odd} {
		check(t, jobs.Plans.Put(b.ctx, plan))
	}
	jobs = b.reopen(jobs)
	equal(t, must(jobs.Plans.JobIDs(b.ctx))(t), odd.JobId, "a")
	for _, plan := range []*pb.ExecutionPlan{large, odd} {
		same(t, must(jobs.Plans.Get(b.ctx, plan.JobId))(t), plan)
		check(t, jobs.Plans.Remove(b.ctx, plan.JobId))
		check(t, jobs.Plans.Remove(b.ctx, plan.JobId))
		same(t, must(jobs.Plans.Get(b.ctx, plan.JobId))(t), (*pb.ExecutionPlan)(nil))
	}
	equal(t, must(jobs.Plans.JobIDs(b.ctx))(t))
	b.settlesAt(0)
}

func results(t *testing.T, b *backend) {
	jobs := b.open()
	replacement := &pb.JobResult{JobId: "a", Outcome: pb.JobResult_FINISHED, Write: &pb.WriteResult{Column: "rows", Rows: 3}}
	large := &pb.JobResult{JobId: "b.1", Outcome: pb.JobResult_FAILED, Message: strings.Repeat("x", 2<<20)}
	for _, result := range []*pb.JobResult{{JobId: "a"}, replacement, large, {JobId: "c", Message: "bad byte \xff"}} {
		check(t, jobs.Results.Put(b.ctx, result))
	}
	for range 2 {
		same(t, must(jobs.Results.Get(b.ctx, "a"))(t), replacement)
		same(t, must(jobs.Results.Get(b.ctx, "b.1"))(t), large)
		same(t, must(jobs.Results.Get(b.ctx, "b"))(t), (*pb.JobResult)(nil))
		if got := must(jobs.Results.Get(b.ctx, "c"))(t).GetMessage(); !strings.HasPrefix(got, "bad byte ") {
			t.Errorf("got the message %q", got)
		}
		jobs = b.reopen(jobs)
	}
}

// finish stores results. Those whose ids start with w are of writes.
func (b *backend) finish(jobs *store.Jobs, ids ...string) {
	for _, id := range ids {
		result := &pb.JobResult{JobId: id}
		if id[0] == 'w' {
			result.Write = &pb.WriteResult{}
		}
		check(b.t, jobs.Results.Put(b.ctx, result))
	}
}

func (b *backend) remembered(jobs *store.Jobs, ids ...string) []string {
	return slices.DeleteFunc(ids, func(id string) bool { return must(jobs.Results.Get(b.ctx, id))(b.t) == nil })
}

func capacity(t *testing.T, b *backend) {
	two := settings{"job-result-store.max-results": "2"}
	jobs := b.open(two)
	b.finish(jobs, "w1", "q9", "q8", "q7", "q8")
	jobs = b.reopen(jobs, two)
	b.finish(jobs, "q6")
	equal(t, b.remembered(jobs, "w1", "q9", "q8", "q7", "q6"), "w1", "q8", "q6")
	b.finish(jobs, "w2", "w3")
	equal(t, b.remembered(jobs, "w1", "w2", "w3", "q8", "q6"), "w2", "w3", "q8", "q6")
	if b.durable {
		b.settlesAt(4)
		equal(t, b.remembered(b.open(settings{"job-result-store.max-results": "1"}), "w2", "w3", "q8", "q6"), "w3", "q6")
		b.settlesAt(2)
	}
}

func ttl(t *testing.T, b *backend) {
	brief := settings{"job-result-store.ttl": "1ms"}
	jobs := b.open(brief)
	b.finish(jobs, "q", "w")
	time.Sleep(2 * time.Millisecond)
	equal(t, b.remembered(jobs, "q", "w"))
	equal(t, b.remembered(b.reopen(jobs, brief), "q", "w"))
	b.settlesAt(0)
}

func checkpoints(t *testing.T, b *backend) {
	jobs := b.open()
	mine, _ := b.checkpoints(jobs, "a")
	other, otherCounter := b.checkpoints(jobs, "ab")
	check(t, other.Add(b.ctx, &pb.Checkpoint{Id: 1}))
	must(otherCounter.Next(b.ctx))(t)
	want := []*pb.Checkpoint{{Id: 2, Vertex: 7}, {Id: 10, Files: []*pb.WrittenFile{{Name: "f", Rows: 1}}}, {Id: 1 << 63}}
	for _, checkpoint := range []*pb.Checkpoint{want[1], {Id: 2}, want[2], want[0]} {
		check(t, mine.Add(b.ctx, checkpoint))
	}
	if b.durable {
		jobs = b.open()
		mine, _ = b.checkpoints(jobs, "a")
		other, otherCounter = b.checkpoints(jobs, "ab")
	}
	all := must(mine.All(b.ctx))(t)
	if !slices.EqualFunc(all, want, func(a, b *pb.Checkpoint) bool { return proto.Equal(a, b) }) {
		t.Fatalf("got %v", all)
	}
	if b.server != nil {
		equal(t, must(jobs.Checkpoints.JobIDs(b.ctx))(t), "a", "ab")
	}
	check(t, mine.Clear(b.ctx))
	equal(t, []int{len(must(mine.All(b.ctx))(t)), len(must(other.All(b.ctx))(t))}, 0, 1)
	check(t, other.Clear(b.ctx))
	equal(t, []uint64{must(otherCounter.Last(b.ctx))(t)}, 1)
	check(t, otherCounter.Clear(b.ctx))
	equal(t, must(jobs.Checkpoints.JobIDs(b.ctx))(t))
	b.settlesAt(0)
}

func counter(t *testing.T, b *backend) {
	jobs := b.open()
	_, c := b.checkpoints(jobs, "a")
	equal(t, []uint64{must(c.Last(b.ctx))(t)}, 0)
	given, failures := make([]uint64, 5), make([]error, 5)
	var asking sync.WaitGroup
	for i := range given {
		asking.Go(func() { given[i], failures[i] = c.Next(b.ctx) })
	}
	asking.Wait()
	check(t, errors.Join(failures...))
	slices.Sort(given)
	equal(t, given, 1, 2, 3, 4, 5)
	if b.durable {
		_, c = b.checkpoints(b.open(), "a")
	}
	equal(t, []uint64{must(c.Next(b.ctx))(t), must(c.Last(b.ctx))(t)}, 6, 6)
	check(t, c.Clear(b.ctx))
	equal(t, []uint64{must(c.Last(b.ctx))(t)}, 0)
}

func failure[T any](_ T, err error) error { return err }

// fill stores one record of each kind.
func (b *backend) fill(jobs *store.Jobs) {
	manifests, c := b.checkpoints(jobs, "a")
	check(b.t, errors.Join(jobs.Plans.Put(b.ctx, &pb.ExecutionPlan{JobId: "a"}), jobs.Results.Put(b.ctx, &pb.JobResult{JobId: "a"}),
		manifests.Add(b.ctx, &pb.Checkpoint{Id: 1}), failure(c.Next(b.ctx))))
}

func (b *backend) unchangedSince(before map[string]raw) {
	b.t.Helper()
	after := b.everything()
	for place, record := range before {
		if !bytes.Equal(after[place].content, record.content) {
			b.t.Fatalf("%s has changed", place)
		}
	}
	if len(after) != len(before) {
		b.t.Fatalf("%d records have become %d", len(before), len(after))
	}
}

func unreadable(t *testing.T, b *backend) {
	b.fill(b.open())
	for complaint, spoil := range map[string]func([]byte) []byte{
		"checksum is wrong":       func(r []byte) []byte { return r[:len(r)-1] },
		"no header":               func([]byte) []byte { return []byte("text") },
		"format version 2, newer": func(r []byte) []byte { return slices.Concat(r[:11], []byte{2}, r[12:]) },
	} {
		places, originals := map[store.Kind]string{}, map[store.Kind]raw{}
		for _, kind := range []store.Kind{store.KindPlan, store.KindResult, store.KindCheckpoint, store.KindCounter} {
			places[kind], originals[kind] = b.only(kind)
			originals[kind].write(spoil(originals[kind].content))
		}
		before := b.everything()
		jobs := b.open()
		equal(t, must(jobs.Plans.JobIDs(b.ctx))(t), "a")
		manifests, c := b.checkpoints(jobs, "a")
		for kind, failures := range map[store.Kind][]error{
			store.KindPlan:       {failure(jobs.Plans.Get(b.ctx, "a")), jobs.Plans.Put(b.ctx, &pb.ExecutionPlan{JobId: "a"}), jobs.Plans.Remove(b.ctx, "a")},
			store.KindResult:     {failure(jobs.Results.Get(b.ctx, "a"))},
			store.KindCheckpoint: {failure(manifests.All(b.ctx)), manifests.Add(b.ctx, &pb.Checkpoint{Id: 1}), manifests.Clear(b.ctx)},
			store.KindCounter:    {failure(c.Last(b.ctx)), failure(c.Next(b.ctx)), c.Clear(b.ctx)},
		} {
			for i, err := range failures {
				if text := fmt.Sprint(err); !errors.Is(err, store.ErrUnreadable) || !strings.Contains(text, places[kind]) || !strings.Contains(text, complaint) {
					t.Errorf("%s, call %d: got %v, want %q of %s", kind, i, err, complaint, places[kind])
				}
			}
		}
		b.unchangedSince(before)
		for _, original := range originals {
			original.write(original.content)
		}
	}
}

func unreadableAndEvicted(t *testing.T, b *backend) {
	jobs := b.open(settings{"job-result-store.max-results": "1"})
	b.finish(jobs, "q1")
	place, record := b.only(store.KindResult)
	record.write([]byte("text"))
	b.finish(jobs, "q2", "q3")
	b.settlesAt(2)
	if got := string(b.everything()[place].content); got != "text" {
		t.Errorf("%s now holds %q", place, got)
	}
}

func fencing(t *testing.T, b *backend) {
	deposed := b.open()
	b.fill(deposed)
	b.open()
	before := b.everything()
	manifests, c := b.checkpoints(deposed, "a")
	for i, err := range []error{
		deposed.Plans.Put(b.ctx, &pb.ExecutionPlan{JobId: "a", Graph: []byte{1}}), deposed.Plans.Put(b.ctx, &pb.ExecutionPlan{JobId: "b"}),
		deposed.Plans.Remove(b.ctx, "a"), deposed.Results.Put(b.ctx, &pb.JobResult{JobId: "a"}),
		manifests.Add(b.ctx, &pb.Checkpoint{Id: 2}), manifests.Clear(b.ctx), failure(c.Next(b.ctx)), c.Clear(b.ctx),
	} {
		if !errors.Is(err, store.ErrFenced) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	b.unchangedSince(before)
}
