package csv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/flottdb/flott/internal/types"
)

// columnNames makes the fields of a header into names that are present and distinct.
func columnNames(header []string) []string {
	names, taken, repeats := make([]string, len(header)), map[string]bool{}, map[string]int{}
	for i, text := range header {
		base := strings.TrimSpace(text)
		if base == "" {
			base = fmt.Sprint("column", i)
		}
		name := base
		for taken[strings.ToLower(name)] {
			repeats[base]++
			name = fmt.Sprint(base, "_", repeats[base])
		}
		names[i], taken[strings.ToLower(name)] = name, true
	}
	return names
}

// fold drops what often differs between a header and a declaration: "Order ID" and order_id are one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// matchNames returns each column's position in a header, or -1, and the number found.
func matchNames(header []string, columns []types.Field) (positions []int, found int) {
	positions = make([]int, len(columns))
	names := columnNames(header)
	exact, folded := make(map[string]int, len(names)), make(map[string]int, len(names))
	for i, name := range slices.Backward(names) {
		exact[name] = i
		if strings.TrimSpace(header[i]) != "" {
			folded[fold(name)] = i
		}
	}
	used := make([]bool, len(names))
	for c, column := range columns {
		at, ok := exact[column.Name]
		if !ok {
			at, ok = folded[fold(column.Name)]
		}
		if positions[c] = -1; ok && !used[at] {
			positions[c], used[at] = at, true
			found++
		}
	}
	return positions, found
}

// namesAll reports whether a row has the name of every column.
func namesAll(cells []string, columns []types.Field) bool {
	if len(columns) == 0 || len(cells) < len(columns) {
		return false
	}
	_, found := matchNames(cells, columns)
	return found == len(columns)
}

// mayName reports whether a row names enough of the columns to be taken for a header unasked, or to raise doubt.
func (f *Format) mayName(cells []string, columns []types.Field) bool {
	_, found := matchNames(cells, columns)
	return 2*found > len(columns) || 2*found == len(columns) && f.misfitsEverywhere(cells, columns)
}

// matchHeader tells whether a file's first row is a header. If it names every column, positions gives the field of each.
func (f *Format) matchHeader(cells []string, columns []types.Field) (header bool, positions []int, err error) {
	if f.header == auto && !f.mayName(cells, columns) {
		return false, nil, nil
	}
	if len(columns) == 0 {
		return true, nil, nil
	}
	positions, _ = matchNames(cells, columns)
	missing := slices.Index(positions, -1)
	switch {
	case missing < 0:
		return true, positions, nil
	case f.header == auto && !f.misfitsEverywhere(cells, columns):
		return false, nil, fmt.Errorf("this may be a header, but it lacks the column %q; set '%s' to 'true' or 'false'", columns[missing].Name, optionHeader)
	case f.inferred:
		return false, nil, cmp.Or(checkHeader(cells), fmt.Errorf("the header lacks the column %q, which the table's first file has", columns[missing].Name))
	}
	for c, at := range positions {
		if at >= 0 && at != c {
			return false, nil, fmt.Errorf("the header has %q as field %d and the table as column %d, and it lacks %q; declare the columns "+
				"in the file's order or with its names", columns[c].Name, at+1, c+1, columns[missing].Name)
		}
	}
	return true, nil, nil
}

// misfitsEverywhere reports whether some column is not text, and the row has text for each such column.
func (f *Format) misfitsEverywhere(cells []string, columns []types.Field) bool {
	misfit := false
	for c, cell := range cells[:min(len(cells), len(columns))] {
		if t := columns[c].Type; !t.Kind.IsText() {
			if f.kindOf(cell) != types.String || parses([]byte(cell), t) {
				return false
			}
			misfit = true
		}
	}
	return misfit
}
