package decimal

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// anyValue draws values of every length, and words near the edges at which long division guesses wrongly.
func anyValue() *rapid.Generator[Int128] {
	word := rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{0, 1, 5, 1<<63 - 1, 1 << 63, 1<<64 - 1}))
	return rapid.Custom(func(t *rapid.T) Int128 {
		b := Int128{Lo: word.Draw(t, "lo"), Hi: int64(word.Draw(t, "hi"))}.Big()
		a, _ := FromBig(b.Rem(b, Pow10(rapid.IntRange(1, MaxPrecision).Draw(t, "digits")).Big()))
		return a
	})
}

func power(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func rational(a Int128, scale int) *big.Rat { return new(big.Rat).SetFrac(a.Big(), power(scale)) }

// expect compares a result with an exact value rounded to a scale. FloatString rounds half away from zero.
func expect(t *rapid.T, what string, exact *big.Rat, scale int) func(Int128, bool) {
	want, _ := new(big.Int).SetString(new(big.Rat).Mul(exact, new(big.Rat).SetInt(power(scale))).FloatString(0), 10)
	return func(got Int128, ok bool) {
		if fits := want.CmpAbs(power(MaxPrecision)) < 0; ok != fits || ok && got.Big().Cmp(want) != 0 {
			t.Fatalf("%s = %s, %t; want %s", what, got.Big(), ok, want)
		}
	}
}

func TestArithmeticMatchesBigNumbers(t *testing.T) {
	scales := rapid.IntRange(0, MaxPrecision)
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			a, b := anyValue().Draw(t, "a"), anyValue().Draw(t, "b")
			sa, sb, s := scales.Draw(t, "sa"), scales.Draw(t, "sb"), scales.Draw(t, "s")
			x, y := rational(a, sa), rational(b, sb)
			expect(t, "Rescale", x, s)(Rescale(a, sa, s))
			expect(t, "Sum", new(big.Rat).Add(x, y), min(s, max(sa, sb)))(Sum(a, sa, b, sb, min(s, max(sa, sb))))
			expect(t, "Mul", new(big.Rat).Mul(x, y), min(s, sa+sb))(Mul(a, b, sa+sb-min(s, sa+sb)))
			expect(t, "Mul64", new(big.Rat).Mul(big.NewRat(a.Int64(), 1), big.NewRat(b.Int64(), 1)), 0)(Mul64(a.Int64(), b.Int64()), true)
			expect(t, "Truncate", new(big.Rat).SetInt(new(big.Int).Quo(a.Big(), power(s))), 0)(Truncate(a, s), true)
			if got, want := Compare(a, sa, b, sb), x.Cmp(y); got != want {
				t.Fatalf("Compare = %d, want %d", got, want)
			}
			if y.Sign() == 0 {
				continue
			}
			quotient := new(big.Rat).Quo(x, y)
			s = max(s, sa-sb)
			expect(t, "Div", quotient, s)(Div(a, b, s-sa+sb))
			whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
			expect(t, "Mod", whole.Sub(x, whole.Mul(whole, y)), max(sa, sb))(Mod(a, sa, b, sb), true)
		}
	})
}
