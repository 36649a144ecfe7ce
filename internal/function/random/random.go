// Package random declares the functions whose value depends on chance or on the
// row's place. With a seed, they give the same sequences as Spark.
package random

import (
	"encoding/binary"
	"encoding/hex"
	"slices"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/cast"
	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/function/expr"
)

type examples = []function.Example

var seedNotConstant = sqlerr.Condition{Name: "SEED_EXPRESSION_IS_UNFOLDABLE", SQLState: "42K08"}

// Functions lists the family.
var Functions = []*function.Function{
	seeded(0, function.Takes().Gives(types.Double), function.Function{
		Name: "rand", Aliases: []string{"random"}, Doc: "Returns a random number from 0 up to 1.",
		Examples: examples{{SQL: "floor(rand())", Want: "0"}, {SQL: "round(rand(42), 4)", Want: "0.6192"}},
		Display:  func(_ string, args []string) string { return function.Plain("rand", args) },
		Kernel:   doubles((*draw.XORShift).Double),
	}),
	seeded(0, function.Takes().Gives(types.Double), function.Function{
		Name: "randn", Doc: "Returns a random number from the standard normal distribution.",
		Examples: examples{{SQL: "round(randn(42), 4)", Want: "2.3845"}}, Kernel: doubles((*draw.XORShift).Normal),
	}),
	seeded(2, uniformSignature, function.Function{
		Name: "uniform", Doc: "Returns a random number from one constant up to another, of their type.",
		Examples: examples{{SQL: "uniform(0, 1000, 42)", Want: "619"}}, Nulls: function.MaybeNull, Kernel: uniform,
		Nullable: func(args []bool) bool { return args[0] || args[1] },
	}),
	seeded(1, lengthSignature, function.Function{
		Name: "randstr", Doc: "Returns a random string of letters and digits, of a constant length.",
		Examples: examples{{SQL: "length(randstr(8))", Want: "8"}}, Kernel: randomString,
	}),
	seeded(0, function.Takes().Gives(types.String), function.Function{
		Name: "uuid", Doc: "Returns a random UUID of version 4.", Examples: examples{{SQL: "substr(uuid(), 14, 2)", Want: "-4"}},
		Display: func(string, []string) string { return "uuid()" }, Kernel: uuid,
	}),
	{
		Name: "monotonically_increasing_id", Doc: "Returns a number that is unique to the row: its partition times 2^33, plus its number there.",
		Examples:  examples{{SQL: "monotonically_increasing_id()", Want: "0"}},
		Signature: function.Takes().Gives(types.Long), Nulls: function.NeverNull, Total: true, Volatile: true,
		SeesPlace: func([]expr.Expr) bool { return true },
		Kernel: function.Binary(func(partitions []int32, rows, out []int64) {
			for i := range out {
				out[i] = int64(partitions[i])<<33 + rows[i]
			}
		}),
	},
	{
		Name: "spark_partition_id", Doc: "Returns the number of the row's partition.", Examples: examples{{SQL: "spark_partition_id()", Want: "0"}},
		Signature: function.Takes().Gives(types.Int), Nulls: function.NeverNull,
		Expand: func(function.Site, sqlerr.Span) (expr.Expr, error) {
			return nil, sqlerr.Internal.New("Only the analyzer knows a row's partition.")
		},
	},
	{
		Name: "poisson_quantile", Hidden: true, Doc: "Returns the least count at which a Poisson distribution, given second by its mean, reaches a probability.",
		Examples:  examples{{SQL: "poisson_quantile(0.9, 2)", Want: "4"}, {SQL: "poisson_quantile(0.975, 1000)", Want: "1062"}},
		Signature: function.Takes(types.Double, types.Double).Gives(types.Int), Kernel: function.PerRow(poissonQuantile),
	},
}

// seeded completes a function that takes a seed after the parameters of signature.
func seeded(params int, signature function.Signature, f function.Function) *function.Function {
	f.Doc += " A seed, as the last argument, makes it repeatable."
	f.Total, f.Volatile = true, true
	if f.Nulls == function.Strict {
		f.Nulls = function.NeverNull
	}
	f.SeesPlace = func(args []expr.Expr) bool { return len(args) > params }
	f.Signature = function.Counted(params, params+1, func(args []expr.Expr) (function.Typing, error) {
		typing, err := signature(args[:params])
		if err != nil || len(args) == params {
			return typing, err
		}
		if !isLiteral(args[params]) {
			return typing, seedNotConstant.New("The seed must be a constant.")
		}
		if t := args[params].Type(); !t.IsIntegral() && t.Kind != types.KindNull {
			return typing, function.WrongType(args, params, "(INT or BIGINT)")
		}
		typing.Args = append(slices.Clip(typing.Args), types.Long)
		return typing, nil
	})
	return &f
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

func doubles(value func(*draw.XORShift) float64) function.Maker {
	return func(site function.Site) (function.Kernel, error) {
		next := draws(site, 0, draw.NewXORShift, value)
		return function.PerRow(func(r *function.Row) (float64, error) { return next(r), nil })(site)
	}
}

func uniformSignature(args []expr.Expr) (function.Typing, error) {
	var result types.Type
	for i, arg := range args {
		t, err := function.Number(args, i)
		if err != nil {
			return function.Typing{}, err
		}
		if !isLiteral(arg) {
			return function.Typing{}, function.NotConstant.New("The bounds must be constants.")
		}
		if t.Kind > result.Kind || t.Kind == result.Kind && (t.Scale > result.Scale || t.Precision-t.Scale > result.Precision-result.Scale) {
			result = t
		}
	}
	return function.Typed(result, types.Double, types.Double)
}

func uniform(site function.Site) (function.Kernel, error) {
	convert, err := cast.Kernel(&expr.Cast{Arg: expr.Null(types.Double), To: site.Result, Try: true}, site.Env)
	if err != nil {
		return nil, err
	}
	next, drawn := draws(site, 2, draw.NewXORShift, (*draw.XORShift).Double), []*vector.Vector{vector.New(types.Double)}
	fill, err := function.PerRow(func(r *function.Row) (float64, error) {
		if r.IsNull(0) || r.IsNull(1) {
			return 0, function.ErrNull
		}
		return r.Double(0) + float64((r.Double(1)-r.Double(0))*next(r)), nil
	})(site)
	return func(args []*vector.Vector, out *vector.Vector) error {
		if site.Result.Kind == types.KindDouble {
			return fill(args, out)
		}
		drawn[0].Reset(out.Len())
		if err := fill(args, drawn[0]); err != nil {
			return err
		}
		out.AddNulls(drawn[0].Nulls)
		return convert(drawn, out)
	}, err
}

func lengthSignature(args []expr.Expr) (function.Typing, error) {
	literal, ok := args[0].(*expr.Literal)
	if !ok {
		return function.Typing{}, function.NotConstant.New("The length must be a constant.")
	}
	if literal.Value != nil {
		if !literal.Result.IsIntegral() {
			return function.Typing{}, function.WrongType(args, 0, "INT")
		}
		if length := decimal.Unbox(literal.Value).Int64(); length < 0 || length > function.MaxBuiltBytes {
			return function.Typing{}, function.InvalidParameter("LENGTH").New("The length must be from 0 to %d, but it is %d.", function.MaxBuiltBytes, length)
		}
	}
	return function.Typed(types.String, types.Int)
}

func randomString(site function.Site) (function.Kernel, error) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	length, _ := function.Literal[int32](site.Args[0])
	buffer := make([]byte, length)
	next := draws(site, 1, draw.NewXORShift, func(g *draw.XORShift) []byte {
		for i := range buffer {
			n := g.Int() % int32(len(alphabet))
			buffer[i] = alphabet[max(n, -n)]
		}
		return buffer
	})
	return function.PerRow(func(r *function.Row) (vector.View, error) { return r.Out.Heap.Add(next(r)), nil })(site)
}

func uuid(site function.Site) (function.Kernel, error) {
	next := draws(site, 0, newTwister, func(g *prng.MT19937) (b [16]byte) {
		binary.BigEndian.PutUint64(b[:], g.Uint64()&^0xF000|0x4000)
		binary.BigEndian.PutUint64(b[8:], g.Uint64()&^(1<<62)|1<<63)
		return b
	})
	return function.PerRowText(func(dst []byte, r *function.Row) ([]byte, error) {
		b := next(r)
		for _, part := range [...][]byte{b[:4], b[4:6], b[6:8], b[8:10]} {
			dst = append(hex.AppendEncode(dst, part), '-')
		}
		return hex.AppendEncode(dst, b[10:]), nil
	})(site)
}
