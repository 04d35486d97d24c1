package flight

import (
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	flightpb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"github.com/flottdb/flott/internal/data/types"
)

// xdbcType is a type that a column can have and that ODBC has a code for.
type xdbcType struct {
	kind types.Kind
	code flightpb.XdbcDataType
	// size counts the digits of a number, and else the characters of the longest value.
	size   int32
	prefix string
}

// xdbcTypes is in the order of the codes, as the protocol asks.
var xdbcTypes = []xdbcType{
	{types.Boolean, flightpb.XdbcDataType_XDBC_BIT, 1, ""},
	{types.TinyInt, flightpb.XdbcDataType_XDBC_TINYINT, 3, ""},
	{types.BigInt, flightpb.XdbcDataType_XDBC_BIGINT, 19, ""},
	{types.Bytes, flightpb.XdbcDataType_XDBC_VARBINARY, math.MaxInt32, "X'"},
	{types.Decimal, flightpb.XdbcDataType_XDBC_DECIMAL, maxDigits, ""},
	{types.Int, flightpb.XdbcDataType_XDBC_INTEGER, 10, ""},
	{types.SmallInt, flightpb.XdbcDataType_XDBC_SMALLINT, 5, ""},
	{types.Float, flightpb.XdbcDataType_XDBC_REAL, 7, ""},
	{types.Double, flightpb.XdbcDataType_XDBC_DOUBLE, 15, ""},
	{types.String, flightpb.XdbcDataType_XDBC_VARCHAR, math.MaxInt32, "'"},
	{types.Date, flightpb.XdbcDataType_XDBC_DATE, 10, "DATE '"},
	{types.Time, flightpb.XdbcDataType_XDBC_TIME, 18, "TIME '"},
	{types.Timestamp, flightpb.XdbcDataType_XDBC_TIMESTAMP, 29, "TIMESTAMP '"},
	{types.TimestampLTZ, flightpb.XdbcDataType_XDBC_TIMESTAMP, 29, ""},
}

func (*service) GetFlightInfoXdbcTypeInfo(_ context.Context, _ flightsql.GetXdbcTypeInfo, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return listingInfo(descriptor, schema_ref.XdbcTypeInfo)
}

func (*service) DoGetXdbcTypeInfo(_ context.Context, command flightsql.GetXdbcTypeInfo) (*arrow.Schema, chunks, error) {
	var rows []row
	for _, t := range xdbcTypes {
		if wanted := command.GetDataType(); wanted == nil || *wanted == int32(t.code) {
			rows = append(rows, t.row())
		}
	}
	return listing(schema_ref.XdbcTypeInfo, rows...)
}

func (t xdbcType) row() row {
	r := row{
		"type_name": t.kind.String(), "data_type": t.code, "sql_data_type": t.code, "column_size": t.size,
		"nullable": flightpb.Nullable_NULLABILITY_NULLABLE, "searchable": flightpb.Searchable_SEARCHABLE_BASIC,
		"case_sensitive": t.kind.IsText(), "fixed_prec_scale": false,
	}
	if t.prefix != "" {
		r["literal_prefix"], r["literal_suffix"] = t.prefix, "'"
	}
	if t.kind.IsNumeric() {
		r["unsigned_attribute"], r["auto_increment"], r["num_prec_radix"] = false, false, 10
	}
	switch t.kind {
	case types.String:
		r["searchable"] = flightpb.Searchable_SEARCHABLE_FULL
	case types.Decimal:
		r["create_params"], r["minimum_scale"], r["maximum_scale"] = []string{"precision", "scale"}, 0, maxDigits
	case types.Time, types.Timestamp, types.TimestampLTZ:
		r["create_params"], r["minimum_scale"], r["maximum_scale"] = []string{"precision"}, 0, types.NanoPrecision
	default:
	}
	return r
}
