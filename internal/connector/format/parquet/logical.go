package parquet

import (
	"errors"
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
)

// logicalType returns an element's annotation, translating one of the older kind.
func logicalType(e *spec.SchemaElement) spec.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := spec.TimeUnit{Value: &spec.MilliSeconds{}}, spec.TimeUnit{Value: &spec.MicroSeconds{}}
	switch c := e.ConvertedType.V; c {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &spec.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &spec.MapType{}
	case deprecated.List:
		return &spec.ListType{}
	case deprecated.Decimal:
		return &spec.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &spec.DateType{}
	case deprecated.TimeMillis:
		return &spec.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &spec.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &spec.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &spec.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &spec.IntType{BitWidth: 8 << (c - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &spec.IntType{BitWidth: 8 << (c - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}

// describe fills in the type and storage of a leaf.
func (f *field) describe(e *spec.SchemaElement, d *dialect) error {
	var kind types.Kind
	switch f.physical = e.Type.V; {
	case !e.Type.Valid:
		return errors.New("it has neither a type nor parts")
	case f.physical == spec.Boolean:
		kind = types.Boolean
	case f.physical == spec.Int32:
		kind, f.width = types.Int, 4
	case f.physical == spec.Int64:
		kind, f.width = types.BigInt, 8
	case f.physical == spec.Int96:
		kind, f.width = types.Timestamp, 12
	case f.physical == spec.Float:
		kind, f.width = types.Float, 4
	case f.physical == spec.Double:
		kind, f.width = types.Double, 8
	case f.physical == spec.ByteArray:
		kind = types.Bytes
	case f.physical == spec.FixedLenByteArray && e.TypeLength.V > 0:
		kind, f.width = types.Bytes, int(e.TypeLength.V)
	default:
		return fmt.Errorf("it has storage type %d and length %d", f.physical, e.TypeLength.V)
	}
	f.Type = types.Of(kind)
	if f.physical == spec.Int96 {
		f.Type = d.int96Type()
	}
	if c := e.ConvertedType; c.Valid && c.V == deprecated.Interval && kind == types.Bytes && f.width == intervalBytes {
		f.Type = types.Of(types.IntervalMicros)
	} else if logical := logicalType(e); logical != nil && !f.annotate(logical) {
		f.refusal = fmt.Errorf("%s stored as %s is not supported", logical, f.physical)
	}
	if isTemporal(f.Type.Kind) {
		f.setTimeRules(d)
	}
	return nil
}

// viewAs returns the leaf as a declared kind sees it, which may be another reading of its bytes.
func (f *field) viewAs(declared types.Kind) *field {
	view, stored := *f, f.Type.Kind
	switch isUUID := stored == types.String && f.width > 0; {
	case declared == types.Bytes && (isUUID || stored == types.IntervalMicros), declared == types.IntervalMonths && stored == types.IntervalMicros:
		view.Type, view.ordered = types.Of(declared), f.ordered && isUUID
	case declared == types.String && isTemporal(stored):
		view.anyYear = true
	default:
		return f
	}
	return new(view)
}

// annotate refines the type of the field's storage, and reports whether the annotation suits it.
func (f *field) annotate(logical spec.LogicalTypeValue) bool {
	stored := f.Type.Kind
	become := func(t types.Type, suits bool) bool {
		if suits {
			f.Type = t
		}
		return suits
	}
	switch t := logical.(type) {
	case *spec.StringType, *spec.EnumType, *spec.JsonType:
		return become(types.Of(types.String), f.physical == spec.ByteArray)
	case *spec.UUIDType:
		return become(types.Of(types.String), stored == types.Bytes && f.width == uuidBytes)
	case *spec.Float16Type:
		return become(types.Of(types.Float), stored == types.Bytes && f.width == 2)
	case *spec.DateType:
		return become(types.Of(types.Date), stored == types.Int)
	case *spec.NullType:
		return become(types.Of(types.Null), true)
	case *spec.DecimalType:
		valid := t.Precision >= 1 && t.Precision <= decimal.MaxPrecision && t.Scale >= 0 && t.Scale <= t.Precision
		return become(types.DecimalOf(int(t.Precision), int(t.Scale)), valid && (stored.IsInteger() || stored == types.Bytes))
	case *spec.TimeType:
		return stored.IsInteger() && f.becomeTime(types.Time, t.Unit)
	case *spec.TimestampType:
		kind := types.Timestamp
		if t.IsAdjustedToUTC {
			kind = types.TimestampLTZ
		}
		return stored == types.BigInt && f.becomeTime(kind, t.Unit)
	case *spec.IntType:
		f.unsigned = !t.IsSigned
		return become(integerType(t), stored.IsInteger() && (t.BitWidth == 64) == (stored == types.BigInt))
	default:
		return stored == types.Bytes
	}
}

func (f *field) becomeTime(kind types.Kind, unit spec.TimeUnit) bool {
	if unit.Value == nil {
		return false
	}
	f.Type, f.unit = types.Of(kind), unit.Value.Duration()
	switch f.unit {
	case time.Millisecond:
		f.Type.Precision = 3
	case time.Nanosecond:
		f.Type.Precision = types.NanoPrecision
	}
	return true
}

// integerType gives an unsigned integer the next wider type.
func integerType(t *spec.IntType) types.Type {
	kind := types.TinyInt
	for width := 8; width < int(t.BitWidth) && kind < types.BigInt; width *= 2 {
		kind++
	}
	if !t.IsSigned {
		kind++
	}
	if kind > types.BigInt {
		return types.DecimalOf(20, 0)
	}
	return types.Of(kind)
}
