package flight

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql"
)

// doubleDigits is how many decimal digits survive a trip through a float64.
const doubleDigits = 15

// paramSchema announces the types in which drivers send ordinary values whole. Arrow's JDBC driver fills vectors of these types
// without converting: it writes milliseconds into any unit of time, keeps the low bits of an integer that does not fit, and refuses
// a decimal of another scale. Other clients send the types that they have, and lose nothing.
func paramSchema(places []types.Type, zone *time.Location) *arrow.Schema {
	fields := make([]arrow.Field, len(places))
	for i, t := range places {
		t = widened(t)
		carrier := resultformat.ArrowType(t, zone)
		if t.Kind.HasClock() {
			t.Precision, carrier = 3, inMilliseconds(carrier)
		}
		fields[i] = arrow.Field{Name: fmt.Sprint("parameter_", i+1), Type: carrier, Nullable: true, Metadata: typeMetadata(t).Metadata()}
	}
	return arrow.NewSchema(fields, nil)
}

func widened(t types.Type) types.Type {
	switch {
	case t.Kind == types.TinyInt, t.Kind == types.SmallInt, t.Kind == types.Int:
		return types.Of(types.BigInt)
	case t.Kind == types.Float, travelsAsDouble(t):
		return types.Of(types.Double)
	case t.Kind == types.Decimal:
		return types.DecimalOf(maxDigits, int(t.Scale))
	}
	return t
}

func travelsAsDouble(t types.Type) bool {
	return t.Kind == types.Decimal && t.Precision <= doubleDigits
}

func inMilliseconds(t arrow.DataType) arrow.DataType {
	if timestamp, ok := t.(*arrow.TimestampType); ok {
		return &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: timestamp.TimeZone}
	}
	return arrow.FixedWidthTypes.Time32ms
}

// restoreDecimal turns a double that stands for a decimal back into one, so that arithmetic with it is exact.
// One with more digits than a double keeps was never such a decimal.
func restoreDecimal(p sql.Param, place types.Type) sql.Param {
	if !travelsAsDouble(place) || p.Type != types.Double.String() {
		return p
	}
	if p.Null {
		return sql.Param{Type: place.String(), Null: true}
	}
	value, err := strconv.ParseFloat(p.Text, 64)
	text := strconv.FormatFloat(value, 'f', -1, 64)
	digits := strings.Trim(strings.NewReplacer("-", "", ".", "").Replace(text), "0")
	if err != nil || strings.ContainsAny(text, "IN") || len(digits) > doubleDigits || len(text) > maxDigits {
		return p
	}
	return sql.Param{Type: types.Decimal.String(), Text: text}
}
