package csv

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

var errNoFirstRecord = errors.New("no record ends within the file's first MiB; is a quote left open?")

// layout is how one file is read. It follows from the file, the options and the columns alone.
type layout struct {
	// dialect is the table's format, with what this file settles.
	dialect Format
	source
	// begin is the position after the lines that are skipped unread, start that of the first row of data, and end that of any footer.
	begin, start, end int64
	// A record has width fields, and may have blank ones after them.
	width int
	// header is nil if the file has none.
	header []string
	// positions gives each column's field, or -1 if the file lacks it. It is nil if the fields are the columns.
	positions []int
	// doubtfulEnd is the position after the first record, if that was taken for data without the user saying so.
	doubtfulEnd int64
	screen
}

func (l *layout) field(column int) int {
	if l.positions == nil {
		return column
	}
	return l.positions[column]
}

func (f *Format) factName(fact string, columns []types.Field) string {
	key := appendText(append(make([]byte, 0, 256), fact...), f.key)
	for _, c := range columns {
		key = append(appendText(key, c.Name), byte(c.Type.Kind), byte(c.Type.Precision), byte(c.Type.Scale))
	}
	return string(key)
}

func (f *Format) layoutName(columns []types.Field, optional int) string {
	return f.factName("csv layout "+strconv.Itoa(optional)+" ", columns)
}

// layoutOf returns the layout that gives a table's columns, the last so many of which the file need not hold.
func (f *Format) layoutOf(file fs.Reader, columns []types.Field, optional int, buffers *format.Buffers) (*layout, error) {
	return fs.Cached(file.File(), f.layoutName(columns, optional), func() (*layout, int, error) {
		return f.findLayout(file, columns, optional, buffers)
	})
}

func (f *Format) findLayout(file fs.Reader, all []types.Field, optional int, buffers *format.Buffers) (_ *layout, size int, _ error) {
	h, err := f.readHead(file, buffers)
	if err != nil {
		return nil, 0, err
	}
	defer h.free()
	columns := all[:len(all)-optional]
	t, err := f.chooseDialect(h, columns)
	if err == nil && f.inferred && t.fit(columns) != fitsByName {
		t, err = f.chooseDialect(h, nil) // as inference did
	}
	if err != nil {
		return nil, 0, err
	}
	header, positions := false, []int(nil)
	switch {
	case f.header == no:
	case len(t.rows) > 0:
		if err = t.checkTitles(); err == nil {
			header, positions, err = t.matchHeader(all, optional)
		}
		if err != nil {
			return nil, 0, h.errorAt(t.rows[0].at, err)
		}
	case f.header == yes && t.err != nil:
		return nil, 0, t.err
	case (f.header == yes || f.skipRows > 0) && !h.whole:
		return nil, 0, h.errorAt(t.begin, errNoFirstRecord)
	}
	width := len(columns)
	if positions != nil {
		width = max(t.headerWidth(), slices.Max(append(positions, 0))+1)
	} else if optional > 0 {
		positions = slices.Repeat([]int{-1}, len(all))
		for c := range columns {
			positions[c] = c
		}
	}
	l := t.layout(h, header, width)
	l.positions = positions
	if err := l.setScreen(h, t, all, f.screened); err != nil {
		return nil, 0, err
	}
	return l, 512 + 8*(len(positions)+len(l.totalRows)) + 16*len(l.header) + 3*len(l.openings[0]) + int(min(l.start-l.begin, 64*int64(width))), nil
}

func (t *trial) layout(h *head, header bool, width int) *layout {
	l := &layout{dialect: t.Format, source: h.source, begin: t.begin, start: t.begin, end: math.MaxInt64, width: width}
	if header {
		l.start, l.header = t.rows[0].end, t.rows[0].cells[:min(width, t.width())]
	} else if len(t.rows) > 0 && t.header == auto {
		l.doubtfulEnd = t.rows[0].end
	}
	return l
}

// headerWidth leaves out the columns at the end that have neither a name nor a value.
func (t *trial) headerWidth() (width int) {
	for _, r := range t.rows {
		width = max(width, r.used)
	}
	return max(min(width, t.width()), 1)
}

// hasWidth reports whether a record has a layout's fields, and no value after them.
func (w *window) hasWidth(r *record, l *layout) bool {
	return len(r.fields) >= l.width && w.areBlank(r.fields[l.width:])
}

// eachRow calls visit with each row of a window that the layout admits. Faulty records are left for the scan to report,
// if it gets that far. Unless the window reaches the end of the text, its last record may be cut short and is left out.
func (w *window) eachRow(l *layout, whole bool, visit func(*window, *record) error) error {
	var rec record
	for {
		found, err := w.nextRecord(&rec)
		if err != nil && !isSyntaxError(err) {
			return err
		}
		if !found || !whole && w.last() && w.at == len(w.text) {
			return nil
		}
		isRow, err := w.admit(&rec, l)
		if isRow && rec.stray == 0 && w.hasWidth(&rec, l) {
			err = visit(w, &rec)
		}
		if err != nil {
			return err
		}
	}
}

// eachRow visits the rows of the sample.
func (h *head) eachRow(l *layout, visit func(*window, *record) error) error {
	w := h.window(&l.dialect, l.start)
	defer w.free()
	whole := h.whole || l.end <= w.end
	w.end = max(min(w.end, l.end), w.start)
	return w.eachRow(l, whole, visit)
}
