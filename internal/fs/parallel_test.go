package fs

import (
	"bytes"
	"context"
	"fmt"
	"testing"
)

func TestSpreadReturnsTheEarliestError(t *testing.T) {
	for range 100 {
		done := make([]bool, 200)
		err := spread(t.Context(), len(done), 8, func(_ context.Context, i int) error {
			if done[i] = true; i >= 100 {
				return fmt.Errorf("%d", i)
			}
			return nil
		})
		if fmt.Sprint(err) != "100" || !done[0] || !done[99] {
			t.Fatalf("got %v", err)
		}
	}
}

func TestSpreadPanicsInTheCaller(t *testing.T) {
	defer func() {
		if cause, ok := recover().(*WorkerPanic); !ok || cause.String() != "fault" || !bytes.Contains(cause.Stack, []byte(t.Name())) {
			t.Errorf("got %v", cause)
		}
	}()
	_ = spread(t.Context(), 4, 2, func(context.Context, int) error { panic("fault") })
}
