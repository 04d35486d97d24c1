package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

const (
	// narrowest is the width below which wrapped text is harder to read than the vertical layout.
	narrowest = 10
	// cellLines is how many lines wrapping may add up to in one cell.
	cellLines = 6
)

// Column is the heading of a table's column, and how its cells are laid out.
type Column struct {
	Name string
	// Right aligns the column to the right.
	Right bool
	// Whole keeps each cell on one line, since a number or an id in two parts would be misread.
	Whole bool
}

// Table holds names and cells that are printable, but for line breaks that are meant.
type Table struct {
	Columns []Column
	Rows    [][]string
	// Before is how many rows of the same result came in earlier tables.
	Before int
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Full returns the table with every column as wide as its widest cell.
func (t *Table) Full() string {
	w := table.NewWriter()
	w.Style().Format.Header = text.FormatDefault
	var header table.Row
	var configs []table.ColumnConfig
	for c, column := range t.Columns {
		header = append(header, column.Name)
		if column.Right {
			configs = append(configs, table.ColumnConfig{Number: c + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	w.AppendHeader(header)
	w.SetColumnConfigs(configs)
	for _, cells := range t.Rows {
		row := make(table.Row, len(cells))
		for c, cell := range cells {
			row[c] = cell
		}
		w.AppendRow(row)
	}
	return w.Render() + "\n"
}

// Fit returns the table for a terminal of the given width: with its widest text wrapped, or vertical if that is not enough.
// It reports whether it left out the end of any cell.
func (t *Table) Fit(width int) (shown string, cut bool) {
	widths, fits := t.share(width)
	names := make([]string, len(t.Columns))
	for c, column := range t.Columns {
		names[c] = column.Name
	}
	if !fits && len(t.Rows) == 0 {
		return strings.Join(slices.Collect(wrap(strings.Join(names, ", "), width)), "\n") + "\n", false
	} else if !fits {
		return t.Vertical(width), false
	}
	rule := "+"
	for _, w := range widths {
		rule += strings.Repeat("-", w+2) + "+"
	}
	rule += "\n"
	var out strings.Builder
	out.WriteString(rule)
	cut = t.writeRow(&out, names, widths)
	out.WriteString(rule)
	for _, row := range t.Rows {
		cut = t.writeRow(&out, row, widths) || cut
	}
	if len(t.Rows) > 0 {
		out.WriteString(rule)
	}
	return out.String(), cut
}

// share gives each column the least that it can do with, and deals out what is left in turns.
func (t *Table) share(width int) (widths []int, fits bool) {
	widths = make([]int, len(t.Columns))
	wanted := make([]int, len(t.Columns))
	spare := width - len("| ") - len(" | ")*(len(t.Columns)-1) - len(" |")
	for c, column := range t.Columns {
		cells := 0
		for _, row := range t.Rows {
			for line := range strings.SplitSeq(row[c], "\n") {
				cells = max(cells, Width(line))
			}
		}
		wanted[c] = max(cells, Width(column.Name))
		if widths[c] = min(wanted[c], narrowest); column.Whole {
			widths[c] = max(widths[c], cells)
		}
		spare -= widths[c]
	}
	for spare > 0 && !slices.Equal(widths, wanted) {
		for c := range widths {
			if spare > 0 && widths[c] < wanted[c] {
				widths[c]++
				spare--
			}
		}
	}
	return widths, spare >= 0
}

func (t *Table) writeRow(out *strings.Builder, row []string, widths []int) (cut bool) {
	cells, height := make([][]string, len(row)), 0
	for c, cell := range row {
		limit := cellLines * (1 + strings.Count(cell, "\n"))
		for line := range wrap(cell, widths[c]) {
			if len(cells[c]) == limit {
				cells[c][limit-1], cut = Truncate(cells[c][limit-1]+Ellipsis, widths[c]), true
				break
			}
			cells[c] = append(cells[c], line)
		}
		height = max(height, len(cells[c]))
	}
	for y := range height {
		for c, lines := range cells {
			line := ""
			if y < len(lines) {
				line = lines[y]
			}
			if t.Columns[c].Right {
				line = spaces(widths[c]-Width(line)) + line
			}
			out.WriteString("| " + Pad(line, widths[c]) + " ")
		}
		out.WriteString("|\n")
	}
	return cut
}

// Vertical returns each row as a block with a line for each column. Nothing is left out: long values are wrapped
// to the width, unless that is 0.
func (t *Table) Vertical(width int) string {
	const ruleWidth = 40
	names := 0
	for _, column := range t.Columns {
		names = max(names, Width(column.Name))
	}
	if width > 0 {
		names = min(names, width/2)
	}
	lines := func(s string, room int) []string {
		if width == 0 {
			return strings.Split(s, "\n")
		}
		return slices.Collect(wrap(s, max(room, 2)))
	}
	var out strings.Builder
	for r, row := range t.Rows {
		title, length := fmt.Sprintf("-[ row %d ]", t.Before+r+1), ruleWidth
		if width > 0 {
			length = min(length, width)
		}
		out.WriteString(title + strings.Repeat("-", max(length-len(title), 0)) + "\n")
		for c, cell := range row {
			left, right := lines(t.Columns[c].Name, names), lines(cell, width-names-len(" | "))
			height := max(len(left), len(right))
			left, right = append(left, make([]string, height-len(left))...), append(right, make([]string, height-len(right))...)
			for y := range height {
				out.WriteString(Pad(left[y], names) + " | " + right[y] + "\n")
			}
		}
	}
	return out.String()
}
