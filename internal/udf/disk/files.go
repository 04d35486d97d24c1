// Package disk reads bundles from a machine's own files: those of pipeline.jars, and the pre-installed ones.
package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/bundle"
)

const maxRemembered = 1024

// Files remembers the hash and the manifest of each file for as long as the file stays the same.
// It is safe for concurrent use.
type Files struct {
	known *cache.LRU[fs.File, bundle.Reference]
}

// NewFiles returns a Files that has read nothing.
func NewFiles() *Files {
	return &Files{known: cache.New[fs.File, bundle.Reference](cache.Limits{Entries: maxRemembered, Bytes: 1})}
}

// Describe checks the bundle at a path, whose last element is its name. If the file is known, it costs only its status.
func (f *Files) Describe(path string) (bundle.Reference, error) {
	identity, err := identify(path)
	if err != nil {
		return bundle.Reference{}, err
	}
	if known, ok := f.known.Get(identity); ok {
		return known, nil
	}
	archive, err := os.ReadFile(path)
	if err != nil {
		return bundle.Reference{}, err
	}
	opened, err := bundle.Open(archive)
	if err != nil {
		return bundle.Reference{}, fmt.Errorf("%s: %w", path, err)
	}
	reference := bundle.Reference{Name: filepath.Base(path), Hash: opened.Hash, Manifest: opened.Manifest}
	// A file that was written a moment ago could change again and keep its times.
	if identity.Settled {
		f.known.Put(identity, reference, 0)
	}
	return reference, nil
}

// Stats counts a miss for each time that a file was hashed.
func (f *Files) Stats() cache.Stats { return f.known.Stats() }

// Read returns the content of a file that is not too large to be a bundle.
func Read(path string) ([]byte, error) {
	if _, err := identify(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func identify(path string) (fs.File, error) {
	// List would take a directory or a pattern for the files in it.
	if info, err := os.Stat(path); err != nil {
		return fs.File{}, err
	} else if !info.Mode().IsRegular() {
		return fs.File{}, fmt.Errorf("%s is not a regular file", path)
	} else if info.Size() > bundle.MaxSize {
		return fs.File{}, fmt.Errorf("%s: the archive is larger than the limit of %d MiB", path, bundle.MaxSize>>20)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return fs.File{}, err
	}
	listed, err := fs.Local().List(context.Background(), absolute)
	if err != nil || len(listed.Files) != 1 {
		return fs.File{}, errors.Join(fmt.Errorf("%s changed while it was read", path), err)
	}
	return listed.Files[0], nil
}

// InstalledPath returns where the pre-installed bundle of a name belongs.
func InstalledPath(name string, cfg *config.Config) (string, error) {
	if err := bundle.CheckName(name); err != nil {
		return "", err
	}
	dir := config.BundleDir.Get(cfg)
	if dir == "" {
		return "", fmt.Errorf("%s is not set", config.BundleDir.Name())
	}
	return filepath.Join(dir, name), nil
}

// Installed describes a pre-installed bundle. Its hash must be the wanted one, unless that is zero.
// An error names the bundle, and this machine by its role and its host name.
func (f *Files) Installed(name string, wanted bundle.Hash, cfg *config.Config, role string) (reference bundle.Reference, err error) {
	path, err := InstalledPath(name, cfg)
	if err == nil {
		reference, err = f.Describe(path)
	}
	if err == nil && (wanted == bundle.Hash{} || wanted == reference.Hash) {
		return reference, nil
	}
	host, _ := os.Hostname()
	if err != nil {
		return reference, fmt.Errorf("the pre-installed bundle %.100q is missing or unusable on %s (host %s): %w", name, role, host, err)
	}
	return reference, fmt.Errorf("the pre-installed bundle %q is different on %s (host %s): %s has the hash %.12s, and the job needs %.12s",
		name, role, host, path, reference.Hash, wanted)
}

// Sharable reports whether one of the patterns matches the whole name.
func Sharable(name string, patterns []string) (matched bool, err error) {
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return false, fmt.Errorf("%s: %w", config.SharableJarPatterns.Name(), err)
		}
		compiled.Longest()
		matched = matched || compiled.FindString(name) == name
	}
	return matched, nil
}

// Jars maps the name of each bundle in a list of paths to its path. A path may be written as a file: URL.
func Jars(paths []string) (map[string]string, error) {
	jars := make(map[string]string, len(paths))
	for _, path := range paths {
		if strings.HasPrefix(path, "file:/") {
			path = path[len("file:"):]
		}
		path = filepath.Clean(path)
		name := filepath.Base(path)
		if other, taken := jars[name]; taken && other != path {
			return nil, fmt.Errorf("%s: %s and %s have the same name", config.Jars.Name(), other, path)
		}
		jars[name] = path
	}
	return jars, nil
}
