package editor

import (
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/cli/display"
)

const (
	tabStop = 4

	clearLine, clearBelow, clearScreen = "\x1b[K", "\x1b[J", "\x1b[H\x1b[2J"
	reverse, plain                     = "\x1b[7m", "\x1b[m"
	pasteOn, pasteOff                  = "\x1b[?2004h", "\x1b[?2004l"
)

// row is one row of the terminal.
type row struct {
	shown string
	width int
	// stops are where the cursor can stand.
	stops []stop
}

type stop struct{ offset, column int }

// glyph returns how a character is shown at a column, which counts from the end of the prompt.
func glyph(character string, column int) string {
	if character == "\t" {
		return strings.Repeat(" ", tabStop-column%tabStop)
	}
	return display.Printable(character)
}

// layOut breaks text into rows. They leave the last column free, since terminals differ in what writing there does.
func layOut(text, first, next string, width int) []row {
	var rows []row
	prompt, offset := first, 0
	for line := range strings.SplitSeq(text, "\n") {
		prompt = display.Truncate(prompt, width-1)
		r, column := row{shown: prompt, width: display.Width(prompt)}, 0
		for at, character := range display.Characters(line) {
			shown := glyph(character, column)
			size := display.Width(shown)
			if r.width+size >= width && r.width > 0 {
				rows, r = append(rows, r), row{}
			}
			r.stops = append(r.stops, stop{offset + at, r.width})
			r.shown, r.width, column = r.shown+shown, r.width+size, column+size
		}
		r.stops = append(r.stops, stop{offset + len(line), r.width})
		rows, prompt, offset = append(rows, r), next, offset+len(line)+1
	}
	return rows
}

// locate returns the row and the column of a place in the text.
func locate(rows []row, offset int) (y, x int) {
	for at, r := range rows {
		for _, s := range r.stops {
			if s.offset > offset {
				return y, x
			}
			y, x = at, s.column
		}
	}
	return y, x
}

// nearest returns the place in the text that is shown at a column, or just before it.
func (r row) nearest(column int) int {
	offset := r.stops[0].offset
	for _, s := range r.stops {
		if s.column <= column {
			offset = s.offset
		}
	}
	return offset
}

// screen remembers what was drawn, so that it can be drawn over without asking the terminal where its cursor is.
type screen struct {
	// above are the rows drawn above the cursor.
	above  []row
	column int
	// top is the first row in view of a text that is taller than the terminal.
	top int
}

// home returns what moves the cursor to where drawing began. If the terminal has become narrower, it has wrapped the rows.
func (s *screen) home(width int) string {
	up := s.column / width
	for _, r := range s.above {
		up += max(r.width-1, 0)/width + 1
	}
	return "\r" + move(up, 'A')
}

func move(count int, direction byte) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", count, direction)
}

// draw returns what shows the rows around the cursor, with the footer under them.
func (s *screen) draw(rows []row, cursor int, footer []string, width, height int) string {
	footer = footer[:min(len(footer), height-1)]
	room := height - len(footer)
	y, x := locate(rows, cursor)
	s.top = max(min(s.top, y, len(rows)-room), y-room+1, 0)
	rows, y = rows[s.top:min(s.top+room, len(rows))], y-s.top
	var lines []string
	for _, r := range rows {
		lines = append(lines, r.shown)
	}
	lines = append(lines, footer...)
	out := s.home(width) + strings.Join(lines, clearLine+"\r\n") + clearBelow + "\r" + move(len(lines)-1-y, 'A') + move(x, 'C')
	s.above, s.column = rows[:y], x
	return out
}

// leave returns what shows the whole text for good, and goes to a new line. The terminal wraps it, so that it can be copied.
func (s *screen) leave(text, first, next, mark string, width int) string {
	var out strings.Builder
	// Clearing from the screen's very first cell would make some terminals keep a copy in their scrollback.
	out.WriteString(s.home(width) + " " + clearBelow + "\r" + first)
	for n, line := range strings.Split(text, "\n") {
		if n > 0 {
			out.WriteString("\r\n" + next)
		}
		column := 0
		for _, character := range display.Characters(line) {
			shown := glyph(character, column)
			out.WriteString(shown)
			column += display.Width(shown)
		}
	}
	*s = screen{}
	return out.String() + mark + "\r\n"
}
