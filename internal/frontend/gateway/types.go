package gateway

import (
	"cmp"
	"fmt"
	"math"

	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
)

func appendColumns(dst []byte, columns []types.Field) []byte {
	dst = append(dst, '[')
	for c, column := range columns {
		dst = resultformat.AppendString(append(separate(dst, c, ","), `{"name":`...), column.Name)
		dst = append(appendType(append(dst, `,"logicalType":`...), column.Type), `,"comment":null}`...)
	}
	return append(dst, ']')
}

// separate appends a separator before every item but the first.
func separate(dst []byte, item int, separator string) []byte {
	if item > 0 {
		return append(dst, separator...)
	}
	return dst
}

// appendType spells a type as Flink's LogicalTypeJsonSerializer does. Every type admits NULL.
func appendType(dst []byte, t types.Type) []byte {
	begin := func(name string) []byte { return fmt.Appendf(dst, `{"type":%q,"nullable":true`, name) }
	text := func(varying, padded string) []byte {
		if t.Padded {
			return fmt.Appendf(begin(padded), `,"length":%d`, t.Precision)
		}
		return fmt.Appendf(begin(varying), `,"length":%d`, cmp.Or(t.Precision, math.MaxInt32))
	}
	timed := func(name string) []byte { return fmt.Appendf(begin(name), `,"precision":%d`, t.Precision) }
	switch fields := t.Fields(); t.Kind {
	case types.Null:
		dst = append(dst, `{"type":"NULL"`...)
	case types.Int:
		dst = begin("INTEGER")
	case types.Decimal:
		dst = fmt.Appendf(begin("DECIMAL"), `,"precision":%d,"scale":%d`, t.Precision, t.Scale)
	case types.String:
		dst = text("VARCHAR", "CHAR")
	case types.Bytes:
		dst = text("VARBINARY", "BINARY")
	case types.Time:
		dst = timed("TIME_WITHOUT_TIME_ZONE")
	case types.Timestamp:
		dst = timed("TIMESTAMP_WITHOUT_TIME_ZONE")
	case types.TimestampLTZ:
		dst = timed("TIMESTAMP_WITH_LOCAL_TIME_ZONE")
	case types.IntervalMonths:
		dst = append(begin("INTERVAL_YEAR_MONTH"), `,"precision":4,"resolution":"YEAR_TO_MONTH"`...)
	case types.IntervalMicros:
		dst = append(begin("INTERVAL_DAY_TIME"), `,"precision":6,"fractionalPrecision":3,"resolution":"DAY_TO_SECOND"`...)
	case types.Array:
		dst = appendType(append(begin("ARRAY"), `,"elementType":`...), fields[0].Type)
	case types.Map:
		dst = appendType(append(begin("MAP"), `,"keyType":`...), fields[0].Type)
		dst = appendType(append(dst, `,"valueType":`...), fields[1].Type)
	case types.Row:
		dst = append(begin("ROW"), `,"fields":[`...)
		for f, field := range fields {
			dst = resultformat.AppendString(append(separate(dst, f, ","), `{"name":`...), field.Name)
			dst = append(appendType(append(dst, `,"fieldType":`...), field.Type), '}')
		}
		dst = append(dst, ']')
	default:
		dst = begin(t.Kind.String())
	}
	return append(dst, '}')
}
