package s3

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/base/keylock"
)

var errUnconditional = errors.New("nothing can be committed there, since two writers could undo each other's commits")

// probes remembers which buckets honour conditional writes.
type probes struct {
	running keylock.Locks
	// verdicts has nil or an errUnconditional for each bucket whose probe came to an end.
	verdicts sync.Map
	// names has each bucket's name for the probe, so that objects which cannot be removed do not pile up.
	names sync.Map
}

// requireConditions fails unless the bucket honours conditional writes. It tries that out once, beside o,
// where the credentials are known to be meant to write.
func (s *Store) requireConditions(ctx context.Context, o object) error {
	if err := s.probes.running.Take(ctx, o.bucket); err != nil {
		return err
	}
	defer s.probes.running.End(o.bucket)
	if verdict, known := s.probes.verdicts.Load(o.bucket); known {
		err, _ := verdict.(error)
		return err
	}
	name, _ := s.probes.names.LoadOrStore(o.bucket, ".probe-"+rand.Text())
	o.key = o.key[:strings.LastIndexByte(o.key, '/')+1] + name.(string)
	versions, err := s.probe(ctx, o)
	removal := s.undo(ctx, func(ctx context.Context) error { return s.removeProbe(ctx, o, versions) })
	if err == nil && removal == nil || errors.Is(err, errUnconditional) {
		s.probes.verdicts.Store(o.bucket, err)
		return err
	}
	if err != nil {
		// The service's status must not pass for that of the caller's own write.
		err = fmt.Errorf("cannot try out conditional writes: %w", err)
	}
	return cmp.Or(err, removal)
}

// probe writes an object under conditions that hold and that do not. It returns the versions that it made.
func (s *Store) probe(ctx context.Context, o object) (versions []string, err error) {
	put := func(header, tag string) error {
		info, err := s.put(ctx, o, []byte("probe\n"), onlyIf(tag))
		if info.VersionID != "" {
			versions = append(versions, info.VersionID)
		}
		if statusOf(err) == http.StatusNotImplemented {
			return fmt.Errorf("the service does not implement %s, so %w", header, errUnconditional)
		}
		return err
	}
	// The object may be there from a request whose answer was lost.
	if err := put("If-None-Match", ""); err != nil && statusOf(err) != http.StatusPreconditionFailed {
		return versions, err
	}
	for _, unmet := range []struct{ header, tag string }{{"If-None-Match", ""}, {"If-Match", strings.Repeat("0", 32)}} {
		if err := put(unmet.header, unmet.tag); err == nil {
			return versions, fmt.Errorf("the service, or a proxy before it, ignores %s, so %w", unmet.header, errUnconditional)
		} else if statusOf(err) != http.StatusPreconditionFailed {
			return versions, err
		}
	}
	// Where no tag ever matches, a commit would try again for ever.
	info, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
	if err == nil {
		err = put("If-Match", info.ETag)
	}
	return versions, err
}

func (s *Store) removeProbe(ctx context.Context, o object, versions []string) error {
	for _, version := range versions {
		// Object Lock or a policy may keep a version, which the removal below then hides.
		_ = s.client.RemoveObject(ctx, o.bucket, o.key, minio.RemoveObjectOptions{VersionID: version})
	}
	if len(versions) > 0 {
		if _, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{}); isMissing(err) {
			return nil
		}
	}
	return s.remove(ctx, o)
}
