package store_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/store"
)

const goldenJob = "0123456789abcdef0123456789abcdef"

var (
	goldenPlan = &pb.ExecutionPlan{
		JobId: goldenJob, Graph: []byte("graph"), Config: settings{"parallelism.default": "2"}, SubmittedUnixNanos: 1700000000000000001,
		Bundles: []*pb.BoundBundle{{Name: "geo", Hash: []byte{1, 2, 3}, Origin: pb.BoundBundle_SHARED}},
		Scans: []*pb.ScanSplits{{Vertex: 3, Splits: []*pb.Split{{
			Path: "/data/a.csv", FileSize: 100, ModifiedNanos: 4, Begin: 5, End: 60, ChangedNanos: 7, Etag: "tag", Followers: []*pb.Split{{Path: "/data/b.csv"}},
		}}}},
		Recovery: pb.ExecutionPlan_STAGES, Directory: "s3://bucket/job", Creates: []byte("{}"),
		Overwritten: &pb.FileSizes{Files: []*pb.FileSizes_File{{Path: []byte("/data/a.csv"), Size: 100}}},
	}
	goldenResult = &pb.JobResult{
		JobId: goldenJob, Name: "nightly", Outcome: pb.JobResult_FAILED, Cause: pb.JobResult_TIMEOUT, Message: "too slow",
		SubmittedUnixNanos: 1700000000000000001, EndedUnixNanos: 1700000000000000002, Write: &pb.WriteResult{Column: "rows", Rows: 42},
	}
	goldenCheckpoint = &pb.Checkpoint{
		Id: 12, Vertex: 3, CompletedUnixNanos: 1700000000000000003,
		Steps: []*pb.OperatorStats{{Rows: 1, Bytes: 2, BusyNanos: 3, SpilledBytes: 4, Sorters: []string{"radix"}}},
		Files: []*pb.WrittenFile{{Name: "0.parquet", Partition: []byte("day=1"), Rows: 5}},
	}
)

// The files in testdata/v1 are never rewritten: every release must open them.
func TestVersion1(t *testing.T) {
	b := newBackend(t, "file", nil, nil)
	check(t, os.CopyFS(b.local, os.DirFS("testdata/v1")))
	jobs := b.open(settings{"job-result-store.ttl": "36500d"})
	same(t, must(jobs.Plans.Get(b.ctx, goldenJob))(t), goldenPlan)
	same(t, must(jobs.Results.Get(b.ctx, goldenJob))(t), goldenResult)
	manifests, counter := b.checkpoints(jobs, goldenJob)
	all := must(manifests.All(b.ctx))(t)
	equal(t, []uint64{uint64(len(all)), must(counter.Last(b.ctx))(t)}, 1, 258)
	same(t, all[0], goldenCheckpoint)
}

func TestEveryFlipAndCutIsNoticed(t *testing.T) {
	record := store.KindPlan.Seal([]byte("payload"))
	for bit := range 8 * len(record) {
		flipped := slices.Clone(record)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, spoilt := range [][]byte{flipped, record[:bit/8]} {
			if _, err := store.KindPlan.Unseal(spoilt, "here"); !errors.Is(err, store.ErrUnreadable) {
				t.Fatalf("%q: got %v", spoilt, err)
			}
		}
	}
}
