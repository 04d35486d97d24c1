package minicluster

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/types"
)

// Decimal is an exact number in plain digits, such as "-12.50".
type Decimal string

func paramOf(value any) (sql.Param, error) {
	switch v := value.(type) {
	case nil:
		return sql.Param{Null: true}, nil
	case bool:
		return sql.Param{Type: "BOOLEAN", Text: fmt.Sprint(v)}, nil
	case int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64:
		return sql.Param{Text: fmt.Sprint(v)}, nil
	case float32:
		return floatParam(float64(v), types.Float), nil
	case float64:
		return floatParam(v, types.Double), nil
	case Decimal:
		return sql.Param{Type: "DECIMAL", Text: string(v)}, nil
	case string:
		if !utf8.ValidString(v) {
			return sql.Param{}, errors.New("the string is not valid UTF-8; pass a []byte")
		}
		return sql.Param{Type: "STRING", Text: v}, nil
	case []byte:
		return sql.Param{Type: "BYTES", Text: base64.StdEncoding.EncodeToString(v), Null: v == nil}, nil
	case time.Time:
		return sql.Param{Type: "TIMESTAMP_LTZ(6)", Text: v.UTC().Format("2006-01-02 15:04:05.000000Z07:00")}, nil
	default:
		return sql.Param{}, fmt.Errorf("a %T has no SQL type", value)
	}
}

func floatParam(value float64, kind types.Kind) sql.Param {
	return sql.Param{Type: kind.String(), Text: lexical.Format(types.Value{Float: value}, types.Of(kind))}
}

func goValue(v types.Value, t types.Type, zone *time.Location) (any, error) {
	if v.Null {
		return nil, nil
	}
	switch t.Kind {
	case types.Boolean:
		return v.Int != 0, nil
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.IntervalMonths:
		return v.Int, nil
	case types.Float, types.Double:
		return v.Float, nil
	case types.Decimal:
		return Decimal(lexical.Format(v, t)), nil
	case types.String:
		return v.Text, nil
	case types.Bytes:
		return []byte(v.Text), nil
	case types.Date:
		return time.UnixMicro(v.Int * lexical.MicrosPerDay).UTC(), nil
	case types.Timestamp:
		return time.UnixMicro(v.Int).UTC(), nil
	case types.TimestampLTZ:
		return time.UnixMicro(v.Int).In(zone), nil
	case types.Time, types.IntervalMicros:
		if limit := math.MaxInt64 / int64(time.Microsecond); v.Int > limit || v.Int < -limit {
			return nil, errors.New("the interval is too long for a time.Duration; cast it to STRING")
		}
		return time.Duration(v.Int) * time.Microsecond, nil
	default:
		return nil, fmt.Errorf("%s has no Go type", t)
	}
}
