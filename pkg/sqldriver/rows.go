package sqldriver

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/govalue"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/pkg/client"
)

type rows struct {
	result  *client.Rows
	columns []client.Column
}

func (r *rows) Columns() []string {
	return xslices.Map(r.columns, func(column client.Column) string { return column.Name })
}

func (r *rows) Next(into []driver.Value) error {
	if !r.result.Next() {
		return cmp.Or(r.result.Err(), io.EOF)
	}
	for i, value := range r.result.Values() {
		// The scanners of decimal libraries take a string, and no type derived from it.
		if digits, ok := value.(client.Decimal); ok {
			value = string(digits)
		}
		into[i] = value
	}
	return nil
}

func (r *rows) Close() error { return r.result.Close() }

func (r *rows) typeOf(column int) types.Type {
	// The client has refused any result with a type that does not parse.
	t, _ := govalue.ParseType(r.columns[column].Type)
	return t
}

func (r *rows) ColumnTypeDatabaseTypeName(column int) string {
	name := r.columns[column].Type
	if end := strings.IndexAny(name, "(<"); end >= 0 {
		return name[:end]
	}
	return name
}

func (*rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }

func (r *rows) ColumnTypePrecisionScale(column int) (precision, scale int64, ok bool) {
	if t := r.typeOf(column); t.Kind == types.Decimal {
		return int64(t.Precision), int64(t.Scale), true
	}
	return 0, 0, false
}

func (r *rows) ColumnTypeLength(column int) (length int64, ok bool) {
	if t := r.typeOf(column); t.Kind.IsText() {
		return cmp.Or(int64(t.Precision), math.MaxInt64), true
	}
	return 0, false
}

// ColumnTypeScanType returns types that can hold NULL, as every column can.
func (r *rows) ColumnTypeScanType(column int) reflect.Type {
	switch r.typeOf(column).Kind {
	case types.Boolean:
		return reflect.TypeFor[sql.NullBool]()
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.IntervalMonths:
		return reflect.TypeFor[sql.NullInt64]()
	case types.Float, types.Double:
		return reflect.TypeFor[sql.NullFloat64]()
	case types.Decimal, types.String:
		return reflect.TypeFor[sql.NullString]()
	case types.Bytes:
		return reflect.TypeFor[[]byte]()
	case types.Date, types.Timestamp, types.TimestampLTZ:
		return reflect.TypeFor[sql.NullTime]()
	case types.Time, types.IntervalMicros:
		return reflect.TypeFor[sql.Null[time.Duration]]()
	case types.Array:
		return reflect.TypeFor[sql.Null[[]any]]()
	case types.Map:
		return reflect.TypeFor[sql.Null[[]client.Entry]]()
	case types.Row:
		return reflect.TypeFor[sql.Null[[]client.Field]]()
	default:
		return reflect.TypeFor[any]()
	}
}
