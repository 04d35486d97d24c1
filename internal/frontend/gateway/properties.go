package gateway

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/redact"
	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/frontend/rest"
)

const (
	dmlSync     = "table.dml-sync"
	runtimeMode = "execution.runtime-mode"
	sqlDialect  = "table.sql-dialect"
	// maxPropertyBytes bounds the keys and values that a session keeps for its client.
	maxPropertyBytes = 1 << 20
	// maxSlips is how near to one of Flott's keys an opening property must be to count as misspelt, and not as one of Flink's.
	maxSlips = 2
)

// flinkKeys are those that the gateway or Flink's SQL client acts on. That client keeps no settings, and reads them back from the session.
// Each has the values that it takes, or none if the client is the judge.
var flinkKeys = map[string][]string{
	dmlSync:     {"true", "false"},
	runtimeMode: {"batch", "automatic"},
	sqlDialect:  {"default"},

	"sql-client.display.color-schema":            nil,
	"sql-client.display.max-column-width":        nil,
	"sql-client.display.print-time-cost":         {"true", "false"},
	"sql-client.display.show-line-numbers":       {"true", "false"},
	"sql-client.execution.max-table-result.rows": nil,
	"sql-client.execution.result-mode":           {"table", "changelog", "tableau"},
	"sql-client.verbose":                         {"true", "false"},
	"table.display.max-column-width":             nil,
}

// flinkUnset has the values by which Flink leaves a key to the cluster.
var flinkUnset = map[string]string{config.Parallelism.Name(): "-1", config.LocalTimeZone.Name(): "default"}

func isJobKey(key string) bool {
	scope, err := config.ScopeOf(key)
	return err == nil && scope == config.ScopeJob
}

// jobSettings returns the properties that jobs run under.
func jobSettings(properties map[string]string) map[string]string {
	settings := maps.Clone(properties)
	maps.DeleteFunc(settings, func(key, value string) bool {
		unset, ok := flinkUnset[key]
		return !isJobKey(key) || ok && value == unset
	})
	return settings
}

// checkProperty refuses a key that would have no effect, and a value that its key cannot take.
func checkProperty(cfg *config.Config, key, value string) error {
	if allowed, ok := flinkKeys[key]; ok {
		switch {
		case allowed == nil || slices.Contains(allowed, strings.ToLower(value)):
			return nil
		case key == runtimeMode:
			return fmt.Errorf("%s: Flott runs batch jobs only", key)
		}
		return fmt.Errorf("configuration key %q takes %s, not %.100q", key, strings.Join(allowed, " or "), value)
	}
	if unset, ok := flinkUnset[key]; ok && value == unset {
		return nil
	}
	if _, unknown := config.ScopeOf(key); unknown != nil {
		if meant, ok := nearestKey(key); ok {
			return fmt.Errorf("unknown configuration key %q; did you mean %q?", key, meant)
		}
	}
	_, err := cfg.WithJob(map[string]string{key: value})
	return err
}

// nearestKey returns the key of a session that a name is, or is a slip or two away from.
func nearestKey(key string) (meant string, ok bool) {
	return suggest.Within(key, sessionKeys, maxSlips)
}

var sessionKeys = func() []string {
	keys := slices.Sorted(maps.Keys(flinkKeys))
	for _, entry := range config.Default().Entries() {
		if entry.Scope == config.ScopeJob {
			keys = append(keys, entry.Name)
		}
	}
	return keys
}()

// checkOpening lets through the keys that mean nothing to a session, since Flink's client sends its whole configuration.
// That usually has the streaming mode, which the session overrides.
func checkOpening(cfg *config.Config, properties map[string]string) error {
	if err := checkSize(properties); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if _, meant := nearestKey(key); meant && key != runtimeMode {
			if err := checkProperty(cfg, key, properties[key]); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSize(properties map[string]string) error {
	size := 0
	for key, value := range properties {
		size += len(key) + len(value)
	}
	if size > maxPropertyBytes {
		return rest.Errorf(http.StatusBadRequest, "a session's properties may take %d KiB", maxPropertyBytes>>10)
	}
	return nil
}

// shown returns what a client may see of a property. No name tells whether an unknown key holds a secret.
func shown(key, value string) string {
	_, unknown := config.ScopeOf(key)
	if _, flinks := flinkKeys[key]; unknown != nil && !flinks {
		return redact.Mask
	}
	return redact.Value(key, value)
}
