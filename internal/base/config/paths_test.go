package config

import (
	"strings"
	"testing"
)

func TestAllowedPathsAreChecked(t *testing.T) {
	for _, good := range []string{"", "/;s3://", "/data; data/more/;file:///srv", "s3://bucket;s3a://my.bucket/a/b/"} {
		if _, err := Default().With(map[string]string{AllowedPaths.Name(): good}); err != nil {
			t.Error(err)
		}
	}
	for _, bad := range []string{";", "/data/*", "~/data", "/a,/b", "hdfs://host/x", "file://host/x", "s3:///a", "s3://host:9000/b", "s3://b/a/../c", "s3://a,s3://b"} {
		if _, err := Default().With(map[string]string{AllowedPaths.Name(): bad}); err == nil || !strings.Contains(err.Error(), "fs.allowed-paths") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestNoJobSetsAClusterKey(t *testing.T) {
	for _, entry := range Default().Entries() {
		for _, prefix := range []string{"s3.", "fs.", "security.", "high-availability.", "cluster.", "io.", "rest."} {
			if _, err := Default().WithJob(map[string]string{entry.Name: entry.Value}); err == nil && strings.HasPrefix(entry.Name, prefix) {
				t.Errorf("a job can set %s", entry.Name)
			}
		}
	}
}
