package csv

import (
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
		base := strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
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

// mayNameColumn is a quick test that lets most first records of data go without being matched to names.
func (w *window) mayNameColumn(r *record, columns []types.Field) bool {
	if len(columns) > 8 {
		return true
	}
	for _, s := range r.fields {
		text := fold(strings.TrimSpace(string(w.bytes(s))))
		if slices.ContainsFunc(columns, func(c types.Field) bool { return fold(c.Name) == text }) {
			return true
		}
	}
	return false
}

// matchHeader tells whether a file's first record is a header. If it names every column, positions gives the field of each.
func (w *window) matchHeader(r *record, columns []types.Field) (header bool, positions []int, err error) {
	if w.header == headerAuto && !w.mayNameColumn(r, columns) {
		return false, nil, nil
	}
	texts := w.texts(r)
	positions, found := matchNames(texts, columns)
	missing := slices.Index(positions, -1)
	switch {
	case missing < 0:
		return true, positions, nil
	case w.header == headerAuto && (2*found < len(columns) || !w.misfitsEverywhere(r, columns) && 2*found == len(columns)):
		return false, nil, nil
	case w.header == headerAuto && !w.misfitsEverywhere(r, columns):
		return false, nil, w.errorAt(r.at, fmt.Errorf("this may be a header, but it lacks the column %q; set '%s' to 'true' or 'false'",
			columns[missing].Name, optionHeader))
	case w.inferred:
		return false, nil, w.errorAt(r.at, fmt.Errorf("the header lacks the column %q, which the table's first file has", columns[missing].Name))
	}
	for c, at := range positions {
		if at >= 0 && at != c {
			return false, nil, w.errorAt(r.at, fmt.Errorf("the header has %q as field %d and the table as column %d, and it lacks %q; declare the columns "+
				"in the file's order or with its names", columns[c].Name, at+1, c+1, columns[missing].Name))
		}
	}
	return true, nil, nil
}

// misfitsEverywhere reports whether some column is not text, and the record suits no such column.
func (w *window) misfitsEverywhere(r *record, columns []types.Field) bool {
	misfit := false
	for c, s := range r.fields[:min(len(r.fields), len(columns))] {
		if t := columns[c].Type; !t.Kind.IsText() {
			if w.isNull(s) || parses(w.bytes(s), t) {
				return false
			}
			misfit = true
		}
	}
	return misfit
}
