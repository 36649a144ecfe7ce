// Package maths declares the mathematical functions that are not operators of arithmetic.
package maths

import (
	"math"
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/expr"
)

// Functions lists the family.
var Functions = slices.Concat(elementary, hyperbolic, counting, rounding, extremes, bitwise)

type examples = []function.Example

var elementary = []*function.Function{
	unary("sqrt", "the square root", math.Sqrt, "16", "4.0"),
	unary("cbrt", "the cube root", math.Cbrt, "27", "3.0"),
	unary("exp", "e to a power", exp, "0", "1.0"),
	unary("expm1", "e to a power, less 1", math.Expm1, "1e-20", "1.0E-20"),
	unary("sin", "the sine", sin, "0", "0.0"),
	unary("cos", "the cosine", cos, "0", "1.0"),
	unary("tan", "the tangent", tan, "0", "0.0"),
	unary("cot", "the cotangent", func(x float64) float64 { return 1 / tan(x) }, "0", "Infinity"),
	unary("sec", "the secant", func(x float64) float64 { return 1 / cos(x) }, "0", "1.0"),
	unary("csc", "the cosecant", func(x float64) float64 { return 1 / sin(x) }, "pi() / 2", "1.0"),
	unary("asin", "the inverse sine", asin, "2", "NaN"),
	unary("acos", "the inverse cosine", acos, "1", "0.0"),
	unary("atan", "the inverse tangent", atan, "1", "0.7853981633974483"),
	unary("degrees", "an angle in degrees", func(x float64) float64 { return x * (180 / math.Pi) }, "pi()", "180.0"),
	unary("radians", "an angle in radians", func(x float64) float64 { return x * (math.Pi / 180) }, "180", "3.141592653589793"),
	logarithm("ln", "natural", math.Log, nil, "1", "0.0"),
	logarithm("log2", "binary", func(x float64) float64 { return math.Log(x) / math.Ln2 }, function.Capitals, "8", "3.0"),
	logarithm("log10", "decimal", log10, function.Capitals, "1000", "3.0"),
	{
		Name: "log1p", Doc: "Returns the natural logarithm of 1 plus a number, or NULL unless that sum is positive.",
		Examples:  examples{{SQL: "log1p(1e-20)", Want: "1.0E-20"}},
		Signature: function.Takes(types.Double).Gives(types.Double), Nulls: function.StrictOrNull, Total: true, Display: function.Capitals,
		Kernel: above(-1, math.Log1p),
	},
	{
		Name: "rint", Doc: "Returns the nearest whole number, as a double. Ties go to the even one.", Examples: examples{{SQL: "rint(4.5)", Want: "4.0"}},
		Signature: function.Takes(types.Double).Gives(types.Double), Nulls: function.StrictOrNull, Total: true, Kernel: each(math.RoundToEven),
	},
	{
		Name: "hypot", Doc: "Returns the distance of a point from the origin.", Examples: examples{{SQL: "hypot(5, 12)", Want: "13.0"}},
		Signature: function.Takes(types.Double, types.Double).Gives(types.Double), Total: true, Display: function.Capitals, Kernel: pairwise(hypot),
	},
	{
		Name: "log", Doc: "Returns the logarithm to a base, which is e if left out; NULL unless both are positive.",
		Examples:  examples{{SQL: "log(2, 8)", Want: "3.0"}, {SQL: "log(0)", Want: "NULL"}},
		Signature: function.Takes(types.Double, types.Double).Optional(1).Gives(types.Double), Nulls: function.StrictOrNull, Total: true,
		Display: func(name string, args []string) string {
			if len(args) == 1 {
				return function.Plain("ln", args)
			}
			return function.Capitals(name, args)
		},
		Kernel: function.PerRow(func(r *function.Row) (float64, error) {
			switch {
			case r.Double(0) <= 0 || r.Has(1) && r.Double(1) <= 0:
				return 0, function.ErrNull
			case r.Has(1):
				return math.Log(r.Double(1)) / math.Log(r.Double(0)), nil
			}
			return math.Log(r.Double(0)), nil
		}),
	},
	{
		Name: "sign", Aliases: []string{"signum"}, Doc: "Returns -1.0, 0.0 or 1.0.",
		Examples: examples{{SQL: "sign(-7)", Want: "-1.0"}},
		Signature: function.Counted(1, 1, func(args []expr.Expr) (function.Typing, error) {
			if t := args[0].Type(); t.IsANSIInterval() {
				return function.Typed(types.Double, t)
			}
			return function.Takes(types.Double).Gives(types.Double)(args)
		}),
		Nulls: function.StrictOrNull, Total: true, Display: capitalsUnless("sign"),
		Kernel: function.PerRow(func(r *function.Row) (float64, error) {
			x := magnitude(r, 0)
			if x == 0 || math.IsNaN(x) {
				return x, nil
			}
			return math.Copysign(1, x), nil
		}),
	},
	{
		Name: "power", Aliases: []string{"pow"}, Doc: "Raises a number to a power.",
		Examples:  examples{{SQL: "power(2, 10)", Want: "1024.0"}, {SQL: "pow(1, double('inf'))", Want: "NaN"}},
		Signature: function.Takes(types.Double, types.Double).Gives(types.Double), Total: true, Display: capitalsUnless("pow"),
		Kernel: pairwise(power),
	},
	{
		Name: "atan2", Doc: "Returns the angle of the point (x, y), given y and x.",
		Examples:  examples{{SQL: "atan2(1, 0)", Want: "1.5707963267948966"}},
		Signature: function.Takes(types.Double, types.Double).Gives(types.Double), Total: true, Display: function.Capitals,
		Kernel: pairwise(func(y, x float64) float64 { return angle(math.Atan2(y+0, x+0), single(y), single(x)) }),
	},
	constant("pi", math.Pi, "3.141592653589793"),
	constant("e", math.E, "2.718281828459045"),
	{
		Name: "isnan", Doc: "Returns whether a value is NaN.",
		Examples:  examples{{SQL: "isnan(double('NaN'))", Want: "true"}, {SQL: "isnan(NULL)", Want: "false"}},
		Signature: function.Takes(types.Double).Gives(types.Boolean), Nulls: function.NeverNull, Total: true,
		Kernel: function.PerRow(func(r *function.Row) (bool, error) { return !r.IsNull(0) && math.IsNaN(r.Double(0)), nil }),
	},
}

func each(f func(float64) float64) function.Maker {
	return function.Unary(func(in, out []float64) {
		for i, x := range in {
			out[i] = f(x)
		}
	})
}

func pairwise(f func(a, b float64) float64) function.Maker {
	return function.Binary(func(a, b, out []float64) {
		for i := range out {
			out[i] = f(a[i], b[i])
		}
	})
}

func unary(name, what string, f func(float64) float64, arg, want string) *function.Function {
	return &function.Function{
		Name: name, Doc: "Returns " + what + ".", Examples: examples{{SQL: name + "(" + arg + ")", Want: want}},
		Signature: function.Takes(types.Double).Gives(types.Double), Nulls: function.StrictOrNull, Total: true, Display: function.Capitals,
		Kernel: each(f),
	}
}

func logarithm(name, kind string, f func(float64) float64, display function.Display, arg, want string) *function.Function {
	log := unary(name, "the "+kind+" logarithm, or NULL unless the number is positive", f, arg, want)
	log.Display, log.Kernel = display, above(0, f)
	return log
}

// above gives NULL for a number that does not exceed a bound.
func above(bound float64, f func(float64) float64) function.Maker {
	return function.Always(func(args []*vector.Vector, out *vector.Vector) error {
		results := vector.Values[float64](out)
		for i, x := range vector.Values[float64](args[0]) {
			if results[i] = f(x); x <= bound {
				out.SetNull(i)
			}
		}
		return nil
	})
}

func constant(name string, value float64, want string) *function.Function {
	return &function.Function{
		Name: name, Doc: "Returns the number " + name + ".", Examples: examples{{SQL: name + "()", Want: want}},
		Signature: function.Takes().Gives(types.Double), Total: true, Display: function.Capitals,
		Kernel: function.PerRow(func(*function.Row) (float64, error) { return value, nil }),
	}
}

// capitalsUnless displays a call in capitals, but for one spelling of its name.
func capitalsUnless(plain string) function.Display {
	return func(name string, args []string) string {
		if name == plain {
			return function.Plain(name, args)
		}
		return function.Capitals(name, args)
	}
}

// hypot scales only where it must, as that costs the last digit.
func hypot(x, y float64) float64 {
	if squares := math.FMA(x, x, y*y); squares > 1e-290 && squares < 1e290 {
		return math.Sqrt(squares)
	}
	return math.Hypot(x, y)
}
