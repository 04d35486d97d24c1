package format

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/base/suggest"
)

// CheckOptions fails on the first option, in alphabetical order, that a format does not know.
func CheckOptions(format string, options map[string]string, known []string) error {
	var unknown []string
	for name := range options {
		if !slices.Contains(known, name) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	name := slices.Min(unknown)
	for _, spelling := range []string{name, format + "." + name} {
		if nearest, ok := suggest.Nearest(spelling, append([]string{"connector", "path", "format"}, known...)); ok {
			return fmt.Errorf("unknown option '%s'; did you mean '%s'?", name, nearest)
		}
	}
	return fmt.Errorf("unknown option '%s'; the options are %s", name, strings.Join(known, ", "))
}

// ParseSwitch reads the value of an option that is on or off.
func ParseSwitch(value string) (bool, error) {
	return strings.EqualFold(value, "true"), CheckChoice(value, "true", "false")
}

// CheckChoice fails unless the value of an option is one of the choices, in any letter case.
func CheckChoice(value string, choices ...string) error {
	if slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(value, choice) }) {
		return nil
	}
	return fmt.Errorf("%q is not '%s'", value, strings.Join(choices, "' or '"))
}

// Unescape reads the value of an option in which a character may be written as an escape, such as \t.
func Unescape(value string) string {
	unquoted, _ := strconv.Unquote(`"` + value + `"`)
	return cmp.Or(unquoted, value)
}
