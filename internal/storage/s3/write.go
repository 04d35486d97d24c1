package s3

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/storage"
)

const (
	// An upload may have 10,000 parts, so their size doubles after each thousand.
	firstPartBytes, partsPerSize = 8 << 20, 1000
	// maxCopyBytes is the largest object that S3 copies in one request.
	maxCopyBytes = 5 << 30
	abortTimeout = 10 * time.Second
)

// writer uploads an object in one request if it is small, and otherwise in parts.
type writer struct {
	ctx   context.Context
	store *Store
	path  string

	part   []byte
	upload string // the ID of the multipart upload, while there is one
	parts  []minio.CompletePart
}

// Create makes no request until a part is full.
func (s *Store) Create(ctx context.Context, path string) (storage.Writer, error) {
	if _, err := s.locate(path); err != nil {
		return nil, err
	}
	return &writer{ctx: ctx, store: s, path: path}, nil
}

func (w *writer) Write(p []byte) (written int, err error) {
	for written < len(p) {
		limit := firstPartBytes << (len(w.parts) / partsPerSize)
		if len(w.part) == limit {
			if err := w.store.call(w.ctx, w.path, w.sendPart); err != nil {
				return written, err
			}
			continue
		}
		n := min(len(p)-written, limit-len(w.part))
		if need := len(w.part) + n; need > cap(w.part) {
			size := min(max(need, 2*cap(w.part)), limit)
			if err := storage.TaskOf(w.ctx).Charge(int64(size - cap(w.part))); err != nil {
				return written, err
			}
			w.part = append(make([]byte, 0, size), w.part...)
		}
		w.part, written = append(w.part, p[written:written+n]...), written+n
	}
	return written, nil
}

// checksum lets the service verify a body. Requests that carry it turn off the client's own, chunked signing.
func checksum(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

func (w *writer) sendPart(o object) (err error) {
	client := w.store.client
	if w.upload == "" {
		if w.upload, err = client.NewMultipartUpload(w.ctx, o.bucket, o.key, minio.PutObjectOptions{}); err != nil {
			return err
		}
	}
	number := len(w.parts) + 1
	sent, err := client.PutObjectPart(w.ctx, o.bucket, o.key, w.upload, number, bytes.NewReader(w.part), int64(len(w.part)),
		minio.PutObjectPartOptions{Sha256Hex: checksum(w.part), DisableContentSha256: true})
	if err == nil {
		w.parts, w.part = append(w.parts, minio.CompletePart{PartNumber: number, ETag: sent.ETag}), w.part[:0]
	}
	return err
}

func (w *writer) Commit() error {
	defer w.free()
	return w.store.call(w.ctx, w.path, func(o object) (err error) {
		client := w.store.client
		if w.upload == "" {
			_, err = client.PutObject(w.ctx, o.bucket, o.key, bytes.NewReader(w.part), int64(len(w.part)), "", checksum(w.part),
				minio.PutObjectOptions{DisableContentSha256: true})
			return err
		}
		if err = w.sendPart(o); err != nil {
			return err
		}
		if _, err = client.CompleteMultipartUpload(w.ctx, o.bucket, o.key, w.upload, w.parts, minio.PutObjectOptions{}); err == nil {
			w.upload = ""
		}
		return err
	})
}

func (w *writer) Abort() {
	w.free()
	if w.upload == "" {
		return
	}
	// The parts cost money until they are removed, so this outlives a cancelled job.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), abortTimeout)
	defer cancel()
	_ = w.store.call(ctx, w.path, func(o object) error { // the caller has a better error to report
		return w.store.client.AbortMultipartUpload(ctx, o.bucket, o.key, w.upload)
	})
	w.upload = ""
}

func (w *writer) free() {
	_ = storage.TaskOf(w.ctx).Charge(-int64(cap(w.part))) // shrinking cannot fail
	w.part = nil
}

// Rename has the service copy an object, and then removes it.
func (s *Store) Rename(ctx context.Context, from, to string) error {
	target, err := s.locate(to)
	if err != nil {
		return err
	}
	return s.call(ctx, from, func(o object) error {
		info, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		if err != nil || o == target {
			return err
		}
		source, destination := minio.CopySrcOptions{Bucket: o.bucket, Object: o.key}, minio.CopyDestOptions{Bucket: target.bucket, Object: target.key}
		if info.Size <= maxCopyBytes {
			_, err = s.client.Client.CopyObject(ctx, destination, source)
		} else {
			_, err = s.client.ComposeObject(ctx, destination, source)
		}
		if err != nil {
			return err
		}
		return s.remove(ctx, o)
	})
}

func (s *Store) remove(ctx context.Context, o object) error {
	if err := s.client.RemoveObject(ctx, o.bucket, o.key, minio.RemoveObjectOptions{}); !isMissing(err) {
		return err
	}
	return nil
}

// Remove deletes an object. A directory goes with its last object.
func (s *Store) Remove(ctx context.Context, path string) error {
	return s.call(ctx, path, func(o object) error {
		// Some services would delete all that is below a key.
		info, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		switch {
		case isMissing(err) || err == nil && strings.Contains(info.ContentType, "directory"):
			return nil
		case err != nil:
			return err
		default:
			return s.remove(ctx, o)
		}
	})
}

// RemoveAll deletes the objects below a directory.
func (s *Store) RemoveAll(ctx context.Context, directory string) error {
	return s.call(ctx, directory, func(o object) error {
		var files []storage.File
		var keys []string
		err := s.each(ctx, o.asDirectory(), true, func(info minio.ObjectInfo) {
			files, keys = append(files, s.describe(o.bucket, info)), append(keys, info.Key)
		})
		if err != nil {
			return err
		}
		return storage.Parallel(ctx, files, func(ctx context.Context, i int) error { return s.remove(ctx, object{o.bucket, keys[i]}) })
	})
}

// Sync does nothing: what the service has acknowledged is durable.
func (s *Store) Sync(context.Context, string) error { return nil }
