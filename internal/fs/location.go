package fs

import (
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/redact"
)

func schemeOf(location string) string {
	scheme, _, found := strings.Cut(location, "://")
	if !found || strings.Contains(scheme, "/") {
		return "file"
	}
	return scheme
}

// IsRemote reports whether a location is in an object store.
func IsRemote(location string) bool { return schemeOf(location) != "file" }

// Check fails if no store could hold a location.
func Check(location string) error {
	switch scheme := schemeOf(location); scheme {
	case "file":
		return nil
	case "s3", "s3a":
		bucket, _, _ := strings.Cut(location[len(scheme+"://"):], "/")
		if strings.ContainsAny(bucket, "@:") {
			// The location is left out, since it may hold a password.
			return fmt.Errorf("an S3 path is %s://bucket/key; the endpoint and credentials are in the cluster's configuration", scheme)
		}
		if !config.IsBucket(bucket) {
			return fmt.Errorf("%s: an S3 path must name one bucket, as in %s://bucket/key", redact.URLs(location), scheme)
		}
		return nil
	default:
		return fmt.Errorf("%s: %s storage is not supported; use s3:// or a path that every TaskManager can read", redact.URLs(location), scheme)
	}
}

// CheckGiven is Check for a location that a user wrote. It also refuses a signed URL, which every later error would quote.
func CheckGiven(location string) error {
	if err := Check(location); err != nil || !strings.Contains(location, "?") || !IsRemote(location) {
		return err
	}
	if shown := redact.URLs(location); shown != location {
		return fmt.Errorf("%s: an S3 path takes no signed query; the credentials are in the cluster's configuration", shown)
	}
	return nil
}

// Absolute spells a location as the paths of its files begin, without a slash at the end.
func Absolute(location string) (string, error) {
	if scheme := schemeOf(location); scheme != "file" {
		return "s3://" + strings.TrimRight(location[len(scheme+"://"):], "/"), Check(location)
	}
	path := location
	if strings.HasPrefix(path, "file:/") {
		path = path[len("file:"):]
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", location, err)
	}
	return path, nil
}

// Join appends names to a directory's path. Unlike path.Join, it keeps the two slashes after a scheme.
func Join(directory string, names ...string) string {
	for _, name := range names {
		if name != "" {
			directory = strings.TrimSuffix(directory, "/") + "/" + name
		}
	}
	return directory
}

// RealPath returns an absolute path without the symbolic links in it. The path need not exist.
func RealPath(path string) string {
	if IsRemote(path) {
		return path
	}
	resolved, _, _ := resolve(path, new(unix.Stat_t))
	return resolved
}
