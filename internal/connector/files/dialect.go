package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/csv"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// A dialect is the options under which a CSV file was written, as a URL's query. It leaves out those that have
// the writer's default, other than the header. A file whose dialect is known is read without a guess.

const (
	optionHeader    = "csv.header"
	optionDelimiter = "csv.field-delimiter"
	optionDecimal   = "csv.decimal-separator"
	optionThousands = "csv.thousands-separator"
	optionQuote     = "csv.quote-character"
	optionNoQuote   = "csv.disable-quote-character"
	optionEscape    = "csv.escape-character"
	optionNull      = "csv.null-literal"
	optionPinned    = "csv.inferred-options"
)

// writtenByDefault states all that a reader would otherwise work out from the file.
var writtenByDefault = [][2]string{
	{optionDelimiter, ","}, {optionNoQuote, "false"}, {optionDecimal, "."}, {"csv.encoding", "utf-8"}, {"csv.skip-rows", "0"}, {"csv.unit-rows", "0"},
	{"csv.skip-empty-rows", "false"}, {"csv.skip-total-rows", "false"}, {"csv.trim-spaces", "false"}, {"csv.allow-comments", "false"},
	{"csv.skip-footer-rows", "0"}, {"csv.skip-repeated-headers", "false"},
}

// dialectOf returns the dialect in which a table is written, or "" if it is not CSV.
func dialectOf(t *pb.Table) string {
	if !isFormat(t, "csv") {
		return ""
	}
	options := t.GetOptions()
	dialect := url.Values{optionHeader: {strconv.FormatBool(strings.EqualFold(options[optionHeader], "true"))}}
	for name, usual := range map[string]string{optionDelimiter: ",", optionQuote: `"`, optionEscape: ""} {
		if value := cmp.Or(format.Unescape(options[name]), usual); value != usual {
			dialect.Set(name, value)
		}
	}
	if strings.EqualFold(options[optionNoQuote], "true") {
		dialect.Set(optionNoQuote, "true")
	}
	if options[optionDecimal] == "," || options[optionThousands] == "." {
		dialect.Set(optionDecimal, ",")
	}
	if null := options[optionNull]; null != "" {
		dialect.Set(optionNull, null)
	}
	return dialect.Encode()
}

func optionsIn(dialect string) map[string]string {
	values, _ := url.ParseQuery(dialect) // dialectOf encoded it
	options := make(map[string]string, len(values))
	for name := range values {
		options[name] = values.Get(name)
	}
	return options
}

func hasHeader(dialect string) bool { return strings.Contains(dialect, optionHeader+"=true") }

// statedOptions returns the format's options less those that are left open, or that inference added.
func statedOptions(t *pb.Table) map[string]string {
	options, pinned := maps.Clone(FormatOptions(t)), strings.Split(t.GetOptions()[optionPinned], ",")
	maps.DeleteFunc(options, func(name, value string) bool {
		return strings.EqualFold(value, "auto") && name != optionNull || name == inferredOption(t) || name == optionPinned || slices.Contains(pinned, name)
	})
	return options
}

// withDialect returns options in which a dialect settles those that a table leaves open.
func withDialect(t *pb.Table, dialect string) map[string]string {
	options, stated := optionsIn(dialect), statedOptions(t)
	maps.Copy(options, stated)
	if thousands := stated[optionThousands]; thousands == "." || thousands == "," {
		options[optionDecimal] = cmp.Or(stated[optionDecimal], strings.Trim(".,", thousands))
	}
	return options
}

// dialectDifference names an option in which two dialects differ, or returns "".
func dialectDifference(existing, wanted string) string {
	a, b := optionsIn(existing), optionsIn(wanted)
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a[name] != b[name] {
			return fmt.Sprintf("with '%s' = '%s'", name, a[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b)) {
		if a[name] != b[name] {
			return fmt.Sprintf("without '%s' = '%s'", name, b[name])
		}
	}
	return ""
}

// formats has a table's format, and the same for each dialect of its files.
type formats struct {
	table     *pb.Table
	plain     format.Format
	byDialect map[string]format.Format
}

func (f *formats) of(dialect string) (format.Format, error) {
	if dialect == "" || !isFormat(f.table, "csv") {
		return f.plain, nil
	}
	if known := f.byDialect[dialect]; known != nil {
		return known, nil
	}
	options := withDialect(f.table, dialect)
	for _, option := range writtenByDefault {
		options[option[0]] = cmp.Or(options[option[0]], option[1])
	}
	built, err := newFormat("csv", options)
	if err != nil {
		return nil, fmt.Errorf("%s was written with other options than the table has: %w", f.table.GetPath(), err)
	}
	if f.byDialect == nil {
		f.byDialect = map[string]format.Format{}
	}
	f.byDialect[dialect] = built
	return built, nil
}

// SpecForAppend implements connector.Inferred. The CSV options that the table leaves open are set as its files have them.
func (t *Table) SpecForAppend(ctx context.Context) *pb.Table {
	spec := t.spec
	if !isFormat(spec, "csv") || isInferred(spec) {
		return spec
	}
	s, err := t.list(ctx, time.UTC, fs.Pruner{})
	if err != nil {
		return spec
	}
	var dialect string
	if others := undefined(&s.Contents, s.Files); len(s.definitions) > 0 {
		dialect = s.definitions[0].dialect
	} else if len(others) > 0 {
		columns, learnt, err := s.formats.plain.Infer(ctx, s.fsys, others[:1])
		if err == nil && learnt[optionHeader] == "true" && sameNames(columns, storedFields(spec), false) {
			dialect = dialectOf(&pb.Table{Format: "csv", Options: map[string]string{optionHeader: "true", optionDelimiter: learnt[optionDelimiter]}})
		}
	}
	return &pb.Table{Name: spec.GetName(), Path: spec.GetPath(), Format: spec.GetFormat(), Columns: spec.GetColumns(), Options: WithPartitions(withDialect(spec, dialect), partitionNames(spec))}
}

// sameNames reports whether two lists of columns have the same names as a CSV header matches them, and in the same order if need be.
func sameNames(a, b []types.Field, ordered bool) bool {
	fold := func(f types.Field) string { return csv.FoldName(f.Name) }
	x, y := xslices.Map(a, fold), xslices.Map(b, fold)
	if !ordered {
		slices.Sort(x)
		slices.Sort(y)
	}
	return slices.Equal(x, y)
}
