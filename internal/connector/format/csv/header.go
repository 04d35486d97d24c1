package csv

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
)

var (
	errDoubtfulHeader = errors.New("this line may or may not be a header; set '" + optionHeader + "' to 'true' or 'false'")
	errUnits          = errors.New("this row looks like units or a second header; set '" + optionUnitRows + "' to '1' to leave it out, or to '0' to read it as data")
)

// votes sorts the cells of a row by what they say about its being a header.
type votes struct {
	// names are text above a column of another type, and values are numbers, dates or codes.
	names, values int
	// texts are text above text, and gaps are missing values above a column of another type.
	texts, gaps int
	// oddities are the values that are unlike their columns, and echoes the texts that are like theirs.
	oddities, echoes int
}

// vote compares the first of some rows with the rest.
func (f *Format) vote(rows []row) (v votes) {
	first := rows[0].cells
	rest := slices.DeleteFunc(slices.Clone(rows[1:]), func(r row) bool { return slices.Equal(r.cells, first) })
	series := len(rest) > 0 && isSeries(first) && !isSeries(rest[0].cells)
	for i, cell := range first {
		var below guess
		recurs, years := false, 0
		for _, r := range rest {
			if i < len(r.cells) && r.cells[i] != f.null {
				below.add(f, []byte(r.cells[i]))
				if recurs = recurs || r.cells[i] == cell; isYear(r.cells[i]) {
					years++
				}
			}
		}
		switch kind := f.kindOf(cell); {
		case kind == types.Null && (isBlank(cell) || below.isTyped()):
			// Data frames are written with an unnamed first column.
			if below.isTyped() && (i > 0 || !isBlank(cell)) {
				v.gaps++
			}
		case series && isYear(cell), kind != types.String && kind != types.Null && kind != types.Double && below.kind == types.Double:
			v.names++
		case kind != types.String && kind != types.Null || strings.Trim(cell, "0123456789+ ") == "":
			if v.values++; series || isYear(cell) && 2*years < len(rest) {
				v.oddities++
			}
		case below.isTyped():
			v.names++
		default:
			if v.texts++; recurs || strings.Index(cell, "@") > 0 || strings.Contains(cell, "://") {
				v.echoes++
			}
		}
	}
	return v
}

// header returns whether the votes prove a header or data, and auto if they prove neither.
// Where all is text, nothing can prove a header, and the first row is one unless it resembles the rest.
func (v votes) header() choice {
	switch {
	case v.names > v.values:
		return yes
	case v.names > 0, v.values > 0 && v.oddities == v.values:
		return auto
	case v.values > 0, v.texts == 0:
		return no
	case v.gaps > 0 || v.echoes > 0:
		return auto
	default:
		return yes
	}
}

// isSeries reports whether a row's integers count as the names of a wide table's columns do: 2023, 2022 or 0, 1, 2 or 1990, 2000, 2010.
func isSeries(cells []string) bool {
	var numbers []int
	years := true
	for _, cell := range cells {
		if n, err := strconv.Atoi(strings.TrimSpace(cell)); err == nil {
			numbers, years = append(numbers, n), years && isYear(cell)
		}
	}
	if len(numbers) < 2 {
		return false
	}
	step := numbers[1] - numbers[0]
	for i := 2; i < len(numbers); i++ {
		if numbers[i]-numbers[i-1] != step {
			return false
		}
	}
	if years {
		return step == 1 || step == -1 || step != 0 && len(numbers) > 2
	}
	// Rows of small numbers count up by chance, so it takes a label before them, or a start at 0.
	_, err := strconv.Atoi(strings.TrimSpace(cells[0]))
	return step > 0 && len(numbers) > 2 && (err != nil || numbers[0] == 0 && step == 1)
}

func isYear(cell string) bool {
	cell = strings.TrimSpace(cell)
	return len(cell) == 4 && "1800" <= cell && cell <= "2100" && leadingDigits([]byte(cell)) == 4
}

// hasUnits reports whether the row under the header has nothing but words above columns that are otherwise not text.
func (t *trial) hasUnits() bool {
	if len(t.rows) < 4 || slices.Equal(t.rows[0].cells, t.rows[1].cells) {
		return false
	}
	v := t.vote(t.rows[1:])
	return v.values == 0 && v.names > 0 && (v.texts == 0 && (t.width() > 1 || t.rows[1].afterGap) || v.names > 2*v.texts && v.names > 1)
}

// hasHeader reports whether the first row is likely to be a header.
func (t *trial) hasHeader(columns []types.Field) bool {
	switch {
	case len(t.rows) == 0 || t.header == no:
		return false
	case t.header == yes || t.titles > 0:
		return true
	case len(columns) > 0:
		return t.mayName(t.rows[0].cells, columns)
	default:
		return t.vote(t.rows).header() == yes
	}
}
