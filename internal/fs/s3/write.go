package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/flottdb/flott/internal/fs"
)

const (
	// An upload may have 10,000 parts, so their size doubles after each thousand.
	firstPartBytes, partsPerSize = 8 << 20, 1000
	// maxCopyBytes is the largest object that S3 copies in one request.
	maxCopyBytes = 5 << 30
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
func (s *Store) Create(ctx context.Context, path string) (fs.Writer, error) {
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
			if err := fs.TaskOf(w.ctx).Charge(int64(size - cap(w.part))); err != nil {
				return written, err
			}
			w.part = append(make([]byte, 0, size), w.part...)
		}
		w.part, written = append(w.part, p[written:written+n]...), written+n
	}
	return written, nil
}

// checksums let the service verify a body. The SHA-256 is signed, in place of the client's own, chunked signing.
// Object Lock demands the MD5, which directory buckets do not take.
func checksums(o object, body []byte) (md5Base64, sha256Hex string) {
	if !s3utils.IsS3ExpressBucket(o.bucket) {
		sum := md5.Sum(body)
		md5Base64 = base64.StdEncoding.EncodeToString(sum[:])
	}
	sum := sha256.Sum256(body)
	return md5Base64, hex.EncodeToString(sum[:])
}

// put uploads an object in one request.
func (s *Store) put(ctx context.Context, o object, body []byte, options minio.PutObjectOptions) (minio.UploadInfo, error) {
	md5Base64, sha256Hex := checksums(o, body)
	options.DisableContentSha256 = true
	return s.client.PutObject(withBody(ctx, body), o.bucket, o.key, bytes.NewReader(body), int64(len(body)), md5Base64, sha256Hex, options)
}

func (w *writer) sendPart(ctx context.Context, o object) (err error) {
	client := w.store.client
	if w.upload == "" {
		if w.upload, err = client.NewMultipartUpload(ctx, o.bucket, o.key, minio.PutObjectOptions{}); err != nil {
			return err
		}
	}
	number := len(w.parts) + 1
	md5Base64, sha256Hex := checksums(o, w.part)
	sent, err := client.PutObjectPart(withBody(ctx, w.part), o.bucket, o.key, w.upload, number, bytes.NewReader(w.part), int64(len(w.part)),
		minio.PutObjectPartOptions{Md5Base64: md5Base64, Sha256Hex: sha256Hex, DisableContentSha256: true})
	if err == nil {
		w.parts, w.part = append(w.parts, minio.CompletePart{PartNumber: number, ETag: sent.ETag}), w.part[:0]
	}
	return err
}

func (w *writer) Commit() error {
	defer w.free()
	return w.store.call(w.ctx, w.path, func(ctx context.Context, o object) (err error) {
		client := w.store.client
		if w.upload == "" {
			_, err = w.store.put(ctx, o, w.part, minio.PutObjectOptions{})
			return err
		}
		if err = w.sendPart(ctx, o); err != nil {
			return err
		}
		if _, err = client.CompleteMultipartUpload(ctx, o.bucket, o.key, w.upload, w.parts, minio.PutObjectOptions{}); err == nil {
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
	upload := w.upload
	_ = w.store.call(context.WithoutCancel(w.ctx), w.path, func(ctx context.Context, o object) error { // the caller has a better error to report
		return w.store.undo(ctx, func(ctx context.Context) error {
			return w.store.client.AbortMultipartUpload(ctx, o.bucket, o.key, upload)
		})
	})
	w.upload = ""
}

func (w *writer) free() {
	_ = fs.TaskOf(w.ctx).Charge(-int64(cap(w.part))) // shrinking cannot fail
	w.part = nil
}

// Rename has the service copy an object, and then removes it.
func (s *Store) Rename(ctx context.Context, from, to string) error {
	target, err := s.locate(to)
	if err != nil {
		return err
	}
	return s.call(ctx, from, func(ctx context.Context, o object) error {
		info, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		if err != nil || o == target {
			return err
		}
		transfer := func(checksum minio.ChecksumType) (err error) {
			source := minio.CopySrcOptions{Bucket: o.bucket, Object: o.key}
			destination := minio.CopyDestOptions{Bucket: target.bucket, Object: target.key, ChecksumType: checksum}
			if info.Size <= maxCopyBytes {
				_, err = s.client.Client.CopyObject(ctx, destination, source)
			} else {
				_, err = s.client.ComposeObject(ctx, destination, source)
			}
			return err
		}
		// A copy has no body, so the service is asked to compute the checksum. Not all can.
		if err = transfer(minio.ChecksumCRC32C); statusOf(err) == http.StatusNotImplemented {
			err = transfer(minio.ChecksumNone)
		}
		if err != nil {
			return err
		}
		return s.remove(ctx, o)
	})
}

// Sync does nothing: what the service has acknowledged is durable.
func (s *Store) Sync(context.Context, string) error { return nil }
