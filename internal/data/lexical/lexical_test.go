package lexical

import (
	"math"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestSpellings(t *testing.T) {
	const refused = ""
	for typ, cases := range map[types.Type]map[string]string{
		types.Of(types.Boolean): {"TRUE": "true", "n": "false", "0": "false", "2": refused, "falsey": refused},
		types.Of(types.TinyInt): {"-128": "-128", "+7\t": "7", "128": refused, "1.0": refused, "-": refused, "": refused},
		types.Of(types.BigInt): {
			"-9223372036854775808": "-9223372036854775808", "9223372036854775808": refused, "18446744073709551617": refused,
		},
		types.Of(types.Float): {"0.1": "0.1", "16777217": "1.6777216E7", "1e39": refused},
		types.Of(types.Double): {
			"1e7": "1.0E7", "9999999": "9999999.0", ".001": "0.001", "1e-4": "1.0E-4", "-0": "-0.0", "5.": "5.0", "nan": "NaN",
			"-inf": "-Infinity", "0x10p0": refused, ".": refused, "1.2.3": refused, "1e999": refused,
		},
		types.DecimalOf(4, 2): {"1E+1": "10.00", "99.994": "99.99", "99.995": refused},
		types.Of(types.Date): {
			"2024-2-29": "2024-02-29", "0001-01-01": "0001-01-01", "2023-02-29": refused, "0000-01-01": refused,
			"2024-13-01": refused, "2024-01-00": refused, "24-01-01": refused, "2024-01-01x": refused,
		},
		types.Of(types.Time): {"1:02": "01:02:00", "23:59:59.123456789": "23:59:59.123456", "24:00:00": refused, "01:02:03.": refused},
		{Kind: types.Timestamp, Precision: 2}: {
			"2024-02-29T01:02:03.129": "2024-02-29 01:02:03.12", "1969-12-31 23:59:59.999": "1969-12-31 23:59:59.99",
			"2024-02-29": "2024-02-29 00:00:00", "2024-02-29 01:02:03Z": refused,
		},
		types.Of(types.TimestampLTZ): {
			"2024-01-01T00:00:00Z": "2024-01-01 00:00:00", "2024-01-01 00:00:00+05:30": "2023-12-31 18:30:00",
			"2024-01-01 00:00:00 -01": "2024-01-01 01:00:00", "0001-01-01 00:00:00+01": refused, "2024-01-01 00:00:0001": refused,
		},
		types.Of(types.IntervalMonths): {"-1-2": "-1-02", "1-12": refused},
		types.Of(types.IntervalMicros): {"1 2:03:04.5": "+1 02:03:04.5", "-0 00:00:01": "-0 00:00:01", "106751991 23:00:00": refused},
	} {
		for text, want := range cases {
			got := refused
			if value, err := Parse(text, typ); err == nil {
				got = string(Append(nil, vector.FromValues(typ, value), 0))
			}
			if got != want {
				t.Errorf("%q as %s is %q, want %q", text, typ, got, want)
			}
		}
	}
}

func TestCalendarMatchesPackageTime(t *testing.T) {
	for days := int64(MinDate); days <= MaxDate; days += 13 {
		want := time.Unix(days*86400, 0).UTC().Format(time.DateOnly)
		text := AppendDate(nil, days)
		if back, ok := ParseDate(text); string(text) != want || !ok || back != days {
			t.Fatalf("day %d is %s, want %s, and reads back as %d, %t", days, text, want, back, ok)
		}
	}
	if Days(1, 1, 1) != MinDate || Days(9999, 12, 31) != MaxDate {
		t.Error("the range of dates is not the years 0001 to 9999")
	}
}

func TestFloatsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, f := range []float64{rapid.Float64().Draw(t, "f"), float64(rapid.Int32().Draw(t, "n")) / 1000} {
			text := AppendFloat(nil, f, 64)
			if back, ok := ParseFloat(text, 64); !ok || math.Float64bits(back) != math.Float64bits(f) {
				t.Fatalf("%v is written %s and reads back as %v", f, text, back)
			}
		}
	})
}

func TestClockChanges(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for local, want := range map[string]string{
		"2024-03-31 01:30:00": "2024-03-31 00:30:00", "2024-03-31 02:30:00": "2024-03-31 01:30:00", "2024-03-31 03:30:00": "2024-03-31 01:30:00",
		"2024-10-27 02:30:00": "2024-10-27 00:30:00", "2024-10-27 03:30:00": "2024-10-27 02:30:00",
	} {
		if instant, _ := ParseInstant([]byte(local), berlin); string(AppendTimestamp(nil, instant)) != want {
			t.Errorf("%s in Berlin is %s, want %s", local, AppendTimestamp(nil, instant), want)
		}
	}
}

func TestParsingAllocatesNothing(t *testing.T) {
	float, number, stamp := []byte("1.5e300"), []byte("1234567890123456789012.5e1"), []byte("2024-02-29 01:02:03.5")
	if n := testing.AllocsPerRun(10, func() {
		ParseFloat(float, 64)
		ParseDecimal(number, 38, 2)
		ParseTimestamp(stamp)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
