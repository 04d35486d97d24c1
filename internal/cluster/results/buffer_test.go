package results

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/data/wire"
)

var columns = []types.Type{{Kind: types.BigInt}}

func row(n int64) []byte {
	b := &vector.Batch{Cols: []*vector.Vector{vector.FromValues(columns[0], types.Value{Int: n})}, Len: 1}
	return b.Encode(memory.Alloc[byte](b.Size())[:0])
}

func TestCreditReturnsAsTheReaderReads(t *testing.T) {
	cost := wire.Cost(len(row(0)))
	returned := map[int]int64{}
	b := NewBuffer(columns, 8*cost, func(task int, bytes int64) { returned[task] += bytes })
	defer b.CloseStream()
	for n := range int64(5) {
		b.Add(3, row(n))
	}
	b.Complete(row(5))
	if len(returned) > 0 {
		t.Fatal("credit came back before any read")
	}
	for n := range int64(6) {
		if got, err := b.Next(t.Context()); err != nil || got.Cols[0].Ints[0] != n {
			t.Fatalf("row %d: %v, %v", n, got, err)
		}
	}
	if got, err := b.Next(t.Context()); got != nil || err != nil || returned[3] != 4*cost || b.Bytes() != 0 {
		t.Errorf("at the end: %v, %v, credit %v, %d bytes held", got, err, returned, b.Bytes())
	}
	if _, err := b.Page(t.Context(), 0, 0); !errors.Is(err, ErrBadRead) {
		t.Errorf("a page of a streamed result: %v", err)
	}
}

func TestAbortOvertakesBufferedRows(t *testing.T) {
	b, cause := NewBuffer(columns, 1<<20, nil), errors.New("failed")
	b.Add(0, row(1))
	b.Abort(cause)
	b.Abort(errors.New("later"))
	b.Complete(row(2))
	if _, err := b.Next(t.Context()); !errors.Is(err, cause) || b.Bytes() != 0 {
		t.Errorf("got %v, with %d bytes held", err, b.Bytes())
	}
}

func TestWaitingReaderIsNotIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBuffer(columns, 1<<20, nil)
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error)
		go func() { _, err := b.Next(ctx); result <- err }()
		time.Sleep(time.Hour)
		if idle := b.Idle(time.Now()); idle != 0 || b.Ready() {
			t.Errorf("idle for %s while waiting", idle)
		}
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Minute)
		if idle := b.Idle(time.Now()); idle != time.Minute {
			t.Errorf("idle for %s", idle)
		}
	})
}

func TestPages(t *testing.T) {
	credits := 0
	b := NewBuffer(columns, 4, func(int, int64) { credits++ })
	expect := func(token int, last bool, want ...int64) {
		t.Helper()
		page, err := b.Page(t.Context(), token, time.Millisecond)
		var got []int64
		for _, batch := range page.Batches {
			got = append(got, batch.Cols[0].Ints...)
		}
		if err != nil || page.Last != last || !slices.Equal(got, want) {
			t.Fatalf("page %d: rows %v, last %t, error %v", token, got, page.Last, err)
		}
	}
	refuse := func(token int) {
		t.Helper()
		if _, err := b.Page(t.Context(), token, 0); !errors.Is(err, ErrBadRead) {
			t.Fatalf("page %d: %v", token, err)
		}
	}
	refuse(-1)
	expect(0, false)
	b.Add(0, row(1))
	b.Add(0, row(2))
	expect(0, false, 1, 2)
	b.Add(0, row(3))
	expect(0, false, 1, 2)
	refuse(2)
	b.Complete(row(4))
	expect(1, true, 3, 4)
	expect(1, true, 3, 4)
	if _, err := b.Page(t.Context(), 0, 0); !errors.Is(err, ErrExpired) {
		t.Fatalf("a page that was never acknowledged: %v", err)
	}
	b.Acknowledge(1)
	refuse(0)
	refuse(2)
	if credits != 3 {
		t.Errorf("credit came back %d times for 3 batches", credits)
	}
}
