package maths

import (
	"math"

	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/coerce"
	"github.com/virga/virga/internal/function/expr"
)

var rounding = []*function.Function{
	rounder("round", "Ties go away from zero.", decimal.HalfUp, examples{{SQL: "round(2.5)", Want: "3"}, {SQL: "round(1.005D, 2)", Want: "1.01"}}),
	rounder("bround", "Ties go to the even digit.", decimal.HalfEven, examples{{SQL: "bround(250, -2)", Want: "200"}}),
	whole("floor", nil, decimal.Floor, math.Floor, "the greatest whole number that is not above", "-3"),
	whole("ceil", []string{"ceiling"}, decimal.Ceiling, math.Ceil, "the least whole number that is not below", "-2"),
}

var placesNotConstant = sqlerr.Condition{Name: "NON_FOLDABLE_ARGUMENT", SQLState: "42K08"}

// maxPlaces is past the digits of any value, so more places change nothing.
const maxPlaces = 400

func rounder(name, ties string, mode decimal.Rounding, shown examples) *function.Function {
	return &function.Function{
		Name: name, Doc: "Rounds to a number of decimal places, 0 by default. " + ties, Examples: shown,
		Signature: function.Counted(1, 2, roundSignature), Nulls: function.StrictOrNull, Display: function.Defaults(1, "0"),
		TotalFor: func(call *expr.Call) bool { return placesOf(call.Args) >= 0 },
		Kernel:   func(site function.Site) (function.Kernel, error) { return roundTo(site, mode)(site) },
	}
}

func placesOf(args []expr.Expr) int {
	if len(args) < 2 {
		return 0
	}
	places, _ := function.Literal[int32](args[1])
	return min(max(int(places), -maxPlaces), maxPlaces)
}

func roundSignature(args []expr.Expr) (function.Typing, error) {
	t, err := function.Number(args, 0)
	typing := function.Typing{Args: []types.Type{t, types.Int}[:len(args)], Result: t}
	if len(args) == 2 && err == nil {
		if _, ok := args[1].(*expr.Literal); !ok {
			return typing, function.NotConstant.New("The number of places must be a constant.")
		}
		if kind := args[1].Type().Kind; kind != types.KindInt && kind != types.KindNull {
			return typing, function.WrongType(args, 1, "INT")
		}
	}
	if t.Kind == types.KindDecimal {
		typing.Result = roundedType(t, placesOf(args))
	}
	return typing, err
}

// roundedType has room for the digit that a carry adds.
func roundedType(t types.Type, places int) types.Type {
	wholeDigits, scale := int(t.Precision-t.Scale)+1, min(max(places, 0), int(t.Scale))
	return types.Decimal(min(max(wholeDigits, 1-places)+scale, types.MaxPrecision), scale)
}

func roundTo(site function.Site, mode decimal.Rounding) function.Maker {
	places := placesOf(site.Args)
	if site.Result.IsFloating() {
		return function.PerRowFloat(func(r *function.Row) (float64, error) { return roundFloat(r.Double(0), places, mode), nil })
	}
	return function.PerRowExact(func(r *function.Row) (decimal.Int128, error) {
		scale := min(places, r.Scale(0))
		n, ok := decimal.Round(r.Exact(0), r.Scale(0), scale, mode)
		if ok && scale < 0 && n.Sign() != 0 {
			n, ok = decimal.Rescale(n, scale, 0)
		}
		switch {
		case ok && (function.Fits(n, r.Result) || r.Env.Legacy && r.Result.IsIntegral()):
			return n, nil
		case r.Env.Legacy && r.Result.Kind == types.KindDecimal:
			return n, function.ErrNull
		case r.Env.Legacy:
			return n, nil
		case r.Result.Kind == types.KindDecimal:
			return n, function.OutOfRange(r.SQL(0), r.Result)
		}
		return n, function.Overflow.New("Rounding %s overflows the type %q.", r.SQL(0), r.Result.SQL())
	})
}

// roundFloat rounds the digits that a double prints as, to the nearest. The mode settles ties.
func roundFloat(f float64, places int, mode decimal.Rounding) float64 {
	if places >= 0 && places <= 22 { // The power of ten is exact.
		// The digits and the product are each off by at most 2^-53 of the value, so together
		// by less than 2^-12. Further than that from a tie, both round to the same number.
		unit := math.Pow10(places)
		product := float64(f * unit)
		if n := math.RoundToEven(product); math.Abs(product) < 1<<40 && math.Abs(product-n) < 0.499 {
			return n/unit + 0
		}
	}
	return roundDigits(f, places, mode)
}

func roundDigits(f float64, places int, mode decimal.Rounding) float64 {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return f
	}
	digits, scale := decimal.Shortest(f)
	if scale <= places {
		return f + 0
	}
	digits, _ = decimal.Round(digits, scale, places, mode) // Dropping digits cannot overflow.
	return digits.Float64(places)
}

func whole(name string, aliases []string, mode decimal.Rounding, ofDouble func(float64) float64, what, want string) *function.Function {
	return &function.Function{
		Name: name, Aliases: aliases, Doc: "Returns " + what + " a number. Given a number of decimal places, it rounds to those.",
		Examples:  examples{{SQL: name + "(-2.5)", Want: want}, {SQL: name + "(-0.25, 1) * 10", Want: want + ".0"}},
		Signature: function.Counted(1, 2, wholeSignature), Nulls: function.StrictOrNull,
		TotalFor: func(call *expr.Call) bool { return placesOf(call.Args) >= 0 },
		Display: func(name string, args []string) string {
			if len(args) == 2 {
				return function.Plain(name, args)
			}
			return capitalsUnless("ceiling")(name, args)
		},
		Kernel: func(site function.Site) (function.Kernel, error) {
			if !site.Args[0].Type().IsFloating() {
				return roundTo(site, mode)(site)
			}
			return function.PerRow(func(r *function.Row) (int64, error) { return saturated(ofDouble(r.Double(0))), nil })(site)
		},
	}
}

func wholeSignature(args []expr.Expr) (function.Typing, error) {
	t, err := function.Number(args, 0)
	switch {
	case err != nil:
		return function.Typing{}, err
	case len(args) == 2:
		if _, ok := function.Literal[int32](args[1]); !ok {
			return function.Typing{}, placesNotConstant.New("The number of places must be a constant INT.")
		}
		return roundSignature([]expr.Expr{expr.Null(coerce.DecimalFor(args[0].Type())), args[1]})
	case t.Kind == types.KindDecimal && t.Scale == 0:
		return function.Typed(t, t)
	case t.Kind == types.KindDecimal:
		return function.Typed(roundedType(t, 0), t)
	case t.IsIntegral():
		return function.Typed(types.Long, types.Long)
	}
	return function.Typed(types.Long, types.Double)
}

// saturated converts as Java does.
func saturated(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= math.MaxInt64:
		return math.MaxInt64
	}
	return int64(max(f, math.MinInt64))
}
