package learning

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/ml/linalg"
)

// InvalidData is the condition of a value that cannot be learned from or transformed.
var InvalidData = sqlerr.Condition{Name: "ML_INVALID_DATA", SQLState: "22000"}

func asUDF(_ string, args []string) string { return "UDF(" + args[0] + ")" }

var vectorToArray = &function.Function{
	Name: "vector_to_array", Hidden: true, Nulls: function.NeverNull, Display: asUDF,
	Signature: function.Counted(1, 2, func(args []expr.Expr) (function.Typing, error) {
		if !args[0].Type().UDT.IsVector() {
			return function.Typing{}, function.WrongType(args, 0, "VECTOR")
		}
		dtype := "float64"
		if len(args) > 1 {
			dtype, _ = function.Literal[string](args[1])
		}
		element, ok := map[string]types.Type{"float64": types.Double, "float32": types.Float}[dtype]
		if !ok {
			return function.Typing{}, function.InvalidParameter("DTYPE").New("The dtype must be 'float64' or 'float32', and not %s.", args[1])
		}
		return function.Typed(types.Array(element, false), function.TypesOf(args)...)
	}),
	Kernel: function.EachRow(func(r *function.Row) error {
		if r.IsNull(0) {
			return InvalidData.New("vector_to_array was given NULL, and not a vector.")
		}
		v, err := linalg.VectorAt(r.Vectors[0].Locate(r.Index))
		switch {
		case err != nil:
			return err
		case r.Result.Element().Kind == types.KindDouble:
			linalg.Scatter(linalg.NewElements[float64](r.Out, r.Index, v.Size), v)
		default:
			floats := linalg.NewElements[float32](r.Out, r.Index, v.Size)
			clear(floats)
			for i, value := range v.Stored() {
				floats[i] = float32(value)
			}
		}
		return nil
	}),
}

var arrayToVector = &function.Function{
	Name: "array_to_vector", Hidden: true, Display: asUDF, Nullable: func([]bool) bool { return true },
	Signature: function.Takes(types.Array(types.Double, true)).Gives(types.Vector),
	Kernel: function.EachRow(func(r *function.Row) error {
		list, row := r.Vectors[0].Locate(r.Index)
		values := linalg.Elements[float64](list, row)
		for i, start := 0, int(vector.Values[vector.Range](list)[row].Start); i < len(values) && list.Children[0].Nulls != nil; i++ {
			if list.Children[0].IsNull(start + i) {
				return InvalidData.New("array_to_vector was given an array whose element %d is NULL.", i)
			}
		}
		linalg.SetVector(r.Out, r.Index, linalg.Dense(values))
		return nil
	}),
}

var unwrapUDT = &function.Function{
	Name: "unwrap_udt", Hidden: true,
	Signature: function.Counted(1, 1, func(args []expr.Expr) (function.Typing, error) {
		if t := args[0].Type(); t.UDT != types.NoUDT {
			return function.Typed(t.Unwrapped(), t)
		}
		return function.Typing{}, function.WrongType(args, 0, "UserDefinedType")
	}),
	Expand: func(site function.Site, at sqlerr.Span) (expr.Expr, error) {
		return &expr.Cast{Arg: site.Args[0], To: site.Result, At: at}, nil
	},
}
