package learners

import (
	"cmp"
	"fmt"
	"math"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/ml/linear"
)

var (
	family    = choiceOf("family", "auto", "binomial", "multinomial")
	threshold = ml.Param[float64]{Name: "threshold", Default: 0.5, Check: ml.Between(0.0, 1)}
)

func logisticRegression() *ml.Class {
	return estimator("classification.LogisticRegression", "classification.LogisticRegressionModel", fitLogistic, loadLogistic,
		predictorParams, classifierParams, linearParams, []ml.Declared{family, threshold})
}

type logisticModel struct {
	Classes       int32         `virga:"numClasses"`
	Features      int32         `virga:"numFeatures"`
	Intercepts    linalg.Vector `virga:"interceptVector"`
	Coefficients  linalg.Matrix `virga:"coefficientMatrix"`
	IsMultinomial bool          `virga:"isMultinomial"`
	margins       affine
	summary       ml.Object
}

func fitLogistic(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	set, err := readLabelled(s, p, rows)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	classes, err := classesOf(p, rows, set, maxClasses)
	if err != nil {
		return nil, err
	}
	if family.In(p) == "binomial" && classes > 2 {
		return nil, dataset.Invalid("The family binomial takes at most 2 classes, but the column `%s` has %d.", ml.LabelCol.In(p), classes)
	}
	m := logisticModel{Classes: int32(classes), Features: int32(set.Features), IsMultinomial: classes > 2 || family.In(p) == "multinomial"}
	if err := m.checkParams(p); err != nil {
		return nil, err
	}
	fit, err := linear.Logistic(s.Context, set, linearOptions(p), classes, m.IsMultinomial)
	if err != nil {
		return nil, err
	}
	m.Intercepts, m.Coefficients = linalg.Compressed(linalg.Dense(fit.Intercepts)), byRows(len(fit.Intercepts), fit.Coefficients)
	m.margins = affine{fit.Coefficients, fit.Intercepts}
	m.summary = &classificationSummary{summary: trainingSummary(m, p, rows, fit.History), classes: classes}
	return m, nil
}

func loadLogistic(r *ml.Reader) (ml.Model, error) {
	var m logisticModel
	if err := r.Data(&m); err != nil {
		return nil, err
	}
	outputs := 1
	if m.IsMultinomial {
		outputs = int(m.Classes)
	}
	intercepts := linalg.Matrix{Rows: m.Intercepts.Size, Columns: 1}
	if err := cmp.Or(checkShape("coefficientMatrix", m.Coefficients, outputs, int(m.Features)), checkShape("interceptVector", intercepts, outputs, 1)); err != nil {
		return nil, err
	}
	m.margins = affine{linalg.RowMajor(m.Coefficients), m.Intercepts.Slice()}
	return m, nil
}

func (m logisticModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

// thresholdOf returns the chance of the second of two classes above which that is predicted.
func thresholdOf(p ml.Params) float64 {
	if both := thresholds.In(p); len(both) == 2 {
		return 1 / (1 + both[0]/both[1])
	}
	return threshold.In(p)
}

func (m logisticModel) checkParams(p ml.Params) error {
	if both := thresholds.In(p); both != nil && threshold.IsSet(p) && (len(both) != 2 || math.Abs(thresholdOf(p)-threshold.In(p)) >= 1e-5) {
		return ml.InvalidParam.New("The params `threshold` and `thresholds` of %s disagree: they are %v and %v. Set just one.", p.Owner(), threshold.In(p), both)
	}
	return checkThresholds(p, int(m.Classes))
}

func (m logisticModel) predictor(p ml.Params) predictor {
	if m.IsMultinomial {
		return predictor{int(m.Features), classifierOutputs(p, int(m.Classes), m.margins, softmax{})}
	}
	outputs, chance := classifierOutputs(p, 2, opposed{m.margins}, sigmoid{1}), thresholdOf(p)
	outputs[2].formula, outputs[2].of = above{math.Log(chance / (1 - chance))}, outputs[0]
	return predictor{int(m.Features), outputs}
}

func (m logisticModel) Transform(p ml.Params, rows *ml.Frame) error {
	return cmp.Or(m.checkParams(p), m.predictor(p).transform(p, rows))
}

func (m logisticModel) Attribute(c ml.Call) (any, error) {
	switch {
	case c.Name == "summary":
		return keptSummary(c, m.summary)
	case c.Name == "evaluate":
		return evaluateClassifier(c, m, int(m.Classes))
	case m.IsMultinomial && (c.Name == "coefficients" || c.Name == "intercept"):
		return nil, ml.InvalidParam.New("A multinomial model has no `%s`. Use coefficientMatrix and interceptVector.", c.Name)
	}
	coefficients := linalg.Dense(m.margins.Coefficients)
	if m.Coefficients.IsSparse() && m.Coefficients.ByRows {
		coefficients = linalg.Sparse(int(m.Features), m.Coefficients.Indices, m.Coefficients.Values)
	}
	return m.predictor(c.Params).attribute(c, map[string]any{
		"coefficients": coefficients, "intercept": m.margins.Intercepts[0], "coefficientMatrix": m.Coefficients, "interceptVector": m.Intercepts,
		"numClasses": m.Classes, "hasSummary": m.summary != nil,
		"toString": fmt.Sprintf("LogisticRegressionModel: uid=%s, numClasses=%d, numFeatures=%d", c.Params.UID, m.Classes, m.Features),
	})
}
