package s3

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/fs"
)

// undoWait is how long a caller waits for the removal of what it no longer needs.
const undoWait = 10 * time.Second

// refusedDelete is the answer of a policy or a lock, which asking again would not change.
type refusedDelete struct{ error }

func (refusedDelete) Is(target error) bool { return target == os.ErrPermission }

func (s *Store) remove(ctx context.Context, o object) error {
	err := s.client.RemoveObject(ctx, o.bucket, o.key, minio.RemoveObjectOptions{})
	switch answer := minio.ToErrorResponse(err); {
	case err == nil || isMissing(err):
		return nil
	case answer.StatusCode == http.StatusOK && answer.Code == "200 OK":
		return nil // the client takes an empty answer for an error unless its status is 204
	case answer.StatusCode == 0 || answer.StatusCode >= http.StatusInternalServerError || isThrottling(answer.StatusCode, answer.Code):
		return err
	default:
		return refusedDelete{fmt.Errorf("%s (%s): %w", o.key, answer.Code, err)}
	}
}

// undo removes something that would cost money for good, even if ctx has ended. If that takes long, it goes on without its caller.
func (s *Store) undo(ctx context.Context, remove func(context.Context) error) error {
	ctx, cancel := context.WithCancel(fs.WithTask(context.WithoutCancel(ctx), fs.Task{}))
	done := make(chan error, 1)
	go func() {
		defer cancel()
		defer context.AfterFunc(s.open, cancel)()
		done <- remove(withPatience(ctx))
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(undoWait):
		return nil
	}
}

// Remove deletes an object. A directory goes with its last object.
func (s *Store) Remove(ctx context.Context, path string) error {
	return s.call(ctx, path, func(ctx context.Context, o object) error {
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
	return s.call(ctx, directory, func(ctx context.Context, o object) error {
		var files []fs.File
		var keys []string
		err := s.each(ctx, o.asDirectory(), true, func(info minio.ObjectInfo) {
			files, keys = append(files, s.describe(o.bucket, info)), append(keys, info.Key)
		})
		if err != nil {
			return err
		}
		_, err = fs.RemoveEach(ctx, files, func(ctx context.Context, i int) error { return s.remove(ctx, object{o.bucket, keys[i]}) })
		return err
	})
}
