package s3

import (
	"context"
	"io"
	"net/http"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/fs"
)

// LoadRecord returns a small object with its entity tag.
func (s *Store) LoadRecord(ctx context.Context, path string) (data []byte, tag string, err error) {
	err = s.call(ctx, path, func(ctx context.Context, o object) error {
		body, info, _, err := s.client.GetObject(ctx, o.bucket, o.key, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer body.Close()
		data, err = io.ReadAll(body)
		tag = info.ETag
		return err
	})
	return data, tag, err
}

// SwapRecord replaces an object by a conditional write. If the answer to one that succeeded is lost,
// its repetition finds the object changed.
func (s *Store) SwapRecord(ctx context.Context, path, tag string, data []byte) error {
	changed := false
	err := s.call(ctx, path, func(ctx context.Context, o object) error {
		if err := s.requireConditions(ctx, o); err != nil {
			return err
		}
		_, err := s.put(ctx, o, data, onlyIf(tag))
		changed = statusOf(err) == http.StatusPreconditionFailed || statusOf(err) == http.StatusConflict || isMissing(err)
		return err
	})
	if changed {
		return fs.ErrRecordChanged
	}
	return err
}

// onlyIf makes a write depend on the object having a tag or, if that is empty, on there being no object.
func onlyIf(tag string) (options minio.PutObjectOptions) {
	if tag == "" {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(tag)
	}
	return options
}
