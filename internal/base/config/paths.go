package config

import (
	"os"
	"slices"
	"strings"
)

// OwnPath is a directory, an S3 prefix or a file in which a cluster keeps its state or its secrets.
type OwnPath struct {
	Path string
	// Source is the key, the flag or the variable that names it.
	Source string
	File   bool
}

// InProcess returns c for a cluster that lives in its user's process.
func (c *Config) InProcess() *Config {
	next := *c
	next.inProcess = true
	return &next
}

// IsInProcess reports whether c came from InProcess.
func (c *Config) IsInProcess() bool { return c.inProcess }

// OwnPaths returns all that no query may read or write. Every key whose name ends in "-file" counts.
func (c *Config) OwnPaths() []OwnPath {
	paths := []OwnPath{{Path: c.file, Source: "--config", File: true}}
	for _, key := range []Key[string]{DataDir, HAStorageDir, ResultStorePath, CheckpointDir} {
		// A mini cluster has a data directory only if it is given one.
		if key != DataDir || !c.inProcess || key.IsSet(c) {
			paths = append(paths, OwnPath{Path: key.Get(c), Source: key.Name()})
		}
	}
	for i, d := range registry {
		if strings.HasSuffix(d.name, "-file") {
			paths = append(paths, OwnPath{Path: c.settings[i].text, Source: d.name, File: true})
		}
	}
	for _, name := range []string{"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"} {
		paths = append(paths, OwnPath{Path: os.Getenv(name), Source: name, File: true})
	}
	return slices.DeleteFunc(paths, func(p OwnPath) bool { return p.Path == "" })
}

// AnyBucket is the entry of AllowedPaths that allows all of S3.
const AnyBucket = "s3://"

// pathsKind is a list of local directories and S3 prefixes.
func pathsKind() kind[[]string] {
	return kind[[]string]{"a list of directories and s3://bucket/prefix, without patterns, separated by ;", func(text string) ([]string, bool) {
		paths, _ := listKind().parse(text)
		// A value of nothing but separators is a mistake, and must not mean that any path will do.
		return paths, (len(paths) > 0 || text == "") && !slices.ContainsFunc(paths, func(path string) bool { return !isPlace(path) })
	}}
}

func isPlace(path string) bool {
	scheme, rest, isURL := strings.Cut(path, "://")
	switch {
	case strings.ContainsAny(path, "*?[{\x00") || path[0] == '~' || strings.Contains(path, ",/") || strings.Contains(rest, "://"):
		return false
	case !isURL || path == AnyBucket:
		return true
	case scheme == "file":
		return strings.HasPrefix(rest, "/")
	}
	names := strings.Split(strings.TrimRight(rest, "/"), "/")
	return (scheme == "s3" || scheme == "s3a") && IsBucket(names[0]) &&
		!slices.ContainsFunc(names, func(name string) bool { return name == "" || name == "." || name == ".." })
}

// IsBucket reports whether a name can be an S3 bucket's. It may become part of a host name, and must not change the rest.
func IsBucket(name string) bool {
	for i, c := range []byte(name) {
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || i == len(name)-1 || c != '-' && c != '_' && c != '.') {
			return false
		}
	}
	return name != ""
}
