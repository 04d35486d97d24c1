package sql

import (
	"maps"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/redact"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// showCreate returns a statement that makes the same object again, whatever the current database is.
func (r *run) showCreate(s *syntax.Show) (Outcome, error) {
	o, _, err := r.env.Find(s.Name)
	if err != nil {
		return Outcome{}, err
	}
	kind := strings.ToUpper(o.Kind())
	if o.Database == catalog.InformationSchema {
		return Outcome{}, syntax.Errorf(s.Name.Position(), "%q is built in; use DESCRIBE", o.Name)
	}
	if string(s.Kind) != "CREATE "+kind {
		return Outcome{}, syntax.Errorf(s.Name.Position(), "%q is a %s; use SHOW CREATE %s", o.Name, o.Kind(), kind)
	}
	if o.Temporary {
		kind = "TEMPORARY " + kind
	}
	text := "CREATE " + kind + " " + quoteNames(".", catalog.DefaultCatalog, o.Database, o.Name)
	if o.View != nil {
		if len(o.View.Columns) > 0 {
			text += " (\n  " + quoteNames(",\n  ", o.View.Columns...) + "\n)"
		}
		return textResult(text + commentClause("\n", o.Comment) + "\nAS " + o.View.Query + "\n"), nil
	}
	text += tableElements(o.Table) + commentClause("\n", o.Comment)
	if len(o.Table.PartitionedBy) > 0 {
		text += "\nPARTITIONED BY (" + quoteNames(", ", o.Table.PartitionedBy...) + ")"
	}
	return textResult(text + withClause(o.Table)), nil
}

func tableElements(t *catalog.Table) string {
	var elements []string
	for _, c := range t.Columns {
		element := binder.Quote(c.Name) + " " + declaredType(c.Type.Type)
		if c.NotNull {
			element += " NOT NULL"
		}
		elements = append(elements, element+commentClause(" ", c.Comment))
	}
	if len(t.PrimaryKey) > 0 {
		elements = append(elements, "PRIMARY KEY ("+quoteNames(", ", t.PrimaryKey...)+") NOT ENFORCED")
	}
	if elements == nil {
		return ""
	}
	return " (\n  " + strings.Join(elements, ",\n  ") + "\n)"
}

// declaredType spells text without a limit as Flink does here.
func declaredType(t types.Type) string {
	switch {
	case t.Equal(types.Of(types.String)):
		return "VARCHAR(2147483647)"
	case t.Equal(types.Of(types.Bytes)):
		return "VARBINARY(2147483647)"
	default:
		return t.String()
	}
}

func withClause(t *catalog.Table) string {
	options := map[string]string{"connector": "filesystem", "path": t.Path}
	if t.Path == "" {
		// A connector without files is held as the format.
		options, t = map[string]string{"connector": t.Format}, &catalog.Table{Options: t.Options}
	}
	if t.Format != "" {
		options["format"] = t.Format
	}
	maps.Copy(options, t.Options)
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		value := options[key]
		// The options of a generated column bear its name, which may be any word.
		if !strings.HasPrefix(key, "fields.") {
			value = redact.Value(key, value)
		}
		pairs = append(pairs, quoteString(key)+" = "+quoteString(value))
	}
	return "\nWITH (\n  " + strings.Join(pairs, ",\n  ") + "\n)\n"
}

func commentClause(before, comment string) string {
	if comment == "" {
		return ""
	}
	return before + "COMMENT " + quoteString(comment)
}

func quoteString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func quoteNames(separator string, names ...string) string {
	return strings.Join(xslices.Map(names, binder.Quote), separator)
}
