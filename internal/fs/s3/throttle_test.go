package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

// skipPauses makes a store's pauses take no time, and returns their sum.
func skipPauses(s *Store) *atomic.Int64 {
	var slept atomic.Int64
	s.transport.sleep = func(ctx context.Context, d time.Duration) error {
		slept.Add(int64(d))
		return ctx.Err()
	}
	return &slept
}

func TestS3EveryRequestRidesOutSlowDown(t *testing.T) {
	b, ctx, data := s3test.New(t), t.Context(), noise(firstPartBytes+5)
	s := storeOf(t, b.Settings, map[string]string{"s3.max-retries": "0"})
	slept := skipPauses(s)
	var passed, passedAt, refused atomic.Int64
	b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if now := slept.Load(); time.Duration(now-passedAt.Load()) >= 35*time.Second {
			passed.Add(1)
			passedAt.Store(now)
			server.ServeHTTP(w, r)
			return
		}
		refused.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Header.Get("X-Amz-Copy-Source") != "" || r.Method == http.MethodPost && r.URL.Query().Has("uploadId") {
			s3test.Refuse(w, http.StatusOK, "SlowDown")
		} else {
			s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
		}
	})
	aborted, _ := s.Create(ctx, b.URL+"/aborted")
	_, err := aborted.Write(data)
	aborted.Abort()
	err = errors.Join(err, upload(ctx, s, b.URL+"/d/small", data[:9]), upload(ctx, s, b.URL+"/large", data),
		s.Rename(ctx, b.URL+"/large", b.URL+"/moved"), s.SwapRecord(ctx, b.URL+"/record", "", []byte("1")), s.RemoveAll(ctx, b.URL+"/d"))
	if record, _, loadErr := s.LoadRecord(ctx, b.URL+"/record"); err != nil || string(record) != "1" {
		t.Fatal(err, loadErr)
	}
	checkRange(t, openObject(ctx, t, s, b.URL+"/mov*"), data, firstPartBytes-5, 10)
	for upload := range b.Client.ListIncompleteUploads(ctx, b.Name, "", true) {
		t.Errorf("left %+v", upload)
	}
	if got := fmt.Sprint(b.Keys()); got != "[moved record]" || refused.Load() > 22*passed.Load() {
		t.Errorf("got %s, and %d requests were refused for %d that passed", got, refused.Load(), passed.Load())
	}
}

func TestS3EndlessSlowDownFailsOrIsCancelled(t *testing.T) {
	b := s3test.New(t)
	b.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
	})
	s := storeOf(t, b.Settings, map[string]string{"s3.max-retries": "1"})
	slept := skipPauses(s)
	if err := upload(t.Context(), s, b.URL+"/f", nil); !strings.Contains(fmt.Sprint(err), "503: SlowDown") || time.Duration(slept.Load()) != 45*time.Second {
		t.Errorf("got %v after %s", err, time.Duration(slept.Load()))
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.transport.sleep = func(ctx context.Context, _ time.Duration) error {
		cancel()
		return fs.Pause(ctx, time.Hour)
	}
	if _, err := s.List(ctx, b.URL+"/f", fs.Pruner{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPausesAreJittered(t *testing.T) {
	seen := map[time.Duration]bool{}
	for range 20 {
		pause := jitter(time.Second)
		if seen[pause] = true; pause < time.Second/2 || pause > time.Second {
			t.Errorf("got %s", pause)
		}
	}
	if len(seen) < 10 {
		t.Errorf("got %v", seen)
	}
}
