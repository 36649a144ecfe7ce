package feature

import (
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

var (
	threshold  = ml.Param[float64]{Name: "threshold"}
	thresholds = ml.Param[[]float64]{Name: "thresholds", Optional: true}
)

func binarizer() *ml.Class {
	return transformer("Binarizer", binarize, withColumns(threshold, thresholds)...)
}

func binarize(p ml.Params, rows *ml.Frame) error {
	all := thresholds.In(p)
	if threshold.IsSet(p) && thresholds.IsSet(p) {
		return ml.InvalidParam.New("%s takes only one of the params `threshold` and `thresholds`.", rows.Owner)
	} else if !thresholds.IsSet(p) {
		all = slices.Repeat([]float64{threshold.In(p)}, max(len(inputCols.In(p)), 1))
	}
	return eachColumn(p, len(all), "thresholds", func(i int, name, output string) error {
		input, err := rows.Typed(name, "numbers or vectors", func(t types.Type) bool { return t.IsNumeric() || t.UDT == types.VectorUDT })
		if err != nil {
			return err
		}
		if input.Type.IsNumeric() {
			isAbove := ast.Apply(">", ast.Apply("nanvl", &ast.Cast{Arg: input.Expr, To: types.Double}, &ast.Literal{}), ast.Number(all[i]))
			return rows.Add(output, ast.Apply("if", isAbove, ast.Number(1.0), ast.Number(0.0)), ml.Attribute{Kind: ml.Binary}.Metadata())
		}
		kernel := &binarizing{rows.Features(input, ml.AnySize), all[i]}
		if all[i] < 0 {
			kernel.Features.MaxSize = maxPlaces
		}
		return rows.Add(output, ml.Apply(kernel, types.Vector, input.Expr), ml.Group{Size: ml.GroupOf(input.Field).Size}.Metadata())
	})
}

type binarizing struct {
	Features  ml.Features
	Threshold float64
}

func (k *binarizing) Compute(args []*vector.Vector, out *vector.Vector) error {
	var bits []float64
	for row := range out.Len() {
		v, err := k.Features.At(args[0], row)
		if err != nil {
			return err
		}
		if k.Threshold < 0 { // The zeros are above it.
			v = linalg.Dense(v.Slice())
		}
		bits = bits[:0]
		for _, value := range v.Values {
			bits = append(bits, float64(vector.Bit(value > k.Threshold)))
		}
		v.Values = bits
		setCompressed(out, row, v)
	}
	return nil
}
