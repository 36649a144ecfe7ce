package feature

import (
	"cmp"
	"fmt"
	"math"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

var (
	withMean = ml.Param[bool]{Name: "withMean"}
	withStd  = ml.Param[bool]{Name: "withStd", Default: true}
)

func standardScaler() *ml.Class {
	return estimator("StandardScaler", fitStandardScaler, loadStandardScaler, ml.InputCol, ml.OutputCol, withMean, withStd)
}

type standardScalerModel struct {
	Std  linalg.Vector `virga:"std"`
	Mean linalg.Vector `virga:"mean"`
}

func fitStandardScaler(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	places, err := momentsOf(s, rows, ml.InputCol.In(p), true)
	return standardScalerModel{
		Std:  vectorOf(places, func(m moment) float64 { return math.Sqrt(m.variance()) }),
		Mean: vectorOf(places, func(m moment) float64 { return m.Mean }),
	}, err
}

func loadStandardScaler(r *ml.Reader) (ml.Model, error) {
	var m standardScalerModel
	err := r.Data(&m)
	return m, cmp.Or(err, checkSizes(m.Std, m.Mean))
}

func (m standardScalerModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m standardScalerModel) Transform(p ml.Params, rows *ml.Frame) error {
	var shift []float64
	if withMean.In(p) {
		shift = m.Mean.Slice()
	}
	return addScaled(p, rows, shift, inverses(m.Std, withStd.In(p)))
}

func (m standardScalerModel) Attribute(c ml.Call) (any, error) {
	return c.Among(map[string]any{
		"std": m.Std, "mean": m.Mean,
		"toString": fmt.Sprintf("StandardScalerModel: uid=%s, numFeatures=%d, withMean=%t, withStd=%t", c.Params.UID, m.Mean.Size, withMean.In(c.Params), withStd.In(c.Params)),
	})
}
