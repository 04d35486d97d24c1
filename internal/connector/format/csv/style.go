package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// style is how a column of one file spells numbers and dates. What is 0 is open, and a value that depends on it is an error.
type style struct {
	decimal byte
	// trusted is the separator that marks a fraction in 1.234 or 1,234, although the decimal separator is open.
	trusted byte
	dates   dateFormat
	known   bool
}

func (s signs) decimal() byte {
	return [...]byte{signPoint: '.', signComma: ',', numberSigns: 0}[s&numberSigns]
}

func (s signs) order() dateOrder {
	return [...]dateOrder{signDayFirst: dayFirst, signMonthFirst: monthFirst, dateSigns: 0}[s&dateSigns]
}

// styleOf goes by the user's options, then by the field's own values, and then by the file's other fields. dialect is the file's.
func (f *Format) styleOf(dialect *Format, guesses []guess, field int, inferred bool) style {
	own, others := guesses[field], signs(0)
	for _, g := range guesses {
		if g.kind == types.Double {
			others |= g.signs & numberSigns
		} else if g.kind != types.String && (g.dateMark == own.dateMark || own.dateMark == 0) {
			others |= g.signs & dateSigns
		}
	}
	s := style{known: true, dates: f.dates}
	if !f.given.dates {
		s.dates.order = cmp.Or(own.signs&dateSigns, others&dateSigns).order()
	}
	switch others &= numberSigns; {
	case f.given.decimal:
		s.decimal = f.decimal
	case own.signs&numberSigns != 0:
		s.decimal = own.signs.decimal()
	case others == signPoint, others == numberSigns && dialect.delimiter == ',':
		s.decimal = '.'
	case f.decimal != 0 && dialect.delimiter == f.delimiter:
		s.decimal = f.decimal
	case others == 0 && (dialect.delimiter != ';' || f.given.delimiter && !inferred):
		// Semicolons are what spreadsheets use where the comma is taken.
		s.trusted = '.'
	case others == signComma && dialect.delimiter == ';':
		// Another field's 1,2 may be a list, so it never turns a point into a mark between thousands.
		s.trusted = ','
	}
	return s
}

// errUnreadable stands for a value that no convention can read.
var errUnreadable = errors.New("unreadable")

// respell appends a value as programs write it.
func (f *Format) respell(dst, b []byte, kind types.Kind, s style) ([]byte, error) {
	var space [48]byte
	var other []byte
	var ok, otherOK bool
	switch {
	case kind == types.Time:
		dst, ok = respellClock(dst, b)
	case kind.IsNumeric() && s.decimal != 0:
		dst, ok = f.respellNumber(dst, b, s.decimal)
	case kind.IsNumeric():
		dst, ok = f.respellNumber(dst, b, '.')
		other, otherOK = f.respellNumber(space[:0], b, ',')
		if ok && otherOK && s.trusted != 0 && bytes.IndexByte(b, s.trusted) >= 0 {
			ok, otherOK = s.trusted == '.', s.trusted == ','
		}
	case s.dates.order != 0:
		dst, _, ok = s.dates.respell(dst, b)
	default:
		dst, _, ok = dateFormat{order: dayFirst}.respell(dst, b)
		other, _, otherOK = dateFormat{order: monthFirst}.respell(space[:0], b)
	}
	switch {
	case ok && otherOK && !bytes.Equal(dst, other):
		fix := "set '" + optionDateFormat + "' to 'dd/MM/yyyy' or 'MM/dd/yyyy'"
		if kind.IsNumeric() {
			fix = "set '" + optionDecimal + "' to '.' or ','"
		}
		return dst, fmt.Errorf("%.100q may mean %.100s or %.100s, and the file's first rows do not settle which; %s", b, string(dst), string(other), fix)
	case ok:
		return dst, nil
	case otherOK:
		return append(dst[:0], other...), nil
	default:
		return dst, errUnreadable
	}
}

// learnStyle samples the file, which only a value that is unusual or ambiguous calls for.
func (r *reader) learnStyle(wanted int) error {
	f, columns := r.table, r.request.Columns
	guesses, err := fs.Cached(r.file.File(), f.factName("csv fields ", columns), func() ([]guess, int, error) {
		h, err := f.readHead(r.file, r.buffers)
		if err != nil {
			return nil, 0, err
		}
		defer h.free()
		guesses := make([]guess, r.layout.width)
		err = h.eachRow(r.layout, func(w *window, rec *record) error {
			for i := range guesses {
				guesses[i].addField(w, rec.fields[i])
			}
			return nil
		})
		for c := 0; c < len(columns) && err == nil && !f.inferred; c++ {
			if columns[c].Type.Kind.IsText() && r.layout.field(c) >= 0 {
				guesses[r.layout.field(c)] = guess{kind: types.String}
			}
		}
		return guesses, 64 * len(guesses), err
	})
	if err == nil {
		r.styles[wanted] = f.styleOf(r.Format, guesses, r.layout.field(r.request.Wanted[wanted]), f.inferred)
	}
	return err
}
