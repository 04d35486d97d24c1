package function

import (
	"math"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func floatFunctions() []definition {
	return []definition{
		ofFloat("SQRT", math.Sqrt, "Gives the square root, or NaN for a negative number.", "SQRT(9)", "3.0"),
		ofFloat("CBRT", math.Cbrt, "Gives the cube root.", "CBRT(-8)", "-2.0"),
		ofFloat("EXP", math.Exp, "Raises e to a power.", "EXP(0)", "1.0"),
		ofFloat("LN", math.Log, "Gives the natural logarithm: -Infinity for 0, and NaN below it.", "LN(1)", "0.0"),
		ofFloat("LOG2", math.Log2, "Gives the logarithm to base 2.", "LOG2(8)", "3.0"),
		ofFloat("LOG10", log10, "Gives the logarithm to base 10.", "LOG10(1000)", "3.0"),
		ofFloat("SIN", math.Sin, "Gives the sine of an angle in radians.", "SIN(PI() / 2)", "1.0"),
		ofFloat("COS", math.Cos, "Gives the cosine.", "COS(0)", "1.0"),
		ofFloat("TAN", math.Tan, "Gives the tangent.", "ROUND(TAN(1), 3)", "1.557"),
		ofFloat("COT", func(x float64) float64 { return 1 / math.Tan(x) }, "Gives the cotangent.", "ROUND(COT(1), 3)", "0.642"),
		ofFloat("ASIN", math.Asin, "Gives the arc sine.", "ROUND(ASIN(1), 3)", "1.571"),
		ofFloat("ACOS", math.Acos, "Gives the arc cosine.", "ACOS(1)", "0.0"),
		ofFloat("ATAN", math.Atan, "Gives the arc tangent.", "ROUND(ATAN(1), 3)", "0.785"),
		ofFloat("SINH", math.Sinh, "Gives the hyperbolic sine.", "ROUND(SINH(1), 3)", "1.175"),
		ofFloat("COSH", math.Cosh, "Gives the hyperbolic cosine.", "ROUND(COSH(1), 3)", "1.543"),
		ofFloat("TANH", math.Tanh, "Gives the hyperbolic tangent.", "ROUND(TANH(1), 3)", "0.762"),
		ofFloat("DEGREES", func(x float64) float64 { return x * (180 / math.Pi) }, "Converts radians to degrees.", "DEGREES(PI())", "180.0"),
		ofFloat("RADIANS", func(x float64) float64 { return x * (math.Pi / 180) }, "Converts degrees to radians.", "RADIANS(180) = PI()", "TRUE"),
		{
			name: "POWER", aliases: []string{"POW"}, traits: strict, resolve: takes(types.Double, 2, types.Double, types.Double), kernel: always(mapFloatPairs(math.Pow)),
			manual: Manual{"POWER(number, number)", "Raises a number to a power, as a DOUBLE.", "POWER(2, 10)", "1024.0"},
		},
		{
			name: "ATAN2", traits: strict, resolve: takes(types.Double, 2, types.Double, types.Double), kernel: always(mapFloatPairs(math.Atan2)),
			manual: Manual{"ATAN2(y number, x number)", "Gives the angle of the point (x, y).", "DEGREES(ATAN2(1, 0))", "90.0"},
		},
		{
			name: "LOG", traits: strict, resolve: takes(types.Double, 1, types.Double, types.Double),
			kernel: func(c *Call) Kernel {
				if len(c.Args) == 1 {
					return mapFloats(math.Log)
				}
				return mapFloatPairs(logarithm)
			},
			manual: Manual{"LOG([base number,] number)", "Gives the logarithm, by default the natural one.", "LOG(2, 4)", "2.0"},
		},
		floatConstant("PI", math.Pi, "Gives π.", "3.141592653589793"),
		floatConstant("E", math.E, "Gives the base of the natural logarithm.", "2.718281828459045"),
		floatTest("ISNAN", math.IsNaN, "Tests whether a number is NaN.", "ISNAN(SQRT(-1))", "IS_NAN"),
		floatTest("ISINF", func(x float64) bool { return math.IsInf(x, 0) }, "Tests whether a number is an infinity.", "ISINF(LN(0))", "IS_INF"),
		floatTest("ISFINITE", func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }, "Tests whether a number is neither NaN nor an infinity.", "ISFINITE(1)", "IS_FINITE"),
	}
}

// log10 is exact for the powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 309 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

// logarithm is exact for the whole powers of its base, which a quotient of logarithms is not.
func logarithm(base, x float64) float64 {
	y := math.Log(x) / math.Log(base)
	if whole := math.Round(y); math.Abs(y-whole) < 1e-9 && math.Pow(base, whole) == x {
		return whole
	}
	return y
}

func ofFloat(name string, f func(float64) float64, summary, example, result string) definition {
	return definition{
		name: name, traits: strict, resolve: takes(types.Double, 1, types.Double), kernel: always(mapFloats(f)),
		manual: Manual{name + "(number)", summary, example, result},
	}
}

func mapFloatPairs(f func(a, b float64) float64) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i, x := range args[0].Floats {
			out.Floats[i] = f(x, args[1].Floats[i])
		}
		return nil
	}
}

func floatConstant(name string, value float64, summary, result string) definition {
	return definition{
		name: name, resolve: takes(types.Double, 0),
		kernel: always(fillKernel(types.Value{Float: value})),
		manual: Manual{name + "()", summary, name + "()", result},
	}
}

func floatTest(name string, test func(float64) bool, summary, example, alias string) definition {
	return definition{
		name: name, aliases: []string{alias}, traits: strict, resolve: takes(types.Boolean, 1, types.Double),
		kernel: makesInt(func(r row) (int64, error) { return bit(test(r.args[0].Floats[r.i])), nil }),
		manual: Manual{name + "(number)", summary, example, "TRUE"},
	}
}
