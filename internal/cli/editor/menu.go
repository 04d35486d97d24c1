package editor

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/cli/display"
)

const menuRows = 6

// menu is the choice among several completions of the text from start to the cursor.
type menu struct {
	start      int
	candidates []string
	chosen     int // -1 for none yet
}

// complete handles Tab, whose step is 1, and Shift-Tab.
func (e *edit) complete(step int) {
	if m := e.menu; m != nil {
		if m.chosen < 0 && step < 0 {
			m.chosen = 0
		}
		m.chosen = (m.chosen + step + len(m.candidates)) % len(m.candidates)
		e.replace(m.start, e.cursor, m.candidates[m.chosen])
		return
	}
	// A tab with more input right behind it was pasted, on a terminal that does not mark pastes.
	if len(e.pending) > 0 || strings.TrimSpace(e.text[e.lineStart():e.cursor]) == "" {
		e.insert("\t")
		return
	}
	start, candidates, note := e.Complete(e.text, e.cursor)
	e.note = note
	if len(candidates) == 0 {
		return
	}
	if shared := sharedStart(candidates); len(candidates) == 1 || len(shared) > e.cursor-start {
		e.replace(start, e.cursor, shared)
	}
	if len(candidates) > 1 {
		e.menu = &menu{start: start, candidates: candidates, chosen: -1}
	}
}

func sharedStart(candidates []string) string {
	shared := candidates[0]
	for _, candidate := range candidates[1:] {
		for !strings.HasPrefix(candidate, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

// lines shows the page of candidates that has the chosen one.
func (m *menu) lines(width, height int) []string {
	const gap = "  "
	shown, widest := make([]string, len(m.candidates)), 0
	for i, candidate := range m.candidates {
		shown[i] = display.Truncate(display.Printable(candidate), width-1)
		widest = max(widest, display.Width(shown[i]))
	}
	columns := max((width-1+len(gap))/(widest+len(gap)), 1)
	page := columns * max(min(menuRows, height-2), 1)
	first := max(m.chosen, 0) / page * page
	last := min(first+page, len(shown))
	var lines []string
	for i := first; i < last; i++ {
		cell := display.Pad(shown[i], widest)
		if i == m.chosen {
			cell = reverse + cell + plain
		}
		if (i-first)%columns == 0 {
			lines = append(lines, cell)
		} else {
			lines[len(lines)-1] += gap + cell
		}
	}
	if last < len(shown) {
		lines = append(lines, display.Truncate(fmt.Sprintf("and %d more", len(shown)-last), width-1))
	}
	return lines
}
