package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/file"
	"github.com/knadh/koanf/v2"
)

const environmentPrefix = "FLOTT_"

// Sources are the places that a program takes its configuration from. A later one wins.
type Sources struct {
	Base    *Config  // Default() if nil
	File    string   // a YAML file with nested or dotted keys; none if empty
	Environ []string // as from os.Environ; only FLOTT_* variables are read
	Defines []string // the key=value arguments of -D
}

// Load reads the sources. An error names the source that caused it.
func Load(sources Sources) (*Config, error) {
	c := sources.Base
	if c == nil {
		c = Default()
	}
	var err error
	if sources.File != "" {
		if c, err = c.withFile(sources.File); err != nil {
			return nil, fmt.Errorf("%s: %w", sources.File, err)
		}
	}
	for _, variable := range sources.Environ {
		name, value, _ := strings.Cut(variable, "=")
		if !strings.HasPrefix(name, environmentPrefix) {
			continue
		}
		if c, err = c.withVariable(name, value); err != nil {
			return nil, fmt.Errorf("environment variable %s: %w", name, err)
		}
	}
	for _, define := range sources.Defines {
		name, value, ok := strings.Cut(define, "=")
		if !ok {
			return nil, badDefinition(define)
		}
		if c, err = c.With(map[string]string{strings.TrimSpace(name): value}); err != nil {
			return nil, fmt.Errorf("-D: %w", err)
		}
	}
	return c, nil
}

func (c *Config) withFile(path string) (*Config, error) {
	k := koanf.New(".")
	if err := k.Load(file.Provider(path), yaml.Parser()); err != nil {
		return nil, withoutValues(err)
	}
	values := map[string]string{}
	for name, value := range k.All() {
		switch value := value.(type) {
		case nil, map[string]any: // a key or a section with nothing under it
		case []any:
			values[name] = strings.Join(k.Strings(name), ";")
		default:
			values[name] = fmt.Sprint(value)
		}
	}
	next := *c
	next.file = path
	return next.With(values)
}

func (c *Config) withVariable(name, value string) (*Config, error) {
	i := slices.IndexFunc(registry, func(d definition) bool { return strings.EqualFold(variableName(d.name), name) })
	if i < 0 {
		return nil, fmt.Errorf("unknown configuration key%s", didYouMean(name, variableName))
	}
	return c.With(map[string]string{registry[i].name: value})
}

// variableName returns the environment variable that sets a key.
func variableName(key string) string {
	return environmentPrefix + strings.NewReplacer(".", "_", "-", "_").Replace(strings.ToUpper(key))
}
