package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// definition is a table as it was declared when some of its files were written. The commit record keeps it.
type definition struct {
	id     string
	text   []byte
	table  *pb.Table
	stored []types.Field
	// dialect is empty unless the format is CSV.
	dialect string
}

var parsedDefinitions = cache.New[string, *definition](cache.Limits{Entries: 1024, Bytes: 8 << 20})

// encodeDefinition returns what a commit record keeps of a resolved table: a job graph's Table in JSON, without its name and path.
func encodeDefinition(t *pb.Table) ([]byte, error) {
	options := maps.Clone(t.GetOptions())
	maps.DeleteFunc(options, func(name, _ string) bool { return name == optionInFiles || isLenient(name) })
	spaced, err := protojson.Marshal(&pb.Table{Format: strings.ToLower(t.GetFormat()), Options: options, Columns: t.GetColumns()})
	if err != nil {
		return nil, fmt.Errorf("cannot record the table's columns and options: %w", err)
	}
	// This is the form in which the record stores it, whatever spaces protojson chose.
	return json.Marshal(json.RawMessage(spaced))
}

// isLenient reports whether an option lets a reader pass over what it cannot read.
func isLenient(option string) bool { return strings.HasSuffix(option, ".ignore-parse-errors") }

// isInferred reports whether the types of a table's columns were worked out from text.
func isInferred(t *pb.Table) bool { return t.GetOptions()[inferredOption(t)] == "true" }

func inferredOption(t *pb.Table) string { return strings.ToLower(t.GetFormat()) + ".inferred" }

func parseDefinition(id string, text []byte, place string) (*definition, error) {
	if d, ok := parsedDefinitions.Get(id); ok && bytes.Equal(d.text, text) {
		return d, nil
	}
	d := &definition{id: id, text: text, table: &pb.Table{}}
	err := protojson.Unmarshal(text, d.table)
	for _, column := range d.table.GetColumns() {
		if err == nil {
			err = jobgraph.CheckType(column.GetType())
		}
	}
	if d.table.Path = place; err == nil {
		err = check(d.table)
	}
	if err == nil && len(d.table.GetColumns()) == 0 {
		err = errors.New("it has no columns")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the definition in the table's commit record is damaged: %w", place, err)
	}
	d.stored, d.dialect = storedFields(d.table), dialectOf(d.table)
	const expansion = 16
	parsedDefinitions.Put(id, d, int64(expansion*len(text)))
	return d, nil
}

// definitionsOf returns the distinct definitions of some files.
func definitionsOf(c *fs.Contents, files []fs.File) (definitions []*definition, err error) {
	for _, f := range files {
		id, text := c.Definition(f)
		if text == nil || slices.ContainsFunc(definitions, func(d *definition) bool { return d.id == id }) {
			continue
		}
		d, err := parseDefinition(id, text, f.Path)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, d)
	}
	return definitions, nil
}

// mergeDefinitions returns columns that hold the rows of files that were written under any of the definitions.
func mergeDefinitions(definitions []*definition) ([]types.Field, error) {
	first := definitions[0]
	columns := first.stored
	for _, d := range definitions[1:] {
		if d.dialect != "" && !sameNames(d.stored, first.stored, !hasHeader(d.dialect) || !hasHeader(first.dialect)) {
			return nil, fmt.Errorf("CSV files with the columns (%.200s) and with (%.200s) are no one table", namesOf(first.stored), namesOf(d.stored))
		}
		var err error
		if columns, err = mergeFields(columns, d.stored); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func mergeFields(a, b []types.Field) ([]types.Field, error) {
	merged := slices.Clone(a)
	for _, field := range b {
		at := indexOf(a, field.Name)
		if at < 0 {
			merged = append(merged, field)
			continue
		}
		wider, ok := widerOf(a[at].Type, field.Type)
		if !ok {
			return nil, fmt.Errorf("column %q is %s in some files and %s in others", field.Name, a[at].Type, field.Type)
		}
		merged[at].Type = wider
	}
	return merged, nil
}

// widerOf returns a type in which every format reads the values of both as they are.
func widerOf(a, b types.Type) (_ types.Type, ok bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Equal(b):
		return a, true
	case a.Kind == b.Kind && a.Kind.IsNested():
		fields, err := mergeFields(a.Fields(), b.Fields())
		return types.Nested(a.Kind, fields...), err == nil
	case a.Kind == b.Kind && a.Kind.IsText():
		return types.Of(a.Kind), true
	case a.Kind == b.Kind && a.Kind.HasClock():
		return types.Type{Kind: a.Kind, Precision: max(a.Precision, b.Precision)}, true
	case b.Kind == types.Decimal && (a.Kind == types.Decimal || a.Kind.IsInteger()):
		whole := int(a.Precision) - int(a.Scale)
		if a.Kind.IsInteger() {
			_, greatest := a.Kind.IntegerRange()
			whole = len(fmt.Sprint(greatest))
		}
		scale := int(max(a.Scale, b.Scale))
		wider := types.DecimalOf(max(whole, int(b.Precision)-int(b.Scale))+scale, scale)
		return wider, wider.Validate() == nil
	default:
		return b, a.Kind.IsInteger() && b.Kind.IsInteger() || b.Kind == types.Double && a.Kind.IsNumeric() && a.Kind != types.BigInt
	}
}

// indexOf finds a field by its name, in another letter case if need be.
func indexOf(fields []types.Field, name string) int {
	if at := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(fields, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
}

func namesOf(fields []types.Field) string {
	return strings.Join(xslices.Map(fields, func(f types.Field) string { return f.Name }), ", ")
}
