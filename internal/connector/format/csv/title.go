package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
)

// maxTitles is the most rows with a value that are passed over in search of a header.
const maxTitles = 30

// countTitles returns the rows that stand above what looks like a header, and whether the file proves that they are no data.
func (t *trial) countTitles(columns []types.Field) (titles int, proven bool) {
	if t.header == no || t.given.skipRows || len(columns) == 1 || len(t.rows) == 0 || t.namesOnly(0, columns) {
		return 0, true
	}
	rows := t.rows[:min(len(t.rows), maxTitles+1)]
	areTitles := func(n int) bool {
		return !slices.ContainsFunc(rows[:n], func(r row) bool { return !t.isTitle(r, rows[n]) })
	}
	isShort := func(r row) bool { return len(r.cells) < len(columns) }
	for n, r := range rows {
		if len(columns) > 0 && r.filled > 0 && areTitles(n) && namesAll(r.cells, columns) {
			return n, n == 0 || r.afterGap || t.areRemarks(n) || !slices.ContainsFunc(rows[:n], func(r row) bool { return !isShort(r) }) ||
				slices.ContainsFunc(columns, func(c types.Field) bool { return !c.Type.Kind.IsText() })
		}
	}
	width := usualWidth(t.rows)
	for n := 1; n < len(rows); n++ {
		r := rows[n]
		if r.filled < min(2, width) || 2*r.filled < width || r.used > width || len(r.cells) < width-1 || t.isRemark(r) || !areTitles(n) {
			continue
		}
		if len(columns) > 0 && t.header == auto && !t.mayName(r.cells, columns) {
			continue
		}
		v := t.vote(t.rows[n:])
		if v.values > 0 || v.names+v.texts < r.filled || v.names == 0 && n+1 == len(t.rows) {
			continue
		}
		// A row of the table's length may be a sparse row of data, so it takes more to prove that it is none.
		named := v.names > 0 && !slices.ContainsFunc(rows[:n], func(above row) bool {
			return len(above.cells) >= r.used && !t.isRemark(above) &&
				(v.names < 2 || !isSentence(above.cells[0]) && t.vote(append([]row{above}, t.rows[n+1:]...)).names == 0)
		})
		distinct := len(slices.Compact(slices.Sorted(slices.Values(r.cells)))) >= r.filled
		shortRemarks := t.areRemarks(n) && len(rows[0].cells) != len(r.cells)
		return n, r.afterGap && (v.names > 0 || n+1 < len(t.rows) && !t.rows[n+1].afterGap) || shortRemarks || named && distinct
	}
	return 0, true
}

// namesOnly reports whether a row is a header by the declared columns: it has several values, and each names one.
func (t *trial) namesOnly(n int, columns []types.Field) bool {
	return t.rows[n].filled > 1 && namesOnly(t.rows[n].cells, columns)
}

func (t *trial) isRemark(r row) bool {
	return !t.given.comments && strings.HasPrefix(r.cells[0], "#") && !format.MeansMissing([]byte(r.cells[0]))
}

func (t *trial) areRemarks(n int) bool {
	return !slices.ContainsFunc(t.rows[:n], func(r row) bool { return !t.isRemark(r) })
}

// isTitle reports whether a row has too little in it to be part of the table under a header.
func (t *trial) isTitle(r, header row) bool {
	if t.isRemark(r) && (len(r.cells) != len(header.cells) || looksLikeComment(r.cells[0])) {
		return true
	}
	// Data frames are written with an unnamed first column, which makes no title of their header.
	lacksIndex := isBlank(r.cells[0]) && r.filled == header.used-1
	return len(r.cells) < header.used || r.filled < header.filled && 2*r.filled <= header.filled+1 && !lacksIndex
}

// looksLikeComment tells "# note" and "## note" from a value such as #ff0000.
func looksLikeComment(cell string) bool {
	return strings.HasPrefix(cell, "# ") || strings.HasPrefix(cell, "##")
}

// checkTitles refuses first rows that may be titles, a header or data.
func (t *trial) checkTitles() error {
	switch {
	case t.maybeTitles == 0:
		return nil
	case t.areRemarks(t.maybeTitles):
		return errComment
	default:
		return fmt.Errorf("this line may be a title or part of the table; set '%s' to the number of lines above the table, or to '0'", optionSkipRows)
	}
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
