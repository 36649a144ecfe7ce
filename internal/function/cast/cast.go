// Package cast converts values between types, by Spark's rules.
package cast

import (
	"time"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/coerce"
	"github.com/virga/virga/internal/function/expr"
)

var (
	invalidInput = sqlerr.Condition{Name: "CAST_INVALID_INPUT", SQLState: "22018"}
	castOverflow = sqlerr.Condition{Name: "CAST_OVERFLOW", SQLState: "22003"}
	impossible   = function.Mismatch("CAST_WITHOUT_SUGGESTION")
)

// Kernel makes the strict kernel of a cast.
func Kernel(e *expr.Cast, env function.Env) (function.Kernel, error) {
	env.Legacy = env.Legacy && !e.Try // try_cast follows the ANSI rules in either mode.
	return kernel(e.Arg.Type(), function.Site{Result: e.To, Env: env, Try: e.Try})
}

// Check returns the error for types that CAST does not accept.
func Check(from, to types.Type, env function.Env) error {
	switch {
	case coerce.CanCast(from, to), env.Legacy && coerce.LegacyCanCast(from, to):
		return nil
	case env.Legacy:
	case from.IsNumeric() && to.Kind == types.KindDate || from.Kind == types.KindDate && to.IsNumeric():
		return function.Mismatch("CAST_WITH_FUNC_SUGGESTION").New(
			"Cannot cast %q to %q. Use `unix_date` or `date_from_unix_date` to count days since 1970.", from.SQL(), to.SQL())
	case coerce.LegacyCanCast(from, to):
		return function.Mismatch("CAST_WITH_CONF_SUGGESTION").New(
			"Cannot cast %q to %q. CAST does so only if spark.sql.ansi.enabled is false.", from.SQL(), to.SQL())
	}
	return impossible.New("Cannot cast %q to %q.", from.SQL(), to.SQL())
}

// Fold returns the literal that a cast of a literal gives. It returns any other expression, and a cast that fails, as it is.
func Fold(e expr.Expr, env function.Env) expr.Expr {
	c, ok := e.(*expr.Cast)
	if !ok {
		return e
	}
	literal, ok := c.Arg.(*expr.Literal)
	if !ok {
		return e
	}
	in, out := vector.Of(literal.Result, literal.Value), vector.New(c.To)
	out.Reset(1)
	out.AddNulls(in.Nulls)
	if run, err := Kernel(c, env); err != nil || run([]*vector.Vector{in}, out) != nil {
		return e
	}
	return &expr.Literal{Value: out.Get(0), Result: c.To}
}

// CanFail reports whether some value of one type does not convert to the other.
func CanFail(from, to types.Type) bool {
	switch {
	case from.Kind == types.KindVariant:
		return to.Kind != types.KindString
	case coerce.IsLossless(from, to), to.Kind == types.KindString, to.Kind == types.KindBinary:
		return false
	case from.IsNumeric():
		return !to.IsFloating() && to.Kind != types.KindBoolean
	case from.Kind == types.KindBoolean:
		return to.Kind == types.KindDecimal && to.Precision == to.Scale
	}
	return !from.IsDatetime() || to.Kind != types.KindDate
}

func kernel(from types.Type, site function.Site) (function.Kernel, error) {
	to := site.Result
	if err := Check(from, to, site.Env); err != nil {
		return nil, err
	}
	if site.Env.Legacy {
		if maker := legacy(from, to); maker != nil {
			return maker(site)
		}
		// Intervals came after ANSI mode, and fail without it too.
		site.Try = !from.IsANSIInterval() && !to.IsANSIInterval() && !from.IsNested()
	}
	switch {
	case from.Kind == types.KindNull:
		return func([]*vector.Vector, *vector.Vector) error { return nil }, nil
	case from.Kind == types.KindVariant && to.Kind != from.Kind:
		return outOfVariant(site)
	case to.Kind == types.KindVariant && to.Kind != from.Kind:
		return ToVariant(site)
	case from.IsNested() && to.IsNested():
		return nested(from, site)
	case from.Equal(to), from.Layout() == types.LayoutBytes && to.Layout() == types.LayoutBytes:
		return func(args []*vector.Vector, out *vector.Vector) error {
			copy(out.Bytes(), args[0].Bytes())
			out.Borrow(args[0])
			return nil
		}, nil
	case to.Kind == types.KindString:
		return function.PerRowText(func(dst []byte, r *function.Row) ([]byte, error) {
			return text.Append(dst, r.Vectors[0], r.Index, r.Env.Zone), nil
		})(site)
	case from.Kind == types.KindString:
		return fromString(to)(site)
	case from.IsDatetime() && to.IsDatetime():
		return betweenDatetimes(from.Kind, to.Kind, site.Env.Zone)(site)
	}
	return betweenNumbers(from, site)
}

func betweenDatetimes(from, to types.Kind, zone *time.Location) function.Maker {
	fromZone, toZone := zone, zone
	if from != types.KindTimestamp {
		fromZone = time.UTC
	}
	if to != types.KindTimestamp {
		toZone = time.UTC
	}
	switch {
	case from == types.KindDate:
		return function.PerRow(func(r *function.Row) (int64, error) {
			wall, ok := calendar.Join(int32(r.Int(0)), 0)
			if !ok {
				return 0, overflow(r)
			}
			return calendar.Instant(wall, toZone), nil
		})
	case to == types.KindDate:
		return function.Unary(func(in []int64, out []int32) {
			for i, micros := range in {
				out[i], _ = calendar.Split(micros + calendar.Offset(micros, fromZone))
			}
		})
	case fromZone == toZone:
		return function.Unary(func(in, out []int64) { copy(out, in) })
	}
	return function.Unary(func(in, out []int64) {
		for i, micros := range in {
			out[i] = calendar.Instant(calendar.Wall(micros, fromZone), toZone)
		}
	})
}

const advice = "Use `try_cast` to get NULL instead."

func malformed(r *function.Row) error {
	if r.Try {
		return function.ErrNull
	}
	return invalidInput.New("The value %s of the type %q cannot be cast to %q because it is malformed. %s",
		r.SQL(0), r.Vectors[0].Type.SQL(), r.Result.SQL(), advice)
}

func overflow(r *function.Row) error {
	switch from := r.Vectors[0]; {
	case r.Try:
		return function.ErrNull
	case r.Result.Kind == types.KindDecimal:
		return function.OutOfRange(string(text.Append(nil, from, r.Index, r.Env.Zone)), r.Result)
	default:
		return castOverflow.New("The value %s of the type %q cannot be cast to %q due to an overflow. %s",
			r.SQL(0), from.Type.SQL(), r.Result.SQL(), advice)
	}
}
