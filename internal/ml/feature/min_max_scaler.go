package feature

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

var (
	scaledMin = ml.Param[float64]{Name: "min"}
	scaledMax = ml.Param[float64]{Name: "max", Default: 1}
)

func minMaxScaler() *ml.Class {
	return estimator("MinMaxScaler", fitMinMaxScaler, loadMinMaxScaler, ml.InputCol, ml.OutputCol, scaledMin, scaledMax)
}

type minMaxModel struct {
	Min linalg.Vector `virga:"originalMin"`
	Max linalg.Vector `virga:"originalMax"`
}

func checkScaledRange(p ml.Params) error {
	if scaledMin.In(p) < scaledMax.In(p) {
		return nil
	}
	return ml.InvalidParam.New("The `min` of %s, %v, must be below its `max`, %v.", p.Owner(), scaledMin.In(p), scaledMax.In(p))
}

func fitMinMaxScaler(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	if err := checkScaledRange(p); err != nil {
		return nil, err
	}
	places, err := momentsOf(s, rows, ml.InputCol.In(p), false)
	return minMaxModel{vectorOf(places, func(m moment) float64 { return m.Least }), vectorOf(places, func(m moment) float64 { return m.Greatest })}, err
}

func loadMinMaxScaler(r *ml.Reader) (ml.Model, error) {
	var m minMaxModel
	err := r.Data(&m)
	return m, cmp.Or(err, checkSizes(m.Min, m.Max))
}

func (m minMaxModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m minMaxModel) Attribute(c ml.Call) (any, error) {
	text := fmt.Sprintf("MinMaxScalerModel: uid=%s, numFeatures=%d, min=%s, max=%s", c.Params.UID, m.Min.Size, ml.Double(scaledMin.In(c.Params)), ml.Double(scaledMax.In(c.Params)))
	return c.Among(map[string]any{"originalMin": m.Min, "originalMax": m.Max, "toString": text})
}

func (m minMaxModel) Transform(p ml.Params, rows *ml.Frame) error {
	input, err := rows.Vectors(ml.InputCol.In(p))
	if err := cmp.Or(err, checkScaledRange(p)); err != nil {
		return err
	}
	k := &stretching{Features: rows.Features(input, m.Min.Size), Least: m.Min.Slice(), Scale: m.Max.Slice(), Min: scaledMin.In(p), Max: scaledMax.In(p)}
	for i, greatest := range k.Scale {
		if k.Scale[i] = 0; greatest != k.Least[i] {
			k.Scale[i] = (k.Max - k.Min) / (greatest - k.Least[i])
		}
	}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(k, types.Vector, input.Expr), ml.Group{Size: m.Min.Size}.Metadata())
}

type stretching struct {
	Features     ml.Features
	Least, Scale []float64
	Min, Max     float64
}

func (k *stretching) Compute(args []*vector.Vector, out *vector.Vector) error {
	values := make([]float64, len(k.Scale))
	for row := range out.Len() {
		v, err := k.Features.At(args[0], row)
		if err != nil {
			return err
		}
		linalg.Scatter(values, v)
		for i, value := range values {
			if values[i] = (value-k.Least[i])*k.Scale[i] + k.Min; k.Scale[i] == 0 && !math.IsNaN(value) {
				values[i] = (k.Min + k.Max) / 2
			}
		}
		setCompressed(out, row, linalg.Dense(values))
	}
	return nil
}

// setCompressed stores a vector in its smaller form.
func setCompressed(out *vector.Vector, row int, v linalg.Vector) {
	if nonZeros := floats.Count(func(value float64) bool { return value != 0 }, v.Values); linalg.IsSmallerSparse(v.Size, nonZeros) {
		linalg.SetVector(out, row, linalg.Compressed(v))
	} else {
		linalg.Scatter(linalg.NewDense(out, row, v.Size), v)
	}
}
