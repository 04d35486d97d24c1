package write

import (
	"reflect"

	"github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/data/types"
)

// The most digits of a DECIMAL in an INT32 and in an INT64, and the bytes of a longer one.
const (
	int32Digits, int64Digits = 9, 18
	wideBytes                = 16
)

// orderedGroup keeps its fields in the order given, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type namedNode struct {
	parquet.Node
	name string
}

func (n namedNode) Name() string { return n.name }

// Value is only for writing Go values.
func (namedNode) Value(reflect.Value) reflect.Value { return reflect.Value{} }

func groupOf(fields []types.Field) parquet.Node {
	g := orderedGroup{Group: parquet.Group{}}
	for _, f := range fields {
		node := parquet.Optional(nodeOf(f.Type))
		g.Group[f.Name], g.fields = node, append(g.fields, namedNode{node, f.Name})
	}
	return g
}

func nodeOf(t types.Type) parquet.Node {
	switch t.Kind {
	case types.Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case types.Float:
		return parquet.Leaf(parquet.FloatType)
	case types.Double:
		return parquet.Leaf(parquet.DoubleType)
	case types.Decimal:
		return parquet.Encoded(parquet.Decimal(int(t.Scale), int(t.Precision), decimalStorage(t)), &parquet.Plain)
	case types.String:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case types.Bytes:
		return parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain)
	case types.Date:
		return parquet.Date()
	case types.Time:
		return parquet.TimeAdjusted(timeUnit(t), false)
	case types.Timestamp, types.TimestampLTZ:
		return parquet.TimestampAdjusted(timeUnit(t), t.Kind == types.TimestampLTZ)
	case types.Array:
		return parquet.List(parquet.Optional(nodeOf(t.Fields()[0].Type)))
	case types.Map:
		return parquet.Map(nodeOf(t.Fields()[0].Type), parquet.Optional(nodeOf(t.Fields()[1].Type)))
	case types.Row:
		return groupOf(t.Fields())
	default:
		return parquet.Int(8 << (t.Kind - types.TinyInt))
	}
}

func timeUnit(t types.Type) parquet.TimeUnit {
	if t.HasNanos() {
		return parquet.Nanosecond
	}
	return parquet.Microsecond
}

// schemaDepth counts the levels of a column in a schema, where a list or map takes two.
func schemaDepth(t types.Type) (depth int) {
	for _, f := range t.Fields() {
		depth = max(depth, schemaDepth(f.Type))
	}
	if t.Kind == types.Array || t.Kind == types.Map {
		depth++
	}
	return depth + 1
}

func decimalStorage(t types.Type) parquet.Type {
	switch {
	case t.Precision <= int32Digits:
		return parquet.Int32Type
	case t.Precision <= int64Digits:
		return parquet.Int64Type
	default:
		return parquet.FixedLenByteArrayType(wideBytes)
	}
}

// leafPaths returns, for each Parquet column of a type, the child to take at each level of nesting.
func leafPaths(t types.Type) (paths [][]int) {
	if !t.Kind.IsNested() {
		return [][]int{nil}
	}
	for i, f := range t.Fields() {
		for _, below := range leafPaths(f.Type) {
			paths = append(paths, append([]int{i}, below...))
		}
	}
	return paths
}
