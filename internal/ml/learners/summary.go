package learners

import (
	"cmp"
	"sync"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

// summary is what all summaries have. They hold no rows, but run queries when they are asked.
type summary struct {
	params      ml.Params
	predictions ast.Relation
	// history is the objective after each iteration, or nil if the rows are not those of the fit.
	history []float64
}

// newSummary gives names to any outputs that it needs and the params have turned off.
func newSummary(m ml.Model, p ml.Params, input ast.Relation) summary {
	for _, column := range []ml.Param[string]{ml.PredictionCol, ml.ProbabilityCol} {
		if column.In(p) == "" {
			named, _ := (&ml.Stage{Params: p}).With(map[string]any{column.Name: column.Default + "_" + p.UID}) // It has taken a string before.
			p = named.Params
		}
	}
	return summary{params: p, predictions: ml.Derive(p.Owner(), input, func(rows *ml.Frame) error { return m.Transform(p, rows) })}
}

// trainingSummary has the label and the weight as doubles, as in Spark.
func trainingSummary(m ml.Model, p ml.Params, rows *ml.Frame, history []float64) summary {
	s := newSummary(m, p, ml.Derive(p.Owner(), rows.Input, func(rows *ml.Frame) error {
		for _, name := range []string{ml.LabelCol.In(p), ml.WeightCol.In(p)} {
			if c, err := rows.Doubles(name); err == nil {
				rows.Put(name, c.Expr, c.Metadata)
			}
		}
		return nil
	}))
	s.history = history
	return s
}

func keptSummary(c ml.Call, kept ml.Object) (any, error) {
	if kept == nil {
		return nil, ml.InvalidParam.New("The model %s has no training summary, as it was loaded. Use evaluate.", c.Params.UID)
	}
	return kept, nil
}

// plain returns the attributes that need no query.
func (s summary) plain() map[string]any {
	values := map[string]any{
		"predictions": s.predictions, "predictionCol": ml.PredictionCol.In(s.params), "featuresCol": ml.FeaturesCol.In(s.params), "labelCol": ml.LabelCol.In(s.params),
	}
	if s.history != nil {
		values["objectiveHistory"], values["totalIterations"] = s.history, len(s.history)-1
	}
	return values
}

// scored returns the columns label, prediction and weight, as package evaluation reads them. Prediction makes that one.
func (s summary) scored(prediction func(*ml.Frame) (ast.Expr, error)) ast.Relation {
	return ml.Derive("The summary of "+s.params.UID, s.predictions, func(rows *ml.Frame) error {
		predicted, predictionErr := prediction(rows)
		label, labelErr := rows.Numbers(ml.LabelCol.In(s.params))
		weight, err := rows.Weights(s.params)
		if !rows.Has(ml.WeightCol.In(s.params)) {
			weight, err = ast.Number(1.0), nil // As in Spark, rows that are evaluated need no weights.
		}
		rows.Become(rows.Select(ast.Named(label, "label"), ast.Named(predicted, "prediction"), ast.Named(weight, "weight")))
		return cmp.Or(predictionErr, labelErr, err)
	})
}

func (s summary) prediction(rows *ml.Frame) (ast.Expr, error) {
	c, err := rows.Column(ml.PredictionCol.In(s.params))
	return c.Expr, err
}

func (s summary) errEmpty() error {
	return ml.NoData.New("The summary of %s is of an empty dataset, or only of rows of the weight 0.", s.params.UID)
}

// memo keeps the first result of a query that succeeds.
type memo[T any] struct {
	mu    sync.Mutex
	value *T
}

func (m *memo[T]) get(compute func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.value == nil {
		value, err := compute()
		if err != nil {
			return value, err
		}
		m.value = &value
	}
	return *m.value, nil
}
