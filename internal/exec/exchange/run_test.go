package exchange

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func edgeOf(d pb.Edge_Distribution) *pb.Edge {
	return &pb.Edge{Distribution: d, HashColumns: []uint32{0}}
}

func TestDistributions(t *testing.T) {
	const each = 5000
	for _, c := range []struct {
		distribution         pb.Edge_Distribution
		producers, consumers int
	}{
		{pb.Edge_FORWARD, 3, 3}, {pb.Edge_FORWARD, 5, 2}, {pb.Edge_FORWARD, 2, 5}, {pb.Edge_HASH, 4, 5}, {pb.Edge_HASH, 1, 2},
		{pb.Edge_BROADCAST, 3, 5}, {pb.Edge_BROADCAST, 3, 1}, {pb.Edge_GATHER, 4, 1}, {pb.Edge_REBALANCE, 2, 4},
	} {
		for nodes := 1; nodes <= 3; nodes++ {
			t.Run(fmt.Sprintf("%s %d to %d on %d", c.distribution, c.producers, c.consumers, nodes), func(t *testing.T) {
				r := newRig(t, nodes, c.producers, c.consumers, edgeOf(c.distribution)).deployAll()
				got := make([][]int64, c.consumers)
				for p := range c.producers {
					r.produce(p, int64(p)*each, int64(p+1)*each)
				}
				for i := range got {
					r.consume(i, &got[i])
				}
				r.finish()

				copies := 1
				if c.distribution == pb.Edge_BROADCAST {
					copies = min(nodes, c.consumers)
				}
				received := make([][]int64, copies)
				for i, list := range got {
					received[i%copies] = append(received[i%copies], list...)
					checkShare(t, c.distribution, list, i, c.consumers, each)
				}
				for _, list := range received {
					if slices.Sort(list); !slices.Equal(list, keys(int64(c.producers)*each)) {
						t.Errorf("%d rows arrived, not each of %d once", len(list), c.producers*each)
					}
				}
			})
		}
	}
}

func checkShare(t *testing.T, d pb.Edge_Distribution, got []int64, consumer, consumers int, each int64) {
	if d == pb.Edge_REBALANCE && len(got) == 0 {
		t.Errorf("consumer %d got nothing", consumer)
	}
	for _, key := range got {
		want := consumer
		switch d {
		case pb.Edge_FORWARD:
			want = int(key/each) % consumers
		case pb.Edge_HASH:
			hash := make([]uint64, 1)
			vector.Hash([]*vector.Vector{vector.FromValues(columns[0], types.Value{Int: key})}, hash)
			want = vector.Partition(hash[0], consumers)
		default:
		}
		if want != consumer {
			t.Fatalf("key %d went to consumer %d, not %d", key, consumer, want)
		}
	}
}

func TestMergeReadsEachProducerInOrder(t *testing.T) {
	r := newRig(t, 2, 3, 1, edgeOf(pb.Edge_MERGE)).deployAll()
	var got []int64
	for p := range 3 {
		r.produce(p, int64(2-p)*9000, int64(3-p)*9000)
	}
	r.start(1, 0, func(p *Port) error {
		return errors.Join(r.drain(from(p.Inlet(0), 2), &got), r.drain(from(p.Inlet(0), 1), &got), r.drain(from(p.Inlet(0), 0), &got))
	})
	r.finish()
	if !slices.Equal(got, keys(27000)) {
		t.Errorf("%d rows arrived, or not in order", len(got))
	}
}

func TestProducersWaitForCreditAndStopAtAClose(t *testing.T) {
	r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER)).deployAll()
	for p := range 2 {
		r.produce(p, 0, math.MaxInt64)
		eventually(func() bool { return !r.runs[p].edges[0].senders[p].hasCredit(0) })
	}
	if err := r.runs[1].Confirm(r.ctx); err != nil {
		t.Fatal(err)
	}
	if used := r.budget.Used(); used < edgeCredit || used > 2*edgeCredit {
		t.Errorf("%d bytes are charged for %d of credit", used, edgeCredit)
	}
	r.start(1, 0, func(p *Port) error {
		_, err := p.Inlet(0).Next(r.ctx)
		return err
	})
	r.finish()
	if len(r.unwanted) != 2 {
		t.Errorf("%d of 2 nodes were told that their producers are unwanted", len(r.unwanted))
	}
}

func TestTrickleArrivesAndTheCloseReachesAnIdleProducer(t *testing.T) {
	r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER)).deployAll()
	r.start(0, 1, func(p *Port) error {
		_, err := p.Sink.Push(r.ctx, sparse(7, 8))
		<-r.unwanted
		<-r.unwanted
		return err
	})
	r.start(1, 0, func(p *Port) error {
		b, err := p.Inlet(0).Next(r.ctx)
		if err == nil && !slices.Equal(b.Cols[0].Ints, []int64{7}) {
			t.Errorf("got %v", b.Cols[0].Ints)
		}
		return err
	})
	r.finish()
}

func TestBroadcastPeerMayLeaveEarly(t *testing.T) {
	r := newRig(t, 1, 1, 2, edgeOf(pb.Edge_BROADCAST)).deployAll()
	<-r.start(1, 0, func(*Port) error { return nil })
	var got []int64
	r.produce(0, 0, 9000)
	r.consume(1, &got)
	r.finish()
	if !slices.Equal(got, keys(9000)) {
		t.Errorf("%d rows arrived", len(got))
	}
}

func TestRowsBeforeTheDeploy(t *testing.T) {
	r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER))
	r.deploy(1)
	<-r.produce(1, 0, 500)
	if err := r.runs[1].Confirm(r.ctx); err != nil {
		t.Fatal(err)
	}
	r.deploy(0)
	var got []int64
	r.produce(0, 0, 0)
	r.consume(0, &got)
	r.finish()
	if !slices.Equal(got, keys(500)) {
		t.Errorf("%d rows arrived", len(got))
	}
}

func TestRowsThatNobodyWillReadAreDropped(t *testing.T) {
	for name, c := range map[string]struct{ before, after func(*Node) }{
		"run has ended": {before: func(n *Node) { n.Open(1).Close() }},
		"other epoch":   {before: func(n *Node) { n.Reset(2, 0) }},
		"run skipped":   {after: func(n *Node) { n.Open(2).Close() }},
		"session lost":  {after: func(n *Node) { n.Reset(0, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER))
			if c.before != nil {
				c.before(r.nodes[0])
			}
			r.deploy(1)
			<-r.produce(1, 0, 500)
			if err := r.runs[1].Confirm(r.ctx); err != nil {
				t.Fatal(err)
			}
			if c.after != nil {
				c.after(r.nodes[0])
			}
			if n := r.nodes[0]; len(n.early)+len(n.runs) > 0 {
				t.Errorf("the node keeps %v and %v", n.early, n.runs)
			}
		})
	}
}

func TestHugeRow(t *testing.T) {
	r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER)).deployAll()
	text := strings.Repeat("0123456789", 900_000)
	r.start(0, 1, func(p *Port) error {
		b := sparse(0, 1)
		b.Cols[1].SetBytes(1, []byte(text))
		_, err := p.Sink.Push(r.ctx, b)
		return errors.Join(err, p.Sink.Finish(r.ctx))
	})
	r.start(1, 0, func(p *Port) error {
		b, err := p.Inlet(0).Next(r.ctx)
		if err == nil && string(b.Cols[1].Bytes(0)) != text {
			t.Error("the row changed on its way")
		}
		return err
	})
	r.finish()
}

func TestSpoolServesEachEdgeAtItsOwnPace(t *testing.T) {
	r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER), edgeOf(pb.Edge_GATHER), edgeOf(pb.Edge_GATHER), edgeOf(pb.Edge_GATHER))
	r.budget = memory.NewBudget(1 << 20)
	r.deployAll()
	r.produce(0, 0, 40000)
	r.produce(1, 40000, 80000)
	got := make([][]int64, 3)
	r.start(1, 0, func(p *Port) error {
		for edge := 3; edge > 0; edge-- {
			if err := errors.Join(r.drain(from(p.Inlet(edge), 0), &got[edge-1]), r.drain(from(p.Inlet(edge), 1), &got[edge-1])); err != nil {
				return err
			}
		}
		return nil
	})
	r.finish()
	for _, list := range got {
		if !slices.Equal(list, keys(80000)) {
			t.Errorf("%d rows arrived, or not in order", len(list))
		}
	}
	if r.spill.Written() == 0 {
		t.Error("nothing was spilled")
	}
}

func TestBrokenLinkFailsTheRun(t *testing.T) {
	for _, midway := range []bool{false, true} {
		t.Run(fmt.Sprint("midway ", midway), func(t *testing.T) {
			r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER))
			if !midway {
				r.servers[0].Stop()
			}
			r.deployAll()
			r.produce(0, 0, 0)
			r.produce(1, 0, math.MaxInt64)
			r.start(1, 0, func(p *Port) error {
				if _, err := p.Inlet(0).Next(r.ctx); err != nil {
					return err
				}
				r.servers[0].Stop()
				if r.drain(p.Inlet(0).Next, new([]int64)) == nil {
					t.Error("the rows seemed complete")
				}
				return nil
			})
			r.tasks.Wait()
			if link, ok := errors.AsType[*LinkError](context.Cause(r.ctx)); !ok || link.Address != r.peers[0] {
				t.Errorf("the run ended with %v", context.Cause(r.ctx))
			}
		})
	}
}
