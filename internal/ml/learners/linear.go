package learners

import (
	"fmt"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/ml/linear"
	"github.com/virga/virga/internal/sql/ast"
)

var (
	regParam        = amount("regParam", 0)
	elasticNetParam = ml.Param[float64]{Name: "elasticNetParam", Check: ml.Between(0.0, 1)}
	fitIntercept    = ml.Param[bool]{Name: "fitIntercept", Default: true}
	standardization = ml.Param[bool]{Name: "standardization", Default: true}
	linearMaxIter   = maxIterOf(100)
	linearTol       = amount("tol", 1e-6)
	// This tunes how Spark adds sums up, and changes no result.
	aggregationDepth = ml.Param[int]{Name: "aggregationDepth", Default: 2, Check: ml.AtLeast(2)}
	linearParams     = []ml.Declared{regParam, elasticNetParam, fitIntercept, standardization, linearMaxIter, linearTol, aggregationDepth, maxBlockSizeInMB}

	linearSolver = ml.Param[string]{Name: "solver", Default: "auto", Check: ml.OneOf("auto", "normal", "l-bfgs")}
	linearLoss   = ml.Param[string]{Name: "loss", Default: "squaredError", Check: ml.OneOf("squaredError", "huber")}
	epsilon      = ml.Param[float64]{Name: "epsilon", Default: 1.35, Check: ml.Must("a finite number above 1", func(x float64) bool { return x > 1 && dataset.IsFinite(x) })}
)

func linearOptions(p ml.Params) linear.Options {
	return linear.Options{
		RegParam: regParam.In(p), ElasticNet: elasticNetParam.In(p), FitIntercept: fitIntercept.In(p), Standardize: standardization.In(p),
		MaxIter: linearMaxIter.In(p), Tol: linearTol.In(p),
	}
}

// affine is a margin for each intercept. Coefficients has a row for each.
type affine struct{ Coefficients, Intercepts []float64 }

func (a affine) Score(row linalg.Vector, out []float64) error {
	for k, intercept := range a.Intercepts {
		out[k] = linalg.Dot(row, a.Coefficients[k*row.Size:]) + intercept
	}
	return nil
}

func linearRegression() *ml.Class {
	return estimator("regression.LinearRegression", "regression.LinearRegressionModel", fitLinear, loadLinear,
		predictorParams, linearParams, []ml.Declared{linearSolver, linearLoss, epsilon})
}

type linearModel struct {
	Intercept    float64       `virga:"intercept"`
	Coefficients linalg.Vector `virga:"coefficients"`
	Scale        float64       `virga:"scale"`
	summary      ml.Object
}

func fitLinear(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	solver, isHuber := linearSolver.In(p), linearLoss.In(p) == "huber"
	if isHuber && (solver == "normal" || elasticNetParam.In(p) != 0) {
		return nil, ml.InvalidParam.New("LinearRegression with the loss huber needs the solver auto or l-bfgs, and an elasticNetParam of 0.")
	}
	set, err := readLabelled(s, p, rows)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	method := linear.Method{ByNormalEquations: solver == "normal" || solver == "auto" && set.Features <= linear.MaxNormalFeatures}
	if isHuber {
		method = linear.Method{Epsilon: epsilon.In(p)}
	}
	fit, err := linear.Regress(s.Context, set, linearOptions(p), method)
	if err != nil {
		return nil, err
	}
	m := linearModel{Intercept: fit.Intercepts[0], Coefficients: linalg.Compressed(linalg.Dense(fit.Coefficients)), Scale: fit.Scale}
	m.summary = &regressionSummary{summary: trainingSummary(m, p, rows, fit.History), model: m, inflations: fit.Inflations}
	return m, nil
}

func loadLinear(r *ml.Reader) (ml.Model, error) {
	var m linearModel
	if err := r.Data(&m); err != nil {
		return nil, err
	}
	return m, checkShape("coefficients", linalg.Matrix{Rows: 1, Columns: m.Coefficients.Size}, 1, m.Coefficients.Size)
}

func (m linearModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m linearModel) predictor(p ml.Params) predictor {
	return predictor{m.Coefficients.Size, []*output{numericOutput(ml.PredictionCol.In(p), "predict", affine{m.Coefficients.Slice(), []float64{m.Intercept}})}}
}

func (m linearModel) Transform(p ml.Params, rows *ml.Frame) error {
	return m.predictor(p).transform(p, rows)
}

func (m linearModel) Attribute(c ml.Call) (any, error) {
	switch c.Name {
	case "summary":
		return keptSummary(c, m.summary)
	case "evaluate":
		var input ast.Relation
		if err := c.Scan(&input); err != nil {
			return nil, err
		}
		return &regressionSummary{summary: newSummary(m, c.Params, input), model: m}, nil
	}
	return m.predictor(c.Params).attribute(c, map[string]any{
		"coefficients": m.Coefficients, "intercept": m.Intercept, "scale": m.Scale, "hasSummary": m.summary != nil,
		"toString": fmt.Sprintf("LinearRegressionModel: uid=%s, numFeatures=%d", c.Params.UID, m.Coefficients.Size),
	})
}
