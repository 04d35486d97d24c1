package decimal

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestTextAndFloatsMatchBigNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, scale, to := anyValue().Draw(t, "a"), rapid.IntRange(0, 38).Draw(t, "scale"), rapid.IntRange(0, 38).Draw(t, "to")
			exact, text := rational(a, scale), Append(nil, a, scale)
			if want := exact.FloatString(scale); string(text) != want {
				t.Fatalf("Append = %s, want %s", text, want)
			}
			expect(t, "Parse", exact, to)(Parse(text, to))
			if want, _ := exact.Float64(); ToFloat64(a, scale) != want {
				t.Fatalf("ToFloat64(%s) = %v, want %v", text, ToFloat64(a, scale), want)
			}
			if want, _ := exact.Float32(); ToFloat32(a, scale) != want {
				t.Fatalf("ToFloat32(%s) = %v, want %v", text, ToFloat32(a, scale), want)
			}
		}
	})
}

func TestParseSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"1E+1": "10.00", ".5": "0.50", "5.": "5.00", "+0.005": "0.01", "-0.0049": "0.00", "12345e-4": "1.23", "0e999999": "0.00",
		"1e-999999": "0.00", "0000000000000000000000000000000000000000000001": "1.00",
		"": "", "-": "", ".": "", "1e": "", "1.2.3": "", "1,5": "", "1e36": "", "1e999999": "", "e1": "", "1e1_0": "",
	} {
		got := ""
		if a, ok := Parse([]byte(text), 2); ok {
			got = string(Append(nil, a, 2))
		}
		if got != want {
			t.Errorf("Parse(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFromFloatRoundsTheDigitsShown(t *testing.T) {
	if a, ok := FromFloat64(1.005, 2); !ok || a != From64(101) {
		t.Errorf("1.005 became %v, %t", a, ok)
	}
	for _, f := range []float64{math.NaN(), math.Inf(-1), 1e38} {
		if a, ok := FromFloat64(f, 0); ok {
			t.Errorf("%v became %v", f, a)
		}
	}
}
