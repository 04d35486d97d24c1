package csv

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
)

// inferenceFiles is the most files of a table that are sampled.
const inferenceFiles = 8

// sample is what the start of one file suggests. It has no names if the file has no record.
type sample struct {
	path    string
	dialect Format
	header  bool
	names   []string
	guesses []guess
}

// Infer takes the names from the first file that has a record, and the types from the first few.
func (f *Format) Infer(ctx context.Context, files []storage.File) ([]types.Field, map[string]string, error) {
	samples, err := f.sampleFiles(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	first := samples[0]
	pinned, options := f.pin(samples)
	columns := make([]types.Field, len(first.names))
	for c, name := range first.names {
		columns[c].Name = name
	}
	verdicts := make([]verdict, len(columns))
	for _, s := range samples {
		positions, found := matchNames(s.names, columns)
		if found < len(columns) || len(s.names) > found {
			return nil, nil, fmt.Errorf("%s has the columns %.200s, but %s has %.200s; declare those that you need with CREATE TABLE",
				s.path, strings.Join(s.names, ", "), first.path, strings.Join(first.names, ", "))
		}
		for c, field := range positions {
			verdicts[c].merge(s.guesses[field].verdict(&s.dialect, pinned.styleOf(&s.dialect, s.guesses, field, true)))
		}
	}
	for c := range columns {
		columns[c].Type = verdicts[c].columnType()
	}
	return columns, options, nil
}

// sampleFiles holds the later files to the first one's choice of a header, as their scans will.
func (f *Format) sampleFiles(ctx context.Context, files []storage.File) (samples []*sample, err error) {
	next := *f
	for _, file := range files {
		s, err := storage.Cached(file, next.factName("csv sample "+strconv.Itoa(int(next.header)), nil), func() (*sample, int, error) {
			return next.sample(ctx, file)
		})
		if err != nil {
			return nil, err
		}
		if len(s.names) == 0 {
			continue
		}
		if next.header = no; s.header {
			next.header = yes
		}
		if samples = append(samples, s); len(samples) == inferenceFiles {
			break
		}
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("%s is empty, so its columns cannot be inferred; declare them with CREATE TABLE", files[0].Path)
	}
	return samples, nil
}

// pin returns the options that hold what the samples agree on, and the format that has them.
func (f *Format) pin(samples []*sample) (*Format, map[string]string) {
	pinned, first := *f, samples[0]
	options := map[string]string{optionHeader: strconv.FormatBool(first.header), optionInferred: "true"}
	var names []string
	set := func(name, value string) {
		options[name], names = value, append(names, name)
		_ = pinned.set(name, value, false) // the values are valid
	}
	if !f.given.delimiter {
		set(optionDelimiter, string(rune(first.dialect.delimiter)))
	}
	var proof signs
	for _, s := range samples {
		for _, g := range s.guesses {
			if s.dialect.delimiter == pinned.delimiter && g.kind != types.String {
				proof |= g.signs
			}
		}
	}
	if decimal := proof.decimal(); decimal != 0 && decimal != pinned.delimiter && !f.given.decimal {
		set(optionDecimal, string(rune(decimal)))
	}
	if order := proof.order(); order != 0 && !f.given.dates && !mixesDateMarks(samples) {
		set(optionDateFormat, [...]string{dayFirst: "dd/MM/yyyy", monthFirst: "MM/dd/yyyy"}[order])
	}
	if len(names) > 0 {
		options[optionPinned] = strings.Join(names, ",")
	}
	return &pinned, options
}

func mixesDateMarks(samples []*sample) bool {
	var marks []byte
	for _, s := range samples {
		for _, g := range s.guesses {
			if g.dateMark != 0 && g.kind != types.String {
				marks = append(marks, g.dateMark)
			}
		}
	}
	return len(slices.Compact(marks)) > 1
}

func (f *Format) sample(ctx context.Context, file storage.File) (*sample, int, error) {
	r, err := storage.Open(ctx, file)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	h, err := f.readHead(r, &format.Buffers{})
	if err != nil {
		return nil, 0, err
	}
	defer h.free()
	t, err := f.chooseDialect(h, nil)
	switch {
	case err != nil:
		return nil, 0, err
	case len(t.rows) == 0 && !h.whole:
		return nil, 0, h.errorAt(t.begin, errNoFirstRecord)
	case len(t.rows) == 0:
		return &sample{}, 0, t.err
	}
	s, first := &sample{path: file.Path, dialect: t.Format, header: t.hasHeader(nil)}, t.rows[0]
	names := make([]string, len(first.cells))
	if s.header {
		names, err = first.cells[:t.headerWidth()], checkHeader(first.cells)
	} else if f.header == auto && t.vote(t.rows).isTied() {
		err = errors.New("this line has both names and values, so it may or may not be a header; set '" + optionHeader + "' to 'true' or 'false'")
	}
	if err != nil {
		return nil, 0, h.errorAt(first.at, err)
	}
	if s.header && !f.given.unitRows && !isQueryOutput(file.Path) && t.hasUnits() {
		return nil, 0, h.errorAt(t.rows[1].at, errors.New("this row looks like units or a second header; set '"+optionUnitRows+"' to '1' to leave it out, or to '0' to read it as data"))
	}
	s.names = columnNames(names)
	var see func(*window, *record)
	totals := totalFinder{sums: make([][2]float64, len(names))}
	if f.skipTotals == auto && s.header && !isQueryOutput(file.Path) {
		see = totals.see
	}
	if s.guesses, err = h.guessFields(t.layout(h, s.header, len(names), true), see); err == nil {
		err = totals.err
	}
	return s, 256 + 96*len(s.names) + int(first.end-first.at), err
}
