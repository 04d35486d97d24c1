package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
)

// style is how a column of one file spells numbers and dates. What is 0 is open, and a value that depends on it is an error.
type style struct {
	decimal byte
	// trustsPoint lets 1.234 be a fraction although the decimal separator is open.
	trustsPoint bool
	dates       dateFormat
	known       bool
}

func (s signs) decimal() byte {
	return [...]byte{signPoint: '.', signComma: ',', numberSigns: 0}[s&numberSigns]
}

func (s signs) order() dateOrder {
	return [...]dateOrder{signDayFirst: dayFirst, signMonthFirst: monthFirst, dateSigns: 0}[s&dateSigns]
}

// styleOf goes by the user's options, then by the field's own values, then by the file's other fields, and then by
// what inference saw in the table's other files. dialect is the file's.
func (f *Format) styleOf(dialect *Format, guesses []guess, field int, inferred bool) style {
	own, others := guesses[field], signs(0)
	for _, g := range guesses {
		if g.kind == types.Double {
			others |= g.signs & numberSigns
		} else if g.kind != types.String && (g.dateMark == own.dateMark || own.dateMark == 0) {
			others |= g.signs & dateSigns
		}
	}
	s := style{known: true}
	if dialect.delimiter == f.delimiter {
		s.decimal, s.dates = f.decimal, f.dates
	}
	switch {
	case f.given.decimal:
		s.decimal = f.decimal
	case own.signs&numberSigns != 0:
		s.decimal = own.signs.decimal()
	case dialect.delimiter == ',' && others&numberSigns != 0:
		// Among commas, a field such as "1,2" may be a list: it raises doubt, but proves nothing.
		s.decimal = (others &^ signComma).decimal()
	case others&numberSigns != 0:
		s.decimal = others.decimal()
	default:
		// Semicolons are what spreadsheets use where the comma is taken.
		s.trustsPoint = dialect.delimiter != ';' || f.given.delimiter && !inferred
	}
	if s.dates = f.dates; !f.given.dates {
		if proof := cmp.Or(own.signs&dateSigns, others&dateSigns); proof != 0 || dialect.delimiter != f.delimiter {
			s.dates = dateFormat{order: proof.order()}
		}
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
	case isNumeric(kind) && s.decimal != 0:
		dst, ok = f.respellNumber(dst, b, s.decimal)
	case isNumeric(kind):
		dst, ok = f.respellNumber(dst, b, '.')
		if other, otherOK = f.respellNumber(space[:0], b, ','); s.trustsPoint && ok && bytes.IndexByte(b, '.') >= 0 {
			otherOK = false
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
		if isNumeric(kind) {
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

// guessFields sums up each field of the sample's rows, and calls see, if given, with each of them.
func (h *head) guessFields(l *layout, see func(*window, *record)) ([]guess, error) {
	w := h.window(&l.dialect, l.start)
	defer w.free()
	guesses := make([]guess, l.width)
	var rec record
	for {
		found, err := w.nextRecord(&rec)
		if err != nil && !isSyntaxError(err) {
			return nil, err
		}
		// A faulty record is left for the scan to report, if it gets that far.
		if !found || !h.whole && w.last() && w.at == len(w.text) {
			return guesses, nil
		}
		if rec.stray > 0 || !w.hasWidth(&rec, l) || w.skipTotals == yes && w.isTotal(&rec) {
			continue
		}
		for i, s := range rec.fields[:l.width] {
			if !w.isNull(s) {
				guesses[i].add(w.Format, w.bytes(s))
			}
		}
		if see != nil {
			see(w, &rec)
		}
	}
}

// learnStyle samples the file, which only a value that is unusual or ambiguous calls for.
func (r *reader) learnStyle(wanted int) error {
	f, columns := r.table, r.request.Columns
	guesses, err := storage.Cached(r.file.File(), f.factName("csv fields ", columns), func() ([]guess, int, error) {
		h, err := f.readHead(r.file, r.buffers)
		if err != nil {
			return nil, 0, err
		}
		defer h.free()
		guesses, err := h.guessFields(r.layout, nil)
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

func (l *layout) field(column int) int {
	if l.positions == nil {
		return column
	}
	return l.positions[column]
}
