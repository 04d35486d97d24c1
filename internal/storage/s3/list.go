package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/storage"
)

// folderSuffix ends the empty objects that some Hadoop clients leave for directories.
const folderSuffix = "_$folder$"

// List returns the object with a key, or else those below it, or else those that it matches as a glob.
func (s *Store) List(ctx context.Context, location string) (files []storage.File, err error) {
	var exists bool
	err = s.call(ctx, location, func(o object) (err error) {
		files, exists, err = s.find(ctx, o)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case !exists && storage.IsGlob(location):
		return nil, fmt.Errorf("%s: no file matches the pattern", location)
	case !exists:
		return nil, fmt.Errorf("%s: %w", location, fs.ErrNotExist)
	}
	slices.SortFunc(files, func(a, b storage.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b storage.File) bool { return a.Path == b.Path }), nil
}

func (s *Store) find(ctx context.Context, o object) (files []storage.File, exists bool, err error) {
	directory := o.asDirectory()
	var empty []storage.File
	if directory != o {
		info, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		switch status := statusOf(err); {
		case err == nil && info.Size > 0:
			return []storage.File{s.describe(o.bucket, info)}, true, nil
		case err == nil:
			// Some services answer for a directory as for an empty object.
			exists = true
			if !strings.Contains(info.ContentType, "directory") {
				empty = []storage.File{s.describe(o.bucket, info)}
			}
		case status != http.StatusNotFound && status != http.StatusForbidden:
			return nil, false, err
		}
	}
	err = s.each(ctx, directory, true, func(info minio.ObjectInfo) {
		exists, empty = true, nil
		if isData(strings.TrimPrefix(info.Key, directory.key)) {
			files = append(files, s.describe(o.bucket, info))
		}
	})
	if err != nil || exists || !storage.IsGlob(o.key) {
		return append(files, empty...), exists || o.key == "", err
	}
	files, err = s.glob(ctx, o)
	return files, len(files) > 0, err
}

func (s *Store) glob(ctx context.Context, o object) (files []storage.File, err error) {
	pattern := strings.TrimRight(o.key, "/")
	if !doublestar.ValidatePattern(pattern) {
		return nil, doublestar.ErrBadPattern
	}
	prefix := pattern[:strings.IndexAny(pattern, `*?[{\`)]
	base := prefix[:strings.LastIndexByte(prefix, '/')+1]
	err = s.each(ctx, object{o.bucket, prefix}, true, func(info minio.ObjectInfo) {
		if !isData(strings.TrimPrefix(info.Key, base)) {
			return
		}
		// A pattern that matches a directory takes all below it.
		for end := len(info.Key); end > 0; end = strings.LastIndexByte(info.Key[:end], '/') {
			if doublestar.MatchUnvalidated(pattern, info.Key[:end]) {
				files = append(files, s.describe(o.bucket, info))
				return
			}
		}
	})
	return files, err
}

// isData reports whether a key, relative to a table's directory, is neither hidden nor a mark for a directory.
func isData(key string) bool {
	return key != "" && !strings.HasSuffix(key, "/") && !strings.HasSuffix(key, folderSuffix) &&
		!slices.ContainsFunc(strings.Split(key, "/"), storage.Hidden)
}

func (s *Store) describe(bucket string, info minio.ObjectInfo) storage.File {
	return storage.File{
		Path: object{bucket, info.Key}.String(), Size: info.Size, ModifiedNanos: info.LastModified.UnixNano(),
		ETag: info.ETag, Inode: s.service, Settled: info.ETag != "",
	}
}

// each visits the keys with a prefix, through all the pages of the listing.
func (s *Store) each(ctx context.Context, prefix object, recursive bool, visit func(minio.ObjectInfo)) error {
	for info := range s.client.ListObjectsIter(ctx, prefix.bucket, minio.ListObjectsOptions{Prefix: prefix.key, Recursive: recursive}) {
		if info.Err != nil {
			return info.Err
		}
		visit(info)
	}
	// The client ends a cancelled listing as if it were complete.
	return ctx.Err()
}

// Entries returns the objects and the common prefixes directly below a directory.
func (s *Store) Entries(ctx context.Context, directory string) (entries []storage.Entry, err error) {
	err = s.call(ctx, directory, func(o object) error {
		o = o.asDirectory()
		return s.each(ctx, o, false, func(info minio.ObjectInfo) {
			name, isDirectory := strings.CutSuffix(strings.TrimPrefix(info.Key, o.key), "/")
			entry := storage.Entry{Name: name, Directory: isDirectory}
			if !isDirectory {
				entry.ModifiedNanos = info.LastModified.UnixNano()
			}
			if name != "" {
				entries = append(entries, entry)
			}
		})
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	slices.SortFunc(entries, func(a, b storage.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}
