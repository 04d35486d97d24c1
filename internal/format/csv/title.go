package csv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/types"
)

// maxTitles is the most rows with a value that are passed over in search of a header.
const maxTitles = 30

// countTitles returns the rows that stand above the header. No row is passed over unless a header follows.
func (t *trial) countTitles(columns []types.Field) int {
	if t.header == no || t.given.skipRows || len(columns) == 1 {
		return 0
	}
	rows := t.rows[:min(len(t.rows), maxTitles+1)]
	areTitles := func(n int) bool {
		return !slices.ContainsFunc(rows[:n], func(r row) bool { return !isTitle(r, rows[n]) })
	}
	if len(columns) > 0 {
		for n, r := range rows {
			if r.filled > 0 && len(r.cells) >= len(columns) && areTitles(n) && namesAll(r.cells, columns) {
				return n
			}
		}
	}
	width := usualWidth(t.rows)
	for n := 1; n < len(rows); n++ {
		r := rows[n]
		if r.filled < 2 || 2*r.filled <= width || r.used > width || len(r.cells) < width-1 || isRemark(r) || !areTitles(n) {
			continue
		}
		if len(columns) > 0 && t.header == auto && !t.mayName(r.cells, columns) {
			continue
		}
		// Where all is text, only its setting tells a title from a header with a short line of data beneath.
		setApart := r.afterGap || isRemark(rows[0]) || width > 2 && r.filled == width && !slices.ContainsFunc(rows[:n], func(r row) bool { return r.filled > 1 })
		if v := t.vote(t.rows[n:]); v.values == 0 && (v.names > 0 || setApart && v.texts == r.filled && n+1 < len(t.rows)) {
			return n
		}
	}
	return 0
}

func isRemark(r row) bool { return strings.HasPrefix(r.cells[0], "#") }

// isTitle reports whether a row has too little in it to be part of the table under a header.
func isTitle(r, header row) bool {
	return len(r.cells) < header.used || r.filled < header.filled && 2*r.filled <= header.filled+1 || isRemark(r) && len(r.cells) != len(header.cells)
}

// usualWidth returns the commonest number of cells, and of equally common ones the last.
func usualWidth(rows []row) (width int) {
	counts := map[int]int{}
	for _, r := range rows {
		if counts[len(r.cells)]++; counts[len(r.cells)] >= counts[width] {
			width = len(r.cells)
		}
	}
	return width
}

// votes sorts the cells of a row by what they say about its being a header.
type votes struct {
	// names are text above a column of another type, and values are numbers, dates or codes.
	names, values int
	// texts are text above text, and gaps are blanks above a column of another type.
	texts, gaps int
}

// vote compares the first of some rows with the rest.
func (f *Format) vote(rows []row) (v votes) {
	first := rows[0].cells
	years := countYears(first)
	if years < 2 || len(rows) > 1 && countYears(rows[1].cells) > 1 {
		years = 0
	}
	for i, cell := range first {
		var below guess
		for _, r := range rows[1:] {
			if i < len(r.cells) && r.cells[i] != f.null {
				below.add(f, []byte(r.cells[i]))
			}
		}
		typed := below.kind != types.String && below.kind != types.Null
		switch kind := f.kindOf(cell); {
		case kind == types.Null:
			// Data frames are written with an unnamed first column.
			if typed && i > 0 {
				v.gaps++
			}
		case years > 0 && year(cell) > 0:
			v.names++
		case kind != types.String || strings.Trim(cell, "0123456789+ ") == "":
			v.values++
		case typed:
			v.names++
		default:
			v.texts++
		}
	}
	return v
}

// isHeader reports whether the votes are for a header, and isTied whether they are as much against.
func (v votes) isHeader() bool {
	return v.names > v.values || v.values == 0 && v.gaps == 0 && v.texts > 0
}
func (v votes) isTied() bool { return v.names > 0 && v.names == v.values }

// countYears returns the years in a row if they ascend, as the names of a wide table's columns do.
func countYears(cells []string) (count int) {
	last := 0
	for _, cell := range cells {
		if y := year(cell); y > last {
			last, count = y, count+1
		} else if y > 0 {
			return 0
		}
	}
	return count
}

func year(cell string) int {
	if cell = strings.TrimSpace(cell); len(cell) == 4 && "1800" <= cell && cell <= "2100" {
		y, _ := strconv.Atoi(cell)
		return y
	}
	return 0
}

// hasUnits reports whether the row under the header has nothing but words above columns that are otherwise not text.
func (t *trial) hasUnits() bool {
	if len(t.rows) < 4 || slices.ContainsFunc(t.rows[1].cells, meansMissing) {
		return false
	}
	v := t.vote(t.rows[1:])
	return v.values == 0 && v.names > 0 && (v.texts == 0 && t.width() > 1 || v.names > 2*v.texts && v.names > 1)
}

func meansMissing(cell string) bool {
	return slices.Contains([]string{"na", "n/a", "#n/a", "null", "none", `\n`, "?"}, strings.ToLower(strings.TrimSpace(cell)))
}

// hasHeader reports whether the first row is likely to be a header.
func (t *trial) hasHeader(columns []types.Field) bool {
	switch {
	case len(t.rows) == 0 || t.header == no:
		return false
	case t.header == yes || t.titled:
		return true
	case len(columns) > 0:
		return t.mayName(t.rows[0].cells, columns)
	default:
		return t.vote(t.rows).isHeader()
	}
}
