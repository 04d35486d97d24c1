package types

import (
	"math"
	"testing"
)

func TestString(t *testing.T) {
	row := Nested(Row, Field{"a`b", Of(Int)}, Field{"c", Nested(Array, Field{Type: Of(Bytes)})})
	for want, typ := range map[string]Type{
		"DECIMAL(15,2)": DecimalOf(15, 2), "STRING": Of(String), "TIMESTAMP(6)": Of(Timestamp),
		"CHAR(2)": {Kind: String, Precision: 2, Padded: true}, "VARBINARY(4)": {Kind: Bytes, Precision: 4},
		"ROW<`a``b` INT, `c` ARRAY<BYTES>>": row,
	} {
		if got := typ.String(); got != want || typ.Validate() != nil {
			t.Errorf("got %s (%v), want %s", got, typ.Validate(), want)
		}
	}
}

func TestValidateRefuses(t *testing.T) {
	for _, typ := range []Type{
		DecimalOf(39, 0), DecimalOf(2, 3), {Kind: Timestamp, Precision: 10}, {Kind: Int, Scale: 1}, {Kind: Row + 1},
		Of(Array), Nested(Int, Field{}), Nested(Array, Field{Type: DecimalOf(0, 0)}),
	} {
		if typ.Validate() == nil {
			t.Errorf("%#v passed", typ)
		}
	}
}

func TestIntegerRange(t *testing.T) {
	for kind, want := range map[Kind]int64{TinyInt: math.MaxInt8, SmallInt: math.MaxInt16, Int: math.MaxInt32, BigInt: math.MaxInt64} {
		if least, greatest := kind.IntegerRange(); greatest != want || least != -want-1 {
			t.Errorf("%s: %d to %d", kind, least, greatest)
		}
	}
}

func TestCompareFloats(t *testing.T) {
	nan := math.NaN()
	if CompareFloats(nan, math.Inf(1)) != 1 || CompareFloats(nan, nan) != 0 || CompareFloats(math.Copysign(0, -1), 0) != 0 || CompareFloats(1, 2) != -1 {
		t.Error("floats are not in SQL's order")
	}
}
