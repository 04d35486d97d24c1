package csv

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// samplesAtOnce bounds the samples that are held before they are merged.
	samplesAtOnce = 256
	// A column that has no value in any sample is looked for in so many bytes of so many of the files that go on.
	furtherBytes, furtherFiles = 32 << 20, 4
)

// union is the columns of the files so far, matched by name.
type union struct {
	columns  []types.Field
	verdicts []verdict
	// holders counts the files that have each column.
	holders []int
	files   int
	// first and widest are samples, and other is the path of a file whose names differ from the first's.
	first, widest    *sample
	firstPath, other string
	provenHeader     bool
	mixedDelimiters  bool
}

// Infer unites the columns of all the files.
func (f *Format) Infer(ctx context.Context, fsys *fs.System, files []fs.File) ([]types.Field, map[string]string, error) {
	var u union
	var partial []fs.File
	for some := range slices.Chunk(files, samplesAtOnce) {
		samples := make([]*sample, len(some))
		err := fs.Parallel(ctx, some, func(ctx context.Context, i int) (err error) {
			samples[i], err = f.sampleOf(ctx, fsys, some[i])
			return err
		})
		for i := 0; i < len(some) && err == nil; i++ {
			if err = u.add(some[i].Path, samples[i]); samples[i].partial {
				partial = append(partial, some[i])
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	switch {
	case u.first == nil:
		return nil, nil, fmt.Errorf("%s is empty, so its columns cannot be inferred; declare them with CREATE TABLE", files[0].Path)
	case !slices.Contains(u.holders, u.files), !u.provenHeader && len(u.widest.names) < len(u.columns):
		return nil, nil, fmt.Errorf("%s and %s start with other names; if these are data, set '%s' to 'false', and else declare the columns that you need with CREATE TABLE",
			u.firstPath, u.other, optionHeader)
	}
	if err := f.typeEmptyColumns(ctx, fsys, &u, partial); err != nil {
		return nil, nil, err
	}
	var untyped []string
	for c := range u.columns {
		u.columns[c].Type = u.verdicts[c].columnType()
		// Where errors are ignored, a late number is better kept as text than lost.
		if u.verdicts[c].kind == types.Null && len(partial) > 0 && !f.ignoreErrors {
			untyped = append(untyped, untypedPrefix+url.QueryEscape(u.columns[c].Name))
		}
	}
	options := map[string]string{optionInferred: "true"}
	if f.header == auto {
		options[optionHeader] = strconv.FormatBool(u.first.header)
	}
	if !f.given.delimiter && !u.mixedDelimiters {
		options[optionDelimiter] = string(rune(u.first.delimiter))
	}
	options[optionPinned] = strings.Join(append(slices.Sorted(maps.Keys(options)), untyped...), ",")
	return u.columns, options, nil
}

// typeEmptyColumns reads on in the largest files for the columns that no sample has a value of.
func (f *Format) typeEmptyColumns(ctx context.Context, fsys *fs.System, u *union, files []fs.File) error {
	var empty []types.Field
	var positions []int
	for c, v := range u.verdicts {
		if v.kind == types.Null {
			empty, positions = append(empty, u.columns[c]), append(positions, c)
		}
	}
	if len(empty) == 0 {
		return nil
	}
	slices.SortStableFunc(files, func(a, b fs.File) int { return cmp.Compare(b.Size, a.Size) })
	for _, file := range files[:min(len(files), furtherFiles)] {
		verdicts, err := f.sampleFurther(ctx, fsys, file, empty)
		if err != nil {
			return err
		}
		for i, c := range positions {
			u.verdicts[c].merge(verdicts[i])
		}
	}
	return nil
}

func (u *union) add(path string, s *sample) error {
	switch {
	case len(s.names) == 0:
		return nil
	case u.first == nil:
		u.first, u.widest, u.firstPath = s, s, path
	case s.header != u.first.header:
		return fmt.Errorf("of %s and %s, only one seems to have a header; set '%s' to 'true' or 'false', or declare the columns with CREATE TABLE",
			u.firstPath, path, optionHeader)
	case !s.header && len(s.names) != len(u.first.names):
		return fmt.Errorf("%s has %s and %s has %d, and no header says which they are; read them as separate tables",
			u.firstPath, fieldCount(len(u.first.names)), path, len(s.names))
	}
	u.files, u.provenHeader = u.files+1, u.provenHeader || s.provenHeader
	u.mixedDelimiters = u.mixedDelimiters || s.delimiter != u.first.delimiter
	if len(s.names) > len(u.widest.names) {
		u.widest = s
	}
	if u.files > 1 && slices.Equal(s.names, u.first.names) {
		for field := range s.names {
			u.merge(field, s.verdicts[field])
		}
		return nil
	}
	if u.files > 1 {
		u.other = path
	}
	positions, _ := matchNames(s.names, u.columns)
	known := make([]bool, len(s.names))
	for c, field := range positions {
		if field >= 0 {
			u.merge(c, s.verdicts[field])
			known[field] = true
		}
	}
	for field, name := range s.names {
		if !known[field] {
			u.columns, u.verdicts, u.holders = append(u.columns, types.Field{Name: name}), append(u.verdicts, s.verdicts[field]), append(u.holders, 1)
		}
	}
	return nil
}

func (u *union) merge(column int, v verdict) {
	u.verdicts[column].merge(v)
	u.holders[column]++
}

// WhyText names the first value of a column that is no number, or failing that the first that may be a code or a list.
func (f *Format) WhyText(ctx context.Context, fsys *fs.System, files []fs.File, column string) string {
	var doubtful string
	for _, file := range files {
		var certain string
		known, err := f.sampleOf(ctx, fsys, file)
		if err != nil {
			return ""
		}
		fields, _ := matchNames(known.names, []types.Field{{Name: column}})
		if fields[0] < 0 || known.verdicts[fields[0]].columnType().Kind.IsNumeric() {
			continue
		}
		_ = f.withSampler(ctx, fsys, file, func(s *sampler) error { // the sample has read the same rows
			var g guess
			return s.eachRow(s.layout, func(w *window, r *record) error {
				value := r.fields[fields[0]]
				describe := func() string { return fmt.Sprintf("%s, has %.100q", w.place(int(value.Off)), w.bytes(value)) }
				g.addField(w, value)
				switch v := g.verdict(w.Format, style{decimal: g.signs.decimal()}); {
				case certain != "" || g.kind == types.Null:
				case g.kind != types.Double:
					certain = describe()
				case doubtful == "" && v.columnType().Kind == types.String:
					doubtful = describe()
				}
				return nil
			})
		})
		if certain != "" {
			return certain
		}
	}
	return doubtful
}
