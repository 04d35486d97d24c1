package csv

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
)

var errNoFirstRecord = errors.New("no record ends within the file's first MiB; is a quote left open?")

// layout is how one file is read. It follows from the file's head, the options and the columns alone.
type layout struct {
	// dialect is the table's format, with what this file settles.
	dialect Format
	source
	// begin is the position after the lines that are skipped unread, and start that of the first row of data.
	begin, start int64
	// A record has width fields, and may have spare empty ones after them.
	width, spare int
	// positions gives each column's field, unless they are in order.
	positions []int
	// doubtfulEnd is the position after the first record, if that was taken for data without the user saying so.
	doubtfulEnd int64
	// skipsEmpty tells that a row of bare delimiters is no row of NULLs.
	skipsEmpty bool
}

func (f *Format) factName(fact string, columns []types.Field) string {
	key := appendText(append(make([]byte, 0, 256), fact...), f.key)
	for _, c := range columns {
		key = append(appendText(key, c.Name), byte(c.Type.Kind), byte(c.Type.Precision), byte(c.Type.Scale))
	}
	return string(key)
}

// layoutOf returns the layout that gives a table's columns.
func (f *Format) layoutOf(file storage.Reader, all []types.Field, optional int, buffers *format.Buffers) (*layout, error) {
	return storage.Cached(file.File(), f.factName("csv layout "+strconv.Itoa(optional)+" ", all), func() (*layout, int, error) {
		columns := all[:len(all)-optional]
		h, err := f.readHead(file, buffers)
		if err != nil {
			return nil, 0, err
		}
		defer h.free()
		t, err := f.chooseDialect(h, columns)
		if err != nil {
			return nil, 0, err
		}
		header, positions := false, []int(nil)
		switch {
		case f.header == no:
		case len(t.rows) > 0:
			if header, positions, err = t.matchHeader(t.rows[0].cells, columns); err != nil {
				return nil, 0, h.errorAt(t.rows[0].at, err)
			}
		case f.header == yes && t.err != nil:
			return nil, 0, t.err
		case (f.header == yes || f.skipRows > 0) && !h.whole:
			return nil, 0, h.errorAt(t.begin, errNoFirstRecord)
		}
		width := len(columns)
		if positions != nil {
			width = max(t.headerWidth(), slices.Max(positions)+1)
		}
		if optional > 0 {
			named := slices.Repeat([]int{-1}, len(all))
			if positions != nil {
				named, _ = matchNames(t.rows[0].cells, all)
				width = max(width, slices.Max(named)+1)
			}
			for c := len(positions); c < len(columns); c++ {
				positions = append(positions, c)
			}
			positions = append(positions, named[len(columns):]...)
		}
		l := t.layout(h, header, width, f.inferred)
		l.positions = positions
		return l, 256 + 8*len(positions), nil
	})
}

func (t *trial) layout(h *head, header bool, width int, inferred bool) *layout {
	l := &layout{dialect: t.Format, source: h.source, begin: t.begin, start: t.begin, width: width}
	data := t.rows
	if header {
		l.start, data = data[0].end, data[1:]
	} else if len(data) > 0 && t.header == auto {
		l.doubtfulEnd = data[0].end
	}
	if usual := usualWidth(data); usual > width && !slices.ContainsFunc(data, func(r row) bool { return r.used > width }) {
		l.spare = usual - width
	} else if header && t.rows[0].used <= width {
		l.spare = max(t.width()-width, 0)
	}
	// Spreadsheets save their empty rows as bare delimiters, which is also how programs write a row of NULLs.
	l.skipsEmpty = t.skipEmpty == yes || t.skipEmpty == auto && width > 1 && header && (t.titled || inferred && !isQueryOutput(h.file.File().Path))
	return l
}

// isQueryOutput reports whether a file has the name that query engines give to what they write.
func isQueryOutput(name string) bool { return strings.HasPrefix(path.Base(name), "part-") }

// headerWidth leaves out the columns at the end that have neither a name nor a value.
func (t *trial) headerWidth() (width int) {
	for _, r := range t.rows {
		width = max(width, r.used)
	}
	return max(min(width, t.width()), 1)
}

func (h *head) errorAt(position int64, err error) error {
	return h.window(nil, position).errorAt(0, err)
}

// checkHeader refuses names that are not text.
func checkHeader(cells []string) error {
	for _, cell := range cells {
		if !utf8.ValidString(cell) {
			return encodingError([]byte(cell))
		}
	}
	return nil
}

func encodingError(b []byte) error {
	return fmt.Errorf("%.100q is not valid UTF-8; set '%s' to the file's encoding, such as 'windows-1252'", b, optionEncoding)
}
