package s3

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

func TestS3WithoutConditionalWritesTakesNoRecord(t *testing.T) {
	for _, header := range []string{"If-None-Match", "If-Match"} {
		for want, fault := range map[string]s3test.Fault{
			"ignores " + header: s3test.Drop(header),
			"does not implement " + header: func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.Header.Get(header) != "" {
					s3test.Refuse(w, http.StatusNotImplemented, "NotImplemented")
				} else {
					server.ServeHTTP(w, r)
				}
			},
		} {
			b := s3test.New(t)
			s := storeOf(t, b.Settings)
			b.Inject(fault)
			for range 2 {
				if err := s.SwapRecord(t.Context(), b.URL+"/t/record", "", nil); !strings.Contains(fmt.Sprint(err), want) || b.Keys() != nil {
					t.Errorf("got %v and the objects %s, want %s", err, b.Keys(), want)
				}
				b.Inject(func(http.ResponseWriter, *http.Request, http.Handler) { t.Error("the verdict was forgotten") })
			}
		}
	}
}

func TestS3ProbeRunsOnceForEachBucket(t *testing.T) {
	b, versioned, ctx := s3test.New(t), s3test.New(t), t.Context()
	if err := b.Client.EnableVersioning(ctx, versioned.Name); err != nil {
		t.Fatal(err)
	}
	s := storeOf(t, b.Settings)
	var puts atomic.Int64
	b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, ".probe-") {
			puts.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := s.SwapRecord(ctx, fmt.Sprint([]string{b.URL, versioned.URL}[i%2], "/r", i), "", []byte("1")); err != nil {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); puts.Load() != 2*4 || fmt.Sprint(b.Keys()) != "[r0 r2 r4 r6]" {
		t.Errorf("%d writes of probes left %s", puts.Load(), b.Keys())
	}
	for info := range b.Client.ListObjectsIter(ctx, versioned.Name, minio.ListObjectsOptions{WithVersions: true, Recursive: true}) {
		if !strings.HasPrefix(info.Key, "r") {
			t.Errorf("left a version of %s: %v", info.Key, info.Err)
		}
	}
}

func TestS3ProbeThatFailsIsNoVerdict(t *testing.T) {
	b := s3test.New(t)
	s := storeOf(t, b.Settings, map[string]string{"s3.max-retries": "0"})
	for _, status := range []int{http.StatusInternalServerError, http.StatusForbidden, http.StatusConflict} {
		b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Header.Get("If-Match") != "" {
				s3test.Refuse(w, status, "Trouble")
			} else {
				server.ServeHTTP(w, r)
			}
		})
		if err := s.SwapRecord(t.Context(), b.URL+"/record", "", nil); !strings.Contains(fmt.Sprint(err), "cannot try out") || b.Keys() != nil {
			t.Errorf("%d: got %v and the objects %s", status, err, b.Keys())
		}
	}
	b.Inject(s3test.RefuseDeletes("", http.StatusForbidden))
	for range 2 {
		if err := s.SwapRecord(t.Context(), b.URL+"/record", "", nil); !strings.Contains(fmt.Sprint(err), "refused to delete .probe-") || len(b.Keys()) != 1 {
			t.Errorf("got %v and the objects %s", err, b.Keys())
		}
	}
	b.Inject(nil)
	if err := s.SwapRecord(t.Context(), b.URL+"/record", "", []byte("1")); err != nil || fmt.Sprint(b.Keys()) != "[record]" {
		t.Errorf("got %v and the objects %s", err, b.Keys())
	}
}
