// Package config is the registry of configuration keys and the immutable sets of their values.
//
// A key is an exported variable in one of the keys_*.go files, read as config.BatchSize.Get(cfg).
// docs/configuration.md is generated from those declarations.
package config

//go:generate go run ./gendoc ../../../docs/configuration.md

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/flottdb/flott/internal/base/redact"
	"github.com/flottdb/flott/internal/base/suggest"
)

// Config holds a parsed value for every key. It never changes, so it can be shared freely.
type Config struct {
	settings []setting // parallel to registry
	// file is the one that Load read, if any.
	file      string
	inProcess bool
}

type setting struct {
	value    any
	text     string
	explicit bool
}

var defaults = sync.OnceValue(func() *Config {
	c := &Config{settings: make([]setting, len(registry))}
	c.applyDefaults(false)
	return c
})

// Default returns the configuration in which nothing is set.
func Default() *Config { return defaults() }

// OLAP returns the configuration in which only the olap profile is set, on which the mini cluster and the Go client build theirs.
func OLAP() *Config {
	c, _ := Default().With(map[string]string{Profile.Name(): ProfileOLAP}) // the value is a valid one
	return c
}

func (c *Config) applyDefaults(olap bool) {
	for i := range c.settings {
		if !c.settings[i].explicit {
			c.settings[i] = registry[i].defaultSetting(olap)
		}
	}
}

// With returns c with the given keys set, or c itself if there are none.
func (c *Config) With(values map[string]string) (*Config, error) { return c.with(values, false) }

// WithJob is With for a session or a request: it refuses keys that are not job-level.
func (c *Config) WithJob(values map[string]string) (*Config, error) { return c.with(values, true) }

func (c *Config) with(values map[string]string, jobOnly bool) (*Config, error) {
	if len(values) == 0 {
		return c, nil
	}
	next := &Config{settings: slices.Clone(c.settings), file: c.file, inProcess: c.inProcess}
	// Sorted, so that the same mistake is reported every time.
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i, ok := lookup(name)
		if !ok {
			return nil, unknownKey(name)
		}
		d := &registry[i]
		if jobOnly && d.scope != ScopeJob {
			return nil, fmt.Errorf("configuration key %q is %s-level and cannot be set for a job or a session; set it when the %[2]s starts", name, d.scope)
		}
		var err error
		if next.settings[i], err = d.setting(values[name], true); err != nil {
			return nil, err
		}
	}
	if profile := Profile.Get(next); profile != Profile.Get(c) {
		next.applyDefaults(profile == ProfileOLAP)
	}
	return next, nil
}

// ScopeOf returns the scope of the key with the given name, or an error if there is no such key.
func ScopeOf(name string) (Scope, error) {
	i, ok := lookup(name)
	if !ok {
		return 0, unknownKey(name)
	}
	return registry[i].scope, nil
}

func unknownKey(name string) error {
	return fmt.Errorf("unknown configuration key %.200q%s", nameIn(name), didYouMean(name, func(key string) string { return key }))
}

// didYouMean ends a message with the key nearest to name, among the keys as spell writes them.
func didYouMean(name string, spell func(key string) string) string {
	names := make([]string, len(registry))
	for i := range registry {
		names[i] = spell(registry[i].name)
	}
	if nearest, ok := suggest.Nearest(name, names); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return "; docs/configuration.md lists the keys"
}

// Entry describes one key and its value in a Config.
type Entry struct {
	Name        string
	Scope       Scope
	Value       string // as it was written, or asterisks for a secret
	Explicit    bool   // false if Value is a default
	Expected    string // the values that the key takes, in words
	Description string
}

// Entries lists every key, sorted by name.
func (c *Config) Entries() []Entry {
	entries := make([]Entry, len(registry))
	for i, d := range registry {
		s := c.settings[i]
		if d.secret && s.text != "" {
			s.text = redact.Mask
		}
		entries[i] = Entry{Name: d.name, Scope: d.scope, Value: redact.URLs(s.text), Explicit: s.explicit, Expected: d.expected, Description: d.description}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// JobSettings returns the job-level keys that were set explicitly, in the form that WithJob takes.
// The map is the caller's, and nil if there are none.
func (c *Config) JobSettings() map[string]string {
	var values map[string]string
	for i, s := range c.settings {
		if s.explicit && registry[i].scope == ScopeJob {
			if values == nil {
				values = map[string]string{}
			}
			values[registry[i].name] = s.text
		}
	}
	return values
}
