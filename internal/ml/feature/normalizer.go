package feature

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

var norm = ml.Param[float64]{Name: "p", Default: 2, Check: ml.AtLeast(1.0)}

func normalizer() *ml.Class {
	return transformer("Normalizer", normalize, ml.InputCol, ml.OutputCol, norm)
}

func normalize(p ml.Params, rows *ml.Frame) error {
	input, err := rows.Vectors(ml.InputCol.In(p))
	if err != nil {
		return err
	}
	kernel := &normalizing{Features: rows.Features(input, ml.AnySize), Norm: norm.In(p)}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(kernel, types.Vector, input.Expr), ml.Group{Size: ml.GroupOf(input.Field).Size}.Metadata())
}

type normalizing struct {
	Features ml.Features
	Norm     float64
	scaled   []float64
}

func (k *normalizing) Compute(args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		v, err := k.Features.At(args[0], row)
		if err != nil {
			return err
		}
		if length := k.lengthOf(v.Values); length != 0 {
			k.scaled = k.scaled[:0]
			for _, value := range v.Values {
				k.scaled = append(k.scaled, value/length)
			}
			v.Values = k.scaled
		}
		linalg.SetVector(out, row, v)
	}
	return nil
}

func (k *normalizing) lengthOf(values []float64) float64 {
	if k.Norm == 2 { // As Spark sums it, to the last digit.
		return math.Sqrt(linalg.Dot(linalg.Dense(values), values))
	}
	return floats.Norm(values, k.Norm)
}
