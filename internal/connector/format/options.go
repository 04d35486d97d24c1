package format

import (
	"fmt"
	"slices"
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
