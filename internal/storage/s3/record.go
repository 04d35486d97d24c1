package s3

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/storage"
)

// LoadRecord returns a small object with its entity tag.
func (s *Store) LoadRecord(ctx context.Context, path string) (data []byte, tag string, err error) {
	err = s.call(ctx, path, func(o object) error {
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
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if tag == "" {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(tag)
	}
	changed := false
	err := s.call(ctx, path, func(o object) error {
		_, err := s.client.PutObject(ctx, o.bucket, o.key, bytes.NewReader(data), int64(len(data)), "", checksum(data), options)
		changed = statusOf(err) == http.StatusPreconditionFailed || statusOf(err) == http.StatusConflict || isMissing(err)
		return err
	})
	if changed {
		return storage.ErrRecordChanged
	}
	return err
}
