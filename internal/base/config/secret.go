package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/flottdb/flott/internal/base/redact"
)

// quote spells a bad value for an error, unless it may hold a credential.
func (d *definition) quote(text string) string {
	if d.secret || strings.Contains(text, "@") || redact.URLs(text) != text {
		return "(not shown, since it may hold a secret)"
	}
	return fmt.Sprintf("%.200q", text)
}

// nameIn returns as much of an unknown key as can be a name. The rest may be a value that lacks its separator.
func nameIn(key string) string {
	if !redact.Sensitive(key) {
		return redact.URLs(key)
	}
	for _, d := range registry {
		if rest, ok := strings.CutPrefix(key, d.name); ok && d.secret && rest != "" && rest[0] != '-' {
			return d.name + "..."
		}
	}
	if end := strings.IndexAny(key, " \t:="); end >= 0 {
		return key[:end] + "..."
	}
	return key
}

// badDefinition describes an argument of -D that has no "=". One that does not look like a key may be a value.
func badDefinition(define string) error {
	if !strings.Contains(define, ".") || strings.Contains(define, "@") {
		return errors.New("-D: expected key=value")
	}
	return fmt.Errorf("-D %s: expected key=value", nameIn(define))
}

// withoutValues takes the pieces of a file that the YAML parser quotes out of its error.
func withoutValues(err error) error {
	quoted := regexp.MustCompile("(?s)`.*`|(anchor) '.*'|(invalid map key:).*")
	if !quoted.MatchString(err.Error()) {
		return err
	}
	return errors.New(strings.ReplaceAll(quoted.ReplaceAllString(err.Error(), "$1$2 "+redact.Mask), "  "+redact.Mask, " "+redact.Mask))
}
