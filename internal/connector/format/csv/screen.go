package csv

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
)

var (
	errEmptyRow = errors.New("this row has only delimiters; set '" + optionSkipEmpty + "' to 'true' to leave such rows out, or to 'false' to read them as NULLs")
	errRepeated = errors.New("this row is the same as the header; set '" + optionSkipRepeats + "' to 'true' to leave it out, or to 'false' to read it as data")
	errComment  = errors.New("this line may be a comment; set '" + optionComments + "' to 'true' to leave such lines out, or to 'false' to read them as data")
	errDOSEnd   = errors.New("this line starts with the DOS end-of-file byte 0x1A, but the file goes on; remove the byte")
	errMerged   = errors.New("a quoted field spans lines that are each a whole row; set '" + optionNoQuote + "' to 'true' if quotes are ordinary text, or to 'false'")
)

// screen says what becomes of the records that may be no rows of the table.
//
// Declared columns with a stated header, or with none, are how programs' output is read, and a program may write any row.
// There a record is left out only by an option, or if the columns' types prove it to be no data.
type screen struct {
	// These say whether such records are skipped or are data. With auto, they are errors.
	empties, repeats, totals choice
	// doubtsLines refuses what looks like a comment, and doubtsQuotes the quotes that may have joined rows.
	doubtsLines, doubtsQuotes bool
	// blankFrom is where the empty rows that a spreadsheet leaves below its table begin.
	blankFrom int64
	// totalRows has the ascending positions of the totals to skip.
	totalRows []int64
	// openings are how a line that repeats the header starts, without and with quotes.
	openings [2]string
}

// setScreen completes a layout. The columns are nil during inference.
func (l *layout) setScreen(h *head, t *trial, columns []types.Field, inferred bool) (err error) {
	// A writer adds an unasked header only to keep a first row that has a column's name from being taken for one.
	wary := inferred || l.header != nil && t.header == auto && (len(t.rows) < 2 || !hasAnyName(t.rows[1].cells, columns))
	settle := func(option choice, inDoubt bool) choice {
		if option == auto && !inDoubt {
			return no
		}
		return option
	}
	l.screen = screen{
		empties: settle(t.skipEmpty, inferred && l.header != nil && l.width > 1), repeats: settle(t.skipRepeats, wary), totals: settle(t.skipTotals, wary),
		doubtsLines: wary, doubtsQuotes: wary && t.delimiter == '\t' && !t.given.quoting && t.quote != 0, blankFrom: math.MaxInt64,
	}
	if t.skipEmpty == auto && t.titles > 0 && l.width > 1 {
		l.empties = yes // programs write no titles
	}
	if l.empties == auto && h.whole {
		// One such row may be the NULLs that sort last.
		rest := h.text[len(bytes.TrimRight(h.text, string(rune(t.delimiter))+" \r\n"+dosEndOfFile)):]
		if rest = rest[skipLines(rest, 1):]; bytes.Count(rest, []byte{t.delimiter}) >= 2*(l.width-1) {
			l.blankFrom = h.origin + int64(len(h.text)-len(rest))
		}
	}
	l.setRepeats(columns)
	if t.footerRows > 0 {
		l.end, err = findFooter(h, t.footerRows)
	}
	if err == nil && l.totals == yes {
		l.totalRows, err = l.findTotals(h.file, h.buffers)
	}
	return err
}

func (l *layout) setRepeats(columns []types.Field) {
	f := &l.dialect
	if l.header == nil {
		l.repeats = no
		return
	}
	if f.skipRepeats == auto && columns == nil {
		l.repeats = yes // the types will tell
	}
	for c, column := range columns {
		if field := l.field(c); f.skipRepeats == auto && field >= 0 && field < len(l.header) && f.misfits(l.header[field], column.Type) {
			l.repeats = yes
		}
	}
	quote := string(rune(f.quote))
	if l.openings = [2]string{l.header[0], quote + strings.ReplaceAll(l.header[0], quote, quote+quote) + quote}; len(l.header) > 1 {
		l.openings[0] += string(rune(f.delimiter))
	}
}

func hasAnyName(cells []string, columns []types.Field) bool {
	_, found := matchNames(cells, columns)
	return found > 0
}

// admit reports whether a record is a row of the table, and fails if that is in doubt.
func (w *window) admit(r *record, l *layout) (bool, error) {
	skip, doubt := no, error(nil)
	first, position := r.fields[0], w.start+int64(r.at)
	switch blank := w.areBlank(r.fields) && !slices.ContainsFunc(r.fields, w.quoted); {
	case blank && (len(r.fields) == 1 && l.width > 1 || position >= l.blankFrom):
		skip = yes
	case blank:
		skip, doubt = l.empties, errEmptyRow
	case r.doubt != nil:
		skip, doubt = auto, r.doubt
	case l.repeats != no && w.repeatsHeader(r, l):
		skip, doubt = l.repeats, errRepeated
	case l.totals == yes && w.isTotal(r, l):
		skip = yes
	case l.doubtsLines && w.text[r.at] == '#' && !w.given.comments && looksLikeComment(string(w.bytes(first))):
		skip, doubt = auto, errComment
	case l.doubtsLines && w.text[r.at] == dosEndOfFile[0]:
		skip, doubt = auto, errDOSEnd
	case l.doubtsQuotes && w.joinsRows(r, l):
		skip, doubt = auto, errMerged
	}
	if skip == auto {
		return false, w.errorAt(r.at, doubt)
	}
	return skip == no, nil
}

func (w *window) repeatsHeader(r *record, l *layout) bool {
	if len(r.fields) < len(l.header) {
		return false
	}
	for i, name := range l.header {
		if string(w.bytes(r.fields[i])) != name {
			return false
		}
	}
	return true
}

// joinsRows reports whether a record has several lines, each of which would have the table's fields if quotes were text.
func (w *window) joinsRows(r *record, l *layout) bool {
	fields, lines := 0, 1
	for _, s := range r.fields {
		if fields++; !w.quoted(s) {
			continue
		}
		for _, c := range w.bytes(s) {
			switch {
			case c == w.delimiter:
				fields++
			case isLineEnd(c) && fields == l.width:
				fields, lines = 1, lines+1
			case isLineEnd(c) && (fields > 1 || lines == 1):
				return false
			}
		}
	}
	return lines > 1 && fields == l.width
}

// mayBeNoRow reports whether a line of the right length must go through the general parser and admit.
func (l *layout) mayBeNoRow(line []byte) bool {
	startsWith := func(s string) bool { return len(line) >= len(s) && string(line[:len(s)]) == s }
	switch {
	case startsWith(byteOrderMark), l.repeats != no && (startsWith(l.openings[0]) || startsWith(l.openings[1])):
		return true
	case l.doubtsLines && (startsWith("# ") || startsWith("##") || startsWith(dosEndOfFile)):
		return true
	case l.empties == no:
		return false
	}
	for _, c := range line {
		if c != l.dialect.delimiter && c != ' ' && c != '\r' {
			return false
		}
	}
	return true
}

// watchList picks by their first two bytes the few lines that are worth a call of mayBeNoRow.
// Each kind of start has a bit, which is set in both tables for the bytes that it has.
type watchList [2][256]uint8

func (l *layout) watchList() (list watchList) {
	const anySecond = 1
	starts := []string{byteOrderMark, "# ", "##", dosEndOfFile}
	if l.empties != no {
		starts = append(starts, string(rune(l.dialect.delimiter)), " ", "\r", "\n")
	}
	if l.repeats != no {
		starts = append(starts, l.openings[:]...)
	}
	for c := range list[1] {
		list[1][c] = anySecond
	}
	bit := uint8(anySecond)
	for _, s := range starts {
		if len(s) == 1 {
			list[0][s[0]] |= anySecond
		} else if bit <<= 1; len(s) > 1 {
			list[0][s[0]] |= bit
			list[1][s[1]] |= bit
		}
	}
	return list
}

// has may read into the padding after the text.
func (list *watchList) has(line []byte) bool {
	line = line[:2]
	return list[0][line[0]]&list[1][line[1]] != 0
}
