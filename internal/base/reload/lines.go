package reload

import (
	"iter"
	"strings"
)

// Lines yields the lines of a file with their numbers, trimmed, and without blank ones and # comments.
func Lines(content []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
			number++
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}
