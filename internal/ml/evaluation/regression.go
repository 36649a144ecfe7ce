package evaluation

import (
	"math"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
)

var (
	regressionMetric = metrics("rmse", "mse", "r2", "mae", "var")
	throughOrigin    = ml.Param[bool]{Name: "throughOrigin"}
)

func regressionEvaluator() *ml.Class {
	return evaluator("Regression", evaluateRegression, ml.PredictionCol, ml.LabelCol, ml.WeightCol, regressionMetric, throughOrigin)
}

func evaluateRegression(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	input, err := predicted(p, rows)
	if err != nil {
		return 0, err
	}
	var e residuals
	if err := s.Fold(input, &e); err != nil {
		return 0, err
	}
	// Spark takes the labels' spread from their unbiased variance, which differs from the plain sum only with weights.
	weight := e.Labels.Weight
	spread := e.Labels.Squares * ratio(weight-1, weight-e.SquaredWeights/weight)
	if throughOrigin.In(p) {
		spread = e.Labels.squaresAround(0)
	}
	return map[string]float64{
		"rmse": math.Sqrt(e.Squared / weight), "mse": e.Squared / weight, "r2": 1 - e.Squared/spread,
		"mae": e.Absolute / weight, "var": e.Predictions.squaresAround(e.Labels.Mean) / weight,
	}[regressionMetric.In(p)], checkWeight(p, rows, weight)
}

// spread is the weighted mean of some numbers, and their squared distances from it.
type spread struct{ Weight, Mean, Squares float64 }

func (s *spread) merge(other spread) {
	if other.Weight > 0 {
		step, weight := other.Mean-s.Mean, s.Weight+other.Weight
		share := other.Weight / weight
		s.Squares += other.Squares + step*step*s.Weight*share
		s.Weight, s.Mean = weight, s.Mean+step*share
	}
}

func (s spread) squaresAround(centre float64) float64 {
	return s.Squares + s.Weight*(s.Mean-centre)*(s.Mean-centre)
}

// residuals is the fold of labels, predictions and weights.
type residuals struct {
	Labels, Predictions               spread
	Squared, Absolute, SquaredWeights float64
}

func (r *residuals) Add(columns []*vector.Vector, rows int) error {
	labels, predictions := vector.Values[float64](columns[0]), vector.Values[float64](columns[1])
	for row, weight := range vector.Values[float64](columns[2])[:rows] {
		r.Labels.merge(spread{Weight: weight, Mean: labels[row]})
		r.Predictions.merge(spread{Weight: weight, Mean: predictions[row]})
		miss := labels[row] - predictions[row]
		r.Squared, r.Absolute = r.Squared+weight*miss*miss, r.Absolute+weight*math.Abs(miss)
		r.SquaredWeights += weight * weight
	}
	return nil
}

func (r *residuals) Merge(fold ml.Fold) error {
	other := fold.(*residuals)
	r.Labels.merge(other.Labels)
	r.Predictions.merge(other.Predictions)
	r.Squared, r.Absolute, r.SquaredWeights = r.Squared+other.Squared, r.Absolute+other.Absolute, r.SquaredWeights+other.SquaredWeights
	return nil
}
