package learners

import (
	"cmp"
	"fmt"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/bayes"
	"github.com/virga/virga/internal/ml/linalg"
)

var (
	smoothing = amount("smoothing", 1)
	modelType = ml.Param[string]{Name: "modelType", Default: bayes.Multinomial, Check: ml.OneOf(bayes.Multinomial, bayes.Complement, bayes.Bernoulli, bayes.Gaussian)}
)

func naiveBayes() *ml.Class {
	return estimator("classification.NaiveBayes", "classification.NaiveBayesModel", fitBayes, loadBayes, predictorParams, classifierParams, []ml.Declared{smoothing, modelType})
}

type bayesModel struct {
	Pi     linalg.Vector `virga:"pi"`
	Theta  linalg.Matrix `virga:"theta"`
	Sigma  linalg.Matrix `virga:"sigma"`
	scorer bayes.Scorer
}

func fitBayes(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	set, err := readLabelled(s, p, rows)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	classes, err := set.Classes(cmp.Or(len(thresholds.In(p)), maxClasses))
	if err != nil {
		return nil, err
	}
	t, err := bayes.Fit(s.Context, set, modelType.In(p), smoothing.In(p), classes)
	if err != nil {
		return nil, err
	}
	m := bayesModel{Pi: linalg.Compressed(linalg.Dense(t.Pi)), Theta: byRows(len(t.Pi), t.Theta), scorer: bayes.NewScorer(modelType.In(p), t)}
	if t.Sigma != nil {
		m.Sigma = byRows(len(t.Pi), t.Sigma)
	}
	return m, nil
}

func loadBayes(r *ml.Reader) (ml.Model, error) {
	var m bayesModel
	if err := r.Data(&m); err != nil {
		return nil, err
	}
	kind, err := modelType.In(r.Params), checkShape("theta", m.Theta, m.Pi.Size, m.Theta.Columns)
	if kind == bayes.Gaussian {
		err = cmp.Or(err, checkShape("sigma", m.Sigma, m.Pi.Size, m.Theta.Columns))
	} else {
		m.Sigma = linalg.Matrix{}
	}
	if err != nil {
		return nil, err
	}
	m.scorer = bayes.NewScorer(kind, bayes.Tables{Pi: m.Pi.Slice(), Theta: linalg.RowMajor(m.Theta), Sigma: linalg.RowMajor(m.Sigma)})
	return m, nil
}

func (m bayesModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m bayesModel) predictor(p ml.Params) predictor {
	return predictor{m.Theta.Columns, classifierOutputs(p, m.Pi.Size, m.scorer, softmax{})}
}

func (m bayesModel) Transform(p ml.Params, rows *ml.Frame) error {
	return cmp.Or(checkThresholds(p, m.Pi.Size), m.predictor(p).transform(p, rows))
}

func (m bayesModel) Attribute(c ml.Call) (any, error) {
	return m.predictor(c.Params).attribute(c, map[string]any{
		"pi": m.Pi, "theta": m.Theta, "sigma": m.Sigma, "numClasses": m.Pi.Size,
		"toString": fmt.Sprintf("NaiveBayesModel: uid=%s, modelType=%s, numClasses=%d, numFeatures=%d", c.Params.UID, m.scorer.Kind, m.Pi.Size, m.Theta.Columns),
	})
}
