// Package suggest finds the name that a user probably meant, for "did you mean" messages.
package suggest

import "strings"

// maxNameBytes bounds the cost of a comparison. Nobody types a longer name by hand.
const maxNameBytes = 256

// Nearest returns the candidate with the smallest edit distance to name, ignoring letter case, and
// the earliest of them on a tie. It reports false when none is close enough to be a likely slip.
func Nearest(name string, candidates []string) (string, bool) {
	return Within(name, candidates, maxNameBytes)
}

// Within is Nearest among the candidates that are at most so many edits away.
func Within(name string, candidates []string, edits int) (string, bool) {
	if name == "" || len(name) > maxNameBytes {
		return "", false
	}
	typed := []rune(strings.ToLower(name))
	// One edit in three is a slip; a name of one letter has nothing left after an edit.
	limit := min((len(typed)+2)/3, len(typed)-1, edits)
	best, found := "", false
	for _, candidate := range candidates {
		if len(candidate) > maxNameBytes {
			continue
		}
		known := []rune(strings.ToLower(candidate))
		if max(len(known)-len(typed), len(typed)-len(known)) > limit {
			continue
		}
		if d := distance(typed, known); d <= limit {
			best, found, limit = candidate, true, d-1
		}
	}
	return best, found
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	width := len(b) + 1
	cells := make([]int, 3*width)
	older, previous, current := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			current[j] = min(replace, previous[j]+1, current[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], older[j-2]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
