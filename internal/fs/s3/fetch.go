package s3

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
)

const firstBackoff, maxBackoff = 50 * time.Millisecond, time.Second

// fetch fills p from one version of an object. The client repeats a request that gets no answer.
// If an answer breaks off, fetch asks for the rest.
func (s *Store) fetch(ctx context.Context, o object, file fs.File, p []byte, offset int64) error {
	ctx, backoff := withPatience(ctx), firstBackoff
	for retries := config.S3Retries.Get(s.cfg); ; retries-- {
		body, err := s.request(ctx, o, file, offset, int64(len(p)))
		if err != nil {
			return err
		}
		n, err := io.ReadFull(body, p)
		_ = body.Close() // nothing was written
		if err == nil {
			return nil
		}
		p, offset = p[n:], offset+int64(n)
		if retries == 0 {
			return s.explain(ctx, file.Path, fmt.Errorf("the answer from S3 broke off at byte %d: %w", offset, err))
		}
		if err := fs.Pause(ctx, jitter(backoff)); err != nil {
			return err
		}
		backoff = min(2*backoff, maxBackoff)
	}
}

func (s *Store) request(ctx context.Context, o object, file fs.File, offset, length int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	span := fmt.Sprintf("%d-%d", offset, offset+length-1)
	options.Set("Range", "bytes="+span)
	if file.ETag != "" {
		options.Set("If-Match", `"`+file.ETag+`"`)
	}
	body, info, header, err := s.client.GetObject(ctx, o.bucket, o.key, options)
	if status := statusOf(err); isMissing(err) || status == http.StatusPreconditionFailed || status == http.StatusRequestedRangeNotSatisfiable {
		return nil, fs.ChangedError(file.Path)
	} else if err != nil {
		return nil, s.explain(ctx, file.Path, err)
	}
	// A service or a proxy may ignore either header.
	switch got := header.Get("Content-Range"); {
	case file.ETag != "" && info.ETag != file.ETag:
		err = fs.ChangedError(file.Path)
	case !strings.HasPrefix(got, "bytes "+span+"/") && (got != "" || offset != 0):
		err = fmt.Errorf("%s: S3 did not answer with the bytes %s that were asked for", file.Path, span)
	default:
		return body, nil
	}
	_ = body.Close() // nothing was written
	return nil, err
}
