package binder

import (
	"maps"
	"math"
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/syntax"
)

var typeKinds = map[string]types.Kind{
	"BOOLEAN": types.Boolean, "BOOL": types.Boolean,
	"TINYINT": types.TinyInt, "SMALLINT": types.SmallInt, "INT": types.Int, "INTEGER": types.Int, "BIGINT": types.BigInt,
	"INT2": types.SmallInt, "INT4": types.Int, "INT8": types.BigInt, "FLOAT4": types.Float, "FLOAT8": types.Double,
	"FLOAT": types.Float, "REAL": types.Float, "DOUBLE": types.Double,
	"DECIMAL": types.Decimal, "DEC": types.Decimal, "NUMERIC": types.Decimal,
	"STRING": types.String, "TEXT": types.String, "VARCHAR": types.String, "CHAR": types.String, "CHARACTER": types.String,
	"BYTES": types.Bytes, "BLOB": types.Bytes, "BYTEA": types.Bytes, "VARBINARY": types.Bytes, "BINARY": types.Bytes,
	"DATE": types.Date, "TIME": types.Time, "TIMESTAMP": types.Timestamp, "DATETIME": types.Timestamp,
	"TIMESTAMP_LTZ": types.TimestampLTZ, "TIMESTAMP_TZ": types.TimestampLTZ, "TIMESTAMPTZ": types.TimestampLTZ,
	"ARRAY": types.Array, "MAP": types.Map, "ROW": types.Row,
}

func bindType(name *syntax.TypeName) (t types.Type, err error) {
	kind, ok := typeKinds[name.Name]
	switch {
	case !ok:
		return t, errorAt(name, "type %s is not supported%s", name.Name, didYouMean(name.Name, slices.Sorted(maps.Keys(typeKinds))))
	case kind.IsNested():
		t, err = nestedType(kind, name)
	default:
		t, err = flatType(kind, name)
	}
	if err != nil {
		return t, err
	}
	if err := t.Validate(); err != nil {
		return t, errorAt(name, "%v", err)
	}
	return t, nil
}

func flatType(kind types.Kind, name *syntax.TypeName) (types.Type, error) {
	t, most := types.Of(kind), 0
	switch kind {
	case types.Decimal:
		most = 2
	case types.String, types.Bytes, types.Time, types.Timestamp, types.TimestampLTZ:
		most = 1
	}
	t.Padded = len(name.Args) > 0 && (name.Name == "CHAR" || name.Name == "CHARACTER" || name.Name == "BINARY")
	switch args := name.Args; {
	case len(args) > most:
		return t, errorAt(name, "too many parameters for type %s", name.Name)
	case isOpenDecimal(name):
		return function.OpenDecimal(function.Arg{}), nil
	case len(args) == 0:
	case args[0] > math.MaxInt32 || kind.IsText() && args[0] == 0 || len(args) == 2 && args[1] > math.MaxInt16:
		return t, errorAt(name, "a parameter of type %s is out of range", name.Name)
	case len(args) == 2:
		t.Precision, t.Scale = int32(args[0]), int16(args[1])
	case !kind.IsText() || t.Padded || args[0] < math.MaxInt32: // Flink spells STRING as VARCHAR(2147483647)
		t.Precision = int32(args[0])
	}
	return t, nil
}

// isOpenDecimal reports whether a type is DECIMAL without a precision.
func isOpenDecimal(name *syntax.TypeName) bool {
	return typeKinds[name.Name] == types.Decimal && len(name.Args) == 0
}

// bindColumnType refuses a DECIMAL without a precision, since nothing says how many digits the column's values have.
func bindColumnType(name *syntax.TypeName) (types.Type, error) {
	if open := findOpenDecimal(name); open != nil {
		return types.Type{}, errorAt(open, "a column of type %s needs a precision and a scale, as in %[1]s(18,2)", open.Name)
	}
	return bindType(name)
}

func findOpenDecimal(name *syntax.TypeName) *syntax.TypeName {
	if isOpenDecimal(name) {
		return name
	}
	for _, part := range typeParts(name) {
		if open := findOpenDecimal(part.Type); open != nil {
			return open
		}
	}
	return nil
}

// typeParts returns the fields of a ROW, the element of an ARRAY, or the key and value of a MAP.
func typeParts(name *syntax.TypeName) []syntax.FieldType {
	parts := slices.Clone(name.Fields)
	for i, elem := range name.Elems {
		part := syntax.FieldType{Name: syntax.Ident{Text: "element"}, Type: elem}
		if name.Name == "MAP" {
			part.Name.Text = [...]string{"key", "value"}[i]
		}
		parts = append(parts, part)
	}
	return parts
}

func nestedType(kind types.Kind, name *syntax.TypeName) (types.Type, error) {
	parts := typeParts(name)
	fields := make([]types.Field, len(parts))
	seen := make(map[string]bool, len(parts))
	for i, part := range parts {
		if seen[part.Name.Text] {
			return types.Type{}, errorAt(part.Name, "field %q appears twice in the ROW", part.Name.Text)
		}
		seen[part.Name.Text] = true
		t, err := bindType(part.Type)
		if err != nil {
			return t, err
		}
		fields[i] = types.Field{Name: part.Name.Text, Type: t}
	}
	return types.Nested(kind, fields...), nil
}
