package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/data/types"
)

// trialRows is how many records a dialect is tried on.
const trialRows = 100

// row is a copy of one of a file's first records that has a value.
type row struct {
	cells []string
	// at and end are the positions of the row and of what follows it.
	at, end int64
	// filled counts the cells that are not blank, and used those up to the last of them.
	filled, used int
	// afterGap tells that an empty row comes before it, and padded that each of its delimiters has a space beside it.
	afterGap, padded, stray bool
}

// trial is a file's first rows as one dialect reads them.
type trial struct {
	Format
	// begin is the position after the lines that are skipped unread.
	begin int64
	// rows starts after the titles.
	rows   []row
	titles int
	// maybeTitles counts the first rows if the file does not prove whether they are titles.
	maybeTitles int
	// faults counts the rows that are malformed or unlike the first in length.
	faults int
	stray  bool
	// rival is a delimiter that would divide the lines which this one leaves whole.
	rival string
	// err is what kept the next row from being read.
	err error
}

// chooseDialect settles the delimiter, the quoting and the padding. Columns, if there are any, guide the choice.
func (f *Format) chooseDialect(h *head, columns []types.Field) (*trial, error) {
	base, begin := *f, skipLines(h.text, f.skipRows)
	delimiters := []byte(",\t;|\x01")
	if !f.given.delimiter && h.isTSV() {
		base.delimiter = '\t'
	}
	if delimiter, size := separatorLine(h.text[begin:]); size > 0 && (len(columns) != 1 || f.header == yes) {
		if begin, delimiters = begin+size, nil; !f.given.delimiter && delimiter != f.quote && delimiter != f.escape {
			base.delimiter = delimiter
		}
	}
	if f.given.delimiter {
		delimiters = nil
	}
	from := h.origin + int64(begin)
	best, err := h.tryQuotings(base, from, columns)
	for _, delimiter := range delimiters {
		if err != nil || len(columns) > 0 && best.fit(columns) == fitsByName {
			break
		}
		if delimiter == base.delimiter || delimiter == f.quote || delimiter == f.escape ||
			bytes.IndexByte(h.text[:min(len(h.text), begin+64<<10)], delimiter) < 0 {
			continue
		}
		candidate := base
		candidate.delimiter = delimiter
		var t *trial
		if t, err = h.tryQuotings(candidate, from, columns); err != nil || !t.beats(best, columns) {
			continue
		}
		// Commas in a TSV are more often within its values.
		if len(columns) > 0 || !h.isTSV() || delimiter == '\t' {
			best = t
		} else if best.width() == 1 && t.faults == 0 {
			best.rival = string(rune(delimiter))
		}
	}
	return best, err
}

func (h *head) isTSV() bool { return text.Extension(h.file.File().Path) == ".tsv" }

// checkOneColumn refuses to take whole lines for values if something divides them all alike.
func (t *trial) checkOneColumn() error {
	if t.given.delimiter || t.width() != 1 || len(t.rows) < 2 && t.rival == "" {
		return nil
	}
	rival := t.rival
	for _, mark := range [...]string{"  ", " ", ":", "~", "^", "\x1f", "\x02", "\u00a6", "\u00a7", "\u00fe", "\u2502", "\u3001", "\uff0c"} {
		if rival == "" && t.isDividedBy(mark) {
			rival = mark
		}
	}
	if rival == "" {
		return nil
	}
	return fmt.Errorf("%q divides every line alike; set '%s' to the character between the fields, or to %q to read each line as one value",
		rival, optionDelimiter, t.delimiter)
}

// isDividedBy reports whether a mark gives all rows the same number of parts. One that is common in text needs a column of numbers as proof.
func (t *trial) isDividedBy(mark string) bool {
	var parts []guess
	var whole guess
	for i, r := range t.rows {
		cells := strings.Split(r.cells[0], mark)
		if mark[0] == ' ' {
			cells = slices.DeleteFunc(cells, isBlank)
		}
		if i == 0 {
			parts = make([]guess, len(cells))
		}
		if len(cells) < 2 || len(cells) != len(parts) {
			return false
		}
		for c := 0; c < len(cells) && i > 0; c++ {
			parts[c].add(&t.Format, []byte(cells[c]))
		}
		if i > 0 {
			whole.add(&t.Format, []byte(r.cells[0]))
		}
	}
	return !whole.isTyped() && (mark != " " && mark != ":" || slices.ContainsFunc(parts, func(g guess) bool { return g.kind == types.Double }))
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

// separatorLine reads the line that tells Excel the delimiter, such as sep=; and returns its length, or 0.
func separatorLine(b []byte) (delimiter byte, size int) {
	size = skipLines(b[:min(len(b), 16)], 1)
	line := bytes.Trim(b[:size], "\"\r\n")
	if len(line) != len("sep=;") || !bytes.EqualFold(line[:4], []byte("sep=")) || line[4] == 0 || line[4] >= 0x80 {
		return 0, 0
	}
	return line[4], size
}

// tryQuotings leaves the usual quoting only for one that the file uses, and that reads its first rows without a fault.
func (h *head) tryQuotings(f Format, from int64, columns []types.Field) (*trial, error) {
	usual, err := h.tryPadding(f, from, columns)
	if err != nil || f.given.quoting || f.ignoreErrors || len(usual.rows) == 0 && usual.err == nil || usual.faults == 0 && usual.fit(columns) == fitsByName {
		return usual, err
	}
	inApostrophes := func(cell string) bool { return len(cell) > 1 && cell[0] == '\'' && cell[len(cell)-1] == '\'' }
	var quotings [][2]byte
	if usual.faults > 0 && bytes.Contains(h.text, []byte(`\"`)) {
		quotings = append(quotings, [2]byte{'"', '\\'})
	}
	if usual.stray && f.delimiter == '\t' {
		quotings = append(quotings, [2]byte{0, 0})
	}
	if f.header != no && usual.width() > 1 && !slices.ContainsFunc(usual.rows[0].cells, func(c string) bool { return !inApostrophes(c) }) {
		quotings = append(quotings, [2]byte{'\'', 0})
	}
	for _, q := range quotings {
		if f.quote, f.escape = q[0], q[1]; f.delimiter == f.quote || f.delimiter == f.escape {
			continue
		}
		f.escapesQuotes = f.escape != 0
		if t, err := h.tryPadding(f, from, columns); err != nil || t.faults == 0 && (f.quote != '\'' || t.hasHeader(columns)) {
			return t, err
		}
	}
	return usual, nil
}

// tryPadding takes spaces for padding if the header has them too. Elsewhere they may be part of a value.
func (h *head) tryPadding(f Format, from int64, columns []types.Field) (*trial, error) {
	t, err := h.try(f, from, columns)
	if err != nil || f.trim != auto || len(t.rows) == 0 || !t.rows[0].padded {
		return t, err
	}
	f.trim = yes
	if trimmed, err := h.try(f, from, columns); err != nil || trimmed.hasHeader(columns) {
		return trimmed, err
	}
	return t, nil
}

// try fails only for want of memory. Faults in the text count against the dialect.
func (h *head) try(f Format, from int64, columns []types.Field) (*trial, error) {
	t := &trial{Format: f, begin: from}
	w := h.window(&t.Format, from)
	defer w.free()
	if err := w.slide(); err != nil {
		return nil, err
	}
	var rec record
	for end := from; len(t.rows) < trialRows; {
		found, err := w.nextRecord(&rec)
		if err != nil && !isSyntaxError(err) {
			return nil, err
		}
		if !h.whole && w.last() && (!found || w.at == len(w.text)) {
			break // the record may go on beyond the sample
		}
		if t.err = err; !found {
			break
		}
		// In one column, a quoted blank is a value like any other.
		if r := w.row(&rec); r.filled > 0 || len(r.cells) == 1 && w.quoted(rec.fields[0]) {
			r.afterGap, end = r.at > end, r.end
			t.rows = append(t.rows, r)
		}
	}
	if titles, proven := t.countTitles(columns); proven {
		t.rows, t.titles = t.rows[titles:], titles
	} else {
		t.maybeTitles = titles
	}
	if units := min(f.unitRows, len(t.rows)-1); units > 0 {
		t.rows[0].end = t.rows[units].end
		t.rows = slices.Delete(t.rows, 1, 1+units)
	}
	for _, r := range t.rows {
		first := t.rows[0]
		if t.stray = t.stray || r.stray; r.stray || max(r.used, first.used) > min(len(r.cells), len(first.cells)) {
			t.faults++
		}
	}
	if t.err != nil {
		t.faults++
	}
	return t, nil
}

func (w *window) row(rec *record) row {
	r := row{at: w.start + int64(rec.at), end: w.start + int64(w.at), stray: rec.stray > 0, padded: len(rec.fields) > 1}
	r.cells = w.cells(rec)
	for i, s := range rec.fields {
		if !isBlank(r.cells[i]) {
			r.filled, r.used = r.filled+1, i+1
		}
		if i > 0 && s.Len > 0 && (w.quoted(s) || r.cells[i][0] != ' ') && (w.quoted(rec.fields[i-1]) || !strings.HasSuffix(r.cells[i-1], " ")) {
			r.padded = false
		}
	}
	r.padded = r.padded && r.filled > 1
	return r
}

func (t *trial) width() int {
	if len(t.rows) == 0 {
		return 0
	}
	return len(t.rows[0].cells)
}

// The degrees to which a dialect gives a table's columns.
const (
	fitsNot = iota
	fitsMostRows
	fitsAllRows
	fitsByName
)

func (t *trial) fit(columns []types.Field) int {
	switch {
	case len(t.rows) == 0:
		return fitsNot
	case t.header != no && (namesAll(t.rows[0].cells, columns) || t.width() > 1 && namesOnly(t.rows[0].cells, columns)):
		return fitsByName
	case t.width() < len(columns) || t.rows[0].used > len(columns):
		return fitsNot
	case t.faults == 0:
		return fitsAllRows
	case 2*t.faults < len(t.rows) || len(columns) == 1:
		return fitsMostRows
	default:
		return fitsNot
	}
}

// beats prefers the delimiter that gives the columns. Without columns, it is the one that divides the rows evenly,
// then the one that skips fewest, then the one that leaves fewest values as text, then the one that gives most fields.
func (t *trial) beats(other *trial, columns []types.Field) bool {
	switch {
	case len(columns) == 1:
		return t.fit(columns) == fitsByName
	case len(columns) > 0:
		return t.fit(columns) > other.fit(columns)
	case t.width() < 2 || other.width() < 2:
		return t.width() > 1 || other.width() < 2 && other.maybeTitles == 0 && t.maybeTitles > 0 && t.delimiter != '|'
	default:
		return cmp.Or(cmp.Compare(t.faults, other.faults), cmp.Compare(t.titles, other.titles),
			cmp.Compare(t.textShare(), other.textShare()), cmp.Compare(other.width(), t.width())) < 0
	}
}

func (t *trial) textShare() float64 {
	texts, cells := 0, 0
	for _, r := range t.rows {
		for _, cell := range r.cells {
			if cells++; t.kindOf(cell) == types.String {
				texts++
			}
		}
	}
	return float64(texts) / float64(cells)
}
