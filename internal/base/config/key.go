package config

import (
	"fmt"
	"slices"
	"strings"
)

// Scope says who reads a key, and so where it can be set.
type Scope uint8

const (
	// ScopeCluster keys are read by the daemons when they start.
	ScopeCluster Scope = iota
	// ScopeJob keys can be set for the cluster, for a session or for one request.
	ScopeJob
	// ScopeClient keys are read by the client.
	ScopeClient
)

// String returns "cluster", "job" or "client".
func (s Scope) String() string { return [...]string{"cluster", "job", "client"}[s] }

// Key is a registered key whose values have type T.
type Key[T any] struct{ index int }

// Get returns the key's value in c. The caller must not change a list.
func (k Key[T]) Get(c *Config) T { return c.settings[k.index].value.(T) }

// IsSet reports whether the key was set explicitly in c, even if to its default.
func (k Key[T]) IsSet(c *Config) bool { return c.settings[k.index].explicit }

// Name returns the name that users write, such as "rest.port".
func (k Key[T]) Name() string { return registry[k.index].name }

// spec describes a key. Defaults are written as a user would write them.
type spec struct {
	name        string
	scope       Scope
	fallback    string // the default
	olap        string // the default under the olap profile, where it differs
	description string
	secret      bool // Entries hides the value
}

// definition is a registered key with its type erased.
type definition struct {
	spec
	expected string // completes "expected ..."
	parse    func(text string) (any, bool)
}

// registry is complete once the package's variables are initialised, and never changes afterwards.
var registry []definition

// register adds a key. Call it only in a package-level variable declaration.
func register[T any](k kind[T], s spec) Key[T] {
	if _, taken := lookup(s.name); taken {
		panic("config: two keys are named " + s.name)
	}
	parse := func(text string) (any, bool) { return k.parse(text) }
	registry = append(registry, definition{spec: s, expected: k.expected, parse: parse})
	return Key[T]{index: len(registry) - 1}
}

func lookup(name string) (int, bool) {
	i := slices.IndexFunc(registry, func(d definition) bool { return d.name == name })
	return i, i >= 0
}

func (d *definition) setting(text string, explicit bool) (setting, error) {
	text = strings.TrimSpace(text)
	value, ok := d.parse(text)
	if !ok {
		return setting{}, fmt.Errorf("configuration key %q: bad value %s: expected %s", d.name, d.quote(text), d.expected)
	}
	return setting{value: value, text: text, explicit: explicit}, nil
}

func (d *definition) defaultSetting(olap bool) setting {
	text := d.fallback
	if olap && d.olap != "" {
		text = d.olap
	}
	s, err := d.setting(text, false)
	if err != nil {
		panic("config: bad default: " + err.Error())
	}
	return s
}
