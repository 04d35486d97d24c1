package cli

import (
	"strings"
	"testing"
)

func TestFlagValuesAreCompleted(t *testing.T) {
	for line, want := range map[string]string{
		"sql --format ":                  "table\nvertical\ncsv\njson\njsonl\n:",
		"profile --format ":              "table\njson\n:",
		"sql -D parallelism.def":         "parallelism.default=\n:",
		"run -D client.result.delivery=": "client.result.delivery=push\nclient.result.delivery=poll\n:",
		"sql -D client.history.enabled=": "client.history.enabled=true\nclient.history.enabled=false\n:",
	} {
		if _, got, _ := runClient("", strings.Split("__complete "+line, " ")...); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	for pending := [][]string{nil}; len(pending) > 0; pending = pending[1:] {
		path := pending[0]
		_, help, _ := runClient("", append(path, "--help")...)
		if !strings.Contains(help, "Examples:") {
			t.Errorf("%v has none", path)
		}
		_, commands, _ := strings.Cut(help, "Available Commands:\n")
		commands, _, _ = strings.Cut(commands, "\n\n")
		for line := range strings.Lines(commands) {
			pending = append(pending, append(append([]string{}, path...), strings.Fields(line)[0]))
		}
	}
}
