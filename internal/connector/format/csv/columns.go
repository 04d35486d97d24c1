package csv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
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

// FoldName drops what often differs between a header and a declaration: "Order ID" and order_id are one name.
func FoldName(name string) string {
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
			folded[FoldName(name)] = i
		}
	}
	used := make([]bool, len(names))
	for c, column := range columns {
		at, ok := exact[column.Name]
		if !ok {
			at, ok = folded[FoldName(column.Name)]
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

// namesOnly reports whether each value of a row is the name of a column.
func namesOnly(cells []string, columns []types.Field) bool {
	_, found := matchNames(cells, columns)
	return found > 0 && found == len(slices.DeleteFunc(slices.Clone(cells), isBlank))
}

// mayName reports whether a row names enough of the columns to be taken for a header unasked.
func (f *Format) mayName(cells []string, columns []types.Field) bool {
	_, found := matchNames(cells, columns)
	return 2*found > len(columns) || found > 0 && (f.misfitsEverywhere(cells, columns) || len(cells) < len(columns) && found == len(cells))
}

// matchHeader tells whether the first row is a header. If it is matched by name, positions gives each column's field, or -1.
// The last columns are optional: they match by name only.
func (t *trial) matchHeader(all []types.Field, optional int) (header bool, positions []int, err error) {
	cells, columns := t.rows[0].cells, all[:len(all)-optional]
	positions, _ = matchNames(cells, all)
	// rest is the row without the fields of optional columns, and inPlace counts the columns that it names at their own positions.
	var rest []string
	var fields []int
	for field, cell := range cells {
		if !slices.Contains(positions[len(columns):], field) {
			rest, fields = append(rest, cell), append(fields, field)
		}
	}
	found, inPlace := 0, 0
	for c, at := range positions[:len(columns)] {
		if at >= 0 {
			found++
		}
		if c < len(fields) && at == fields[c] {
			inPlace++
		}
	}
	if found == len(columns) && (found > 0 || t.header == yes || len(rest) < len(cells)) {
		return true, positions, nil
	}
	sameWidth := len(rest) >= len(columns) && t.headerWidth()-(len(cells)-len(rest)) <= len(columns)
	if t.header == auto {
		if header, err = t.isPartialHeader(rest, columns, found, inPlace, sameWidth); !header {
			return false, nil, err
		}
	}
	switch err := checkHeader(cells); {
	case found == 0 && t.inferred:
		return false, nil, cmp.Or(err, errors.New("the header has none of the columns that the table's other files have"))
	case found > 0 && (t.inferred || inPlace < found || !sameWidth):
		return true, positions, err
	case !sameWidth:
		return true, nil, nil
	}
	copy(positions[:len(columns)], fields)
	return true, positions, nil
}

// isPartialHeader tells whether a first row that names only so many of the columns is a header.
func (t *trial) isPartialHeader(cells []string, columns []types.Field, found, inPlace int, sameWidth bool) (bool, error) {
	misfits := sameWidth && t.misfitsEverywhere(cells, columns)
	hasValue := slices.ContainsFunc(cells, func(cell string) bool { return t.kindOf(cell) != types.String && t.kindOf(cell) != types.Null })
	switch {
	case found > 0 && (misfits || !sameWidth && !hasValue):
		return true, nil
	case found == 0 && (!misfits || t.ignoreErrors):
		return false, nil
	case !misfits && 2*found <= len(columns) && (hasValue && inPlace == 0 || t.rows[0].afterGap):
		// A name is a chance value out of its place, or below a row of NULLs.
		return false, nil
	}
	positions, _ := matchNames(cells, columns)
	return false, cmp.Or(checkHeader(cells), fmt.Errorf("%.100q lacks the column %q, but if this line is a header, set '%s' to 'true', and else to 'false'",
		strings.Join(cells, string(rune(t.delimiter))), columns[slices.Index(positions, -1)].Name, optionHeader))
}

// misfits reports whether a cell is text that a column cannot hold.
func (f *Format) misfits(cell string, t types.Type) bool {
	return !t.Kind.IsText() && f.kindOf(cell) == types.String && !parses([]byte(cell), t)
}

// misfitsEverywhere reports whether some column is not text, and the row has text for each such column.
func (f *Format) misfitsEverywhere(cells []string, columns []types.Field) bool {
	misfit := false
	for c, cell := range cells[:min(len(cells), len(columns))] {
		if t := columns[c].Type; !t.Kind.IsText() {
			if misfit = f.misfits(cell, t); !misfit {
				return false
			}
		}
	}
	return misfit
}

// CheckColumns refuses a column that no header names while one names another, since it would be NULL throughout.
func (f *Format) CheckColumns(ctx context.Context, fsys *fs.System, files []fs.File, columns []types.Field, partitions []string) error {
	all := slices.Clone(columns)
	for _, name := range partitions {
		all = append(all, types.Field{Name: name, Type: types.Of(types.String)})
	}
	held, undeclared, holder := make([]bool, len(columns)), []string(nil), ""
	for _, file := range files {
		l, err := fs.CachedFrom(ctx, fsys, file, f.layoutName(all, len(partitions)), func(r fs.Reader) (*layout, int, error) {
			return f.findLayout(r, all, len(partitions), &format.Buffers{})
		})
		if err != nil {
			// The scan reports it, unless it leaves this file out.
			return ctx.Err()
		}
		for c := range held {
			held[c] = held[c] || l.field(c) >= 0 && file.Size > 0
		}
		if !slices.Contains(held, false) {
			return nil
		}
		for field, name := range l.header {
			if !isBlank(name) && !slices.Contains(l.positions, field) && (holder == "" || holder == file.Path) {
				undeclared, holder = append(undeclared, strings.TrimSpace(name)), file.Path
			}
		}
	}
	if holder == "" {
		return nil
	}
	name := columns[slices.Index(held, false)].Name
	if nearest, ok := suggest.Nearest(name, undeclared); ok {
		return fmt.Errorf("%s has no column %q; did you mean %q?", holder, name, nearest)
	}
	return fmt.Errorf("%s has no column %q, and has %.200s, which the table does not declare; declare the columns with the file's names",
		holder, name, strings.Join(undeclared, ", "))
}
