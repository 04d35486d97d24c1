package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/fs"
)

// folderSuffix ends the empty objects that some Hadoop clients leave for directories.
const folderSuffix = "_$folder$"

// List returns the object with a key, or else those below it, or else those that it matches as a glob.
func (s *Store) List(ctx context.Context, location string, pruner fs.Pruner) (l fs.Listing, err error) {
	var exists bool
	err = s.call(ctx, location, func(ctx context.Context, o object) (err error) {
		l = fs.Listing{Base: strings.TrimRight(o.String(), "/")}
		if exists, err = s.find(ctx, o, pruner, &l); err != nil || exists || !fs.IsGlob(o.key) {
			return err
		}
		return s.glob(ctx, o, &l)
	})
	switch {
	case err != nil:
		return fs.Listing{}, err
	case l.IsGlob && len(l.Files) == 0:
		return fs.Listing{}, fs.NoMatchError(location)
	case !l.IsGlob && !exists:
		return fs.Listing{}, fmt.Errorf("%s: %w", location, os.ErrNotExist)
	}
	slices.SortFunc(l.Files, func(a, b fs.File) int { return strings.Compare(a.Path, b.Path) })
	l.Files = slices.CompactFunc(l.Files, func(a, b fs.File) bool { return a.Path == b.Path })
	return l, nil
}

func (s *Store) find(ctx context.Context, o object, pruner fs.Pruner, l *fs.Listing) (exists bool, err error) {
	directory := o.asDirectory()
	var empty []fs.File
	if directory != o {
		info, err := s.client.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		switch status := statusOf(err); {
		case err == nil && info.Size > 0:
			l.Files = []fs.File{s.describe(o.bucket, info)}
			return true, nil
		case err == nil:
			// Some services answer for a directory as for an empty object.
			exists = true
			if !strings.Contains(info.ContentType, "directory") {
				empty = []fs.File{s.describe(o.bucket, info)}
			}
		case status != http.StatusNotFound && status != http.StatusForbidden:
			return false, err
		}
	}
	l.Skipped, err = s.walk(ctx, directory, pruner, func(info minio.ObjectInfo) {
		exists, empty = true, nil
		s.collect(l, directory, fs.Everything, info)
	})
	if len(l.Skipped) > 0 {
		exists, empty = true, nil
	}
	l.Files = append(l.Files, empty...)
	return exists || o.key == "", err
}

// walk visits the keys below a directory, less those in the directories that it skips. It goes down a level at a time,
// at the price of a request for each directory, unless that would keep a large part of many.
func (s *Store) walk(ctx context.Context, root object, pruner fs.Pruner, visit func(minio.ObjectInfo)) (skipped []string, err error) {
	const fewDirectories, smallPart = 64, 8
	level := []object{root}
	for range pruner.Depth {
		found, err := s.listAll(ctx, level, false)
		if err != nil {
			return nil, err
		}
		var kept []object
		var ruledOut []string
		found = slices.DeleteFunc(found, func(info minio.ObjectInfo) bool {
			below := object{root.bucket, info.Key}
			if !strings.HasSuffix(info.Key, "/") || slices.Contains(level, below) {
				return false
			}
			if path := strings.TrimSuffix(below.String(), "/"); pruner.Skips(path) {
				ruledOut = append(ruledOut, path)
			} else {
				kept = append(kept, below)
			}
			return true
		})
		if len(kept) > max(fewDirectories, len(ruledOut)/smallPart) {
			break
		}
		for _, info := range found {
			visit(info)
		}
		level, skipped = kept, append(skipped, ruledOut...)
	}
	slices.Sort(skipped)
	if len(level) == 1 {
		return skipped, s.each(ctx, level[0], true, visit)
	}
	found, err := s.listAll(ctx, level, true)
	for _, info := range found {
		visit(info)
	}
	return skipped, err
}

// listAll lists some directories at once.
func (s *Store) listAll(ctx context.Context, directories []object, recursive bool) ([]minio.ObjectInfo, error) {
	found := make([][]minio.ObjectInfo, len(directories))
	paths := xslices.Map(directories, func(o object) fs.File { return fs.File{Path: o.String()} })
	err := fs.Parallel(ctx, paths, func(ctx context.Context, i int) error {
		return s.each(ctx, directories[i], recursive, func(info minio.ObjectInfo) { found[i] = append(found[i], info) })
	})
	return slices.Concat(found...), err
}

func (s *Store) glob(ctx context.Context, o object, l *fs.Listing) (err error) {
	base, rest := fs.SplitPattern("/"+strings.TrimRight(o.key, "/"), func(directory string) bool {
		for info := range s.client.ListObjectsIter(ctx, o.bucket, minio.ListObjectsOptions{Prefix: directory[1:] + "/", MaxKeys: 1}) {
			err = cmp.Or(err, info.Err)
			return info.Err == nil
		}
		return false
	})
	pattern, bad := fs.ParsePattern(rest)
	if err := cmp.Or(err, bad); err != nil {
		return err
	}
	directory := object{o.bucket, base[1:]}.asDirectory()
	l.Base, l.IsGlob = strings.TrimRight(directory.String(), "/"), true
	prefix := directory.key + rest[:strings.IndexAny(rest+"*", `*?[{\`)]
	return s.each(ctx, object{o.bucket, prefix}, true, func(info minio.ObjectInfo) { s.collect(l, directory, pattern, info) })
}

// collect adds an object below a directory to a listing, as a file or a mark or not at all.
func (s *Store) collect(l *fs.Listing, directory object, pattern fs.Pattern, info minio.ObjectInfo) {
	key := strings.TrimPrefix(info.Key, directory.key)
	if key != "" && !strings.HasSuffix(key, "/") && !strings.HasSuffix(key, folderSuffix) && pattern.Selects(key) {
		l.Files = append(l.Files, s.describe(directory.bucket, info))
		return
	}
	if mark := pattern.MarkIn(key); mark != "" {
		if mark = fs.Join(l.Base, mark); len(l.Marks) == 0 || l.Marks[len(l.Marks)-1] != mark {
			l.Marks = append(l.Marks, mark)
		}
	}
}

func (s *Store) describe(bucket string, info minio.ObjectInfo) fs.File {
	return fs.File{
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
func (s *Store) Entries(ctx context.Context, directory string) (entries []fs.Entry, err error) {
	err = s.call(ctx, directory, func(ctx context.Context, o object) error {
		o = o.asDirectory()
		return s.each(ctx, o, false, func(info minio.ObjectInfo) {
			name, isDirectory := strings.CutSuffix(strings.TrimPrefix(info.Key, o.key), "/")
			entry := fs.Entry{Name: name, Directory: isDirectory}
			if !isDirectory {
				entry.ModifiedNanos = info.LastModified.UnixNano()
			}
			if name != "" {
				entries = append(entries, entry)
			}
		})
	})
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	slices.SortFunc(entries, func(a, b fs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}
