package csv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// sample is what the start of one file suggests. It has no names if the file has no record.
type sample struct {
	delimiter byte
	// header tells that the file has one, and provenHeader that the user or the columns' types say so.
	header, provenHeader bool
	// partial tells that the file goes on.
	partial  bool
	names    []string
	verdicts []verdict
}

// sampler holds a file's head and the layout that it has without declared columns. The layout is nil if the file has no record.
type sampler struct {
	*head
	trial  *trial
	layout *layout
	names  []string
}

// withSampler opens a file for a look at its first rows.
func (f *Format) withSampler(ctx context.Context, fsys *fs.System, file fs.File, use func(*sampler) error) error {
	r, err := fsys.Open(ctx, file)
	if err != nil {
		return err
	}
	defer r.Close()
	s := &sampler{}
	if s.head, err = f.readHead(r, &format.Buffers{}); err != nil {
		return err
	}
	defer s.free()
	switch s.trial, err = f.chooseDialect(s.head, nil); {
	case err != nil:
		return err
	case len(s.trial.rows) == 0 && !s.whole:
		return s.errorAt(s.trial.begin, errNoFirstRecord)
	case len(s.trial.rows) == 0:
		return s.trial.err
	}
	if err := s.findLayout(); err != nil {
		return err
	}
	return use(s)
}

func (s *sampler) findLayout() error {
	t := s.trial
	first, header := t.rows[0], t.hasHeader(nil)
	err := cmp.Or(t.checkTitles(), t.checkOneColumn())
	names := make([]string, t.width())
	if header {
		names, err = first.cells[:t.headerWidth()], cmp.Or(checkHeader(first.cells), err)
		if !t.given.comments && t.header == auto && looksLikeComment(first.cells[0]) && t.vote(t.rows).names == 0 {
			err = cmp.Or(err, errComment)
		}
	} else {
		if t.header == auto && t.vote(t.rows).header() == auto {
			err = cmp.Or(err, errDoubtfulHeader)
		}
		// Delimiters that end only some rows make no column.
		for _, r := range t.rows {
			names = names[:min(len(names), max(len(r.cells), t.headerWidth()))]
		}
	}
	if err != nil {
		return s.errorAt(first.at, err)
	}
	if header && !t.given.unitRows && t.hasUnits() && !t.isRemark(t.rows[1]) {
		return s.errorAt(t.rows[1].at, errUnits)
	}
	s.names, s.layout = columnNames(names), t.layout(s.head, header, len(names))
	return s.layout.setScreen(s.head, t, nil, true)
}

func (f *Format) sampleOf(ctx context.Context, fsys *fs.System, file fs.File) (*sample, error) {
	return fs.Cached(file, f.factName("csv sample ", nil), func() (*sample, int, error) {
		result, size := &sample{}, 128
		err := f.withSampler(ctx, fsys, file, func(s *sampler) error {
			guesses, err := s.guessFields()
			t := s.trial
			result.delimiter, result.names, result.header = t.delimiter, s.names, s.layout.header != nil
			result.partial = !s.whole
			result.provenHeader = t.header == yes || t.titles > 0 || t.vote(t.rows).names > 0
			for field := range guesses {
				result.verdicts = append(result.verdicts, guesses[field].verdict(&t.Format, f.styleOf(&t.Format, guesses, field, true)))
				size += 64 + len(s.names[field])
			}
			return err
		})
		return result, size, err
	})
}

// sampleFurther gives the verdicts on some columns from more of a file than its sample.
func (f *Format) sampleFurther(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) ([]verdict, error) {
	return fs.Cached(file, f.factName("csv further ", columns), func() ([]verdict, int, error) {
		verdicts := make([]verdict, len(columns))
		return verdicts, 128 * len(columns), f.withSampler(ctx, fsys, file, func(s *sampler) error {
			fields, _ := matchNames(s.names, columns)
			l, guesses := s.layout, make([]guess, s.layout.width)
			var w window
			defer w.free()
			if err := w.open(s.file, l, format.Part{End: file.Size}, s.buffers, windowBytes); err != nil {
				return err
			}
			err := w.eachRow(l, true, func(w *window, r *record) error {
				for _, field := range fields {
					if field >= 0 {
						guesses[field].addField(w, r.fields[field])
					}
				}
				if w.start > furtherBytes {
					return io.EOF
				}
				return nil
			})
			for c, field := range fields {
				if field >= 0 {
					verdicts[c] = guesses[field].verdict(w.Format, f.styleOf(w.Format, guesses, field, true))
				}
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
	})
}

// guessFields sums up each field of the sample's rows, and refuses a row that seems to be no part of the table.
func (s *sampler) guessFields() ([]guess, error) {
	l := s.layout
	guesses, totals := make([]guess, l.width), newTotalFinder(l.width)
	// footer is the error for the latest row if it is the last. spaced tells that blank lines come before each of the first two rows.
	var footer func() error
	end, rows, spaced := l.start, 0, false
	err := s.eachRow(l, func(w *window, r *record) error {
		// turned is a field that was not text before this row.
		turned, at := -1, w.start+int64(r.at)
		for i := range guesses {
			typed := guesses[i].isTyped()
			if guesses[i].addField(w, r.fields[i]); typed && guesses[i].kind == types.String {
				turned = i
			}
		}
		afterGap := at > end && w.areGap(s.text[end-s.origin:at-s.origin])
		spaced, end, footer = afterGap && rows == 0 || spaced && (afterGap || rows > 1), w.start+int64(w.at), nil
		if rows++; turned >= 0 || afterGap && !spaced || w.areBlank(r.fields[1:]) && bytes.ContainsAny(w.bytes(r.fields[0]), "(:") {
			row := w.row(r)
			if err := l.checkOddRow(row, turned >= 0, afterGap && !spaced); err != nil {
				return w.errorAt(r.at, err)
			}
			if l.mayBeFooter(row, turned >= 0) {
				footer = func() error { return s.errorAt(at, l.footerError(row)) }
			}
		}
		if l.totals == auto {
			return totals.see(w, r)
		}
		return nil
	})
	switch {
	case err != nil:
	case s.whole && footer != nil:
		err = footer()
	case s.whole:
		totals.finish()
	case totals.top != nil && len(totals.found) == 0:
		totals.found, err = l.findTotals(s.file, s.buffers)
	}
	if err == nil && len(totals.found) > 0 {
		err = (&window{source: s.source, file: s.file, buffers: s.buffers}).errorAt(int(totals.found[0]), errTotal)
	}
	return guesses, err
}

// areGap reports whether the lines between two rows are empty, rather than skipped for what they hold.
func (f *Format) areGap(lines []byte) bool {
	return strings.Trim(string(lines), string(rune(f.delimiter))+" \r\n") == ""
}

// checkOddRow looks at a row that has turned a column into text, or that follows an empty one.
func (l *layout) checkOddRow(r row, turned, afterGap bool) error {
	f := &l.dialect
	folded := func(cells []string) []string {
		names := make([]string, l.width)
		for i := range min(len(cells), l.width) {
			names[i] = FoldName(cells[i])
		}
		return slices.Sorted(slices.Values(names))
	}
	switch {
	case turned && strings.HasPrefix(r.cells[0], "#") && !f.given.comments && l.width > 1:
		return errComment
	case turned && l.header != nil && f.skipRepeats != no && slices.Equal(folded(r.cells), folded(l.header)):
		return fmt.Errorf("this row is a header in another order or spelling; keep the files that were joined here apart, or set '%s' to 'false'", optionSkipRepeats)
	case afterGap && !f.given.footerRows && l.width > 1 && (turned || r.used == 1 && isSentence(r.cells[0])):
		return l.footerError(r)
	default:
		return nil
	}
}

// mayBeFooter reports whether a row would be a note below the table, if it were the last.
func (l *layout) mayBeFooter(r row, turned bool) bool {
	if l.dialect.given.footerRows || r.used != 1 {
		return false
	}
	note := r.cells[0]
	isCount := strings.HasPrefix(note, "(") && strings.HasSuffix(note, ")") && strings.Contains(note, " row")
	return isCount || turned && isSentence(note) || l.width > 1 && strings.Contains(note, ": ")
}

func isSentence(cell string) bool { return strings.Contains(strings.TrimSpace(cell), " ") }

func (l *layout) footerError(r row) error {
	return fmt.Errorf("%.100q may start a footer below the table; set '%s' to the number of its lines, or to '0' to read them as data",
		strings.Join(r.cells[:max(r.used, 1)], string(rune(l.dialect.delimiter))), optionSkipFooter)
}
