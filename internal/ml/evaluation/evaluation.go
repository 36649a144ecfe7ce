// Package evaluation has the evaluators. Each sums its rows up on the workers.
package evaluation

import (
	"cmp"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

// Classes returns the package's classes.
func Classes() []*ml.Class {
	return []*ml.Class{binaryEvaluator(), clusteringEvaluator(), multiclassEvaluator(), multilabelEvaluator(), rankingEvaluator(), regressionEvaluator()}
}

func evaluator(name string, evaluate func(ml.Session, ml.Params, *ml.Frame) (float64, error), params ...ml.Declared) *ml.Class {
	return &ml.Class{Name: "evaluation." + name + "Evaluator", Params: params, Evaluate: evaluate}
}

// metrics returns the param metricName. The first of its values is the default.
func metrics(names ...string) ml.Param[string] {
	return ml.Param[string]{Name: "metricName", Default: names[0], Check: ml.OneOf(names...)}
}

var metricLabel = ml.Param[float64]{Name: "metricLabel", Check: ml.AtLeast(0.0)}

func noSuchLabel(rows *ml.Frame, label float64) error {
	return ml.InvalidParam.New("The `metricLabel` of %s, %s, is the label of no row.", rows.Owner, ml.Double(label))
}

// weighted returns the columns label, prediction and weight, as doubles.
func weighted(p ml.Params, rows *ml.Frame, prediction ast.Expr) (ast.Relation, error) {
	label, labelErr := rows.Numbers(ml.LabelCol.In(p))
	weight, err := rows.Weights(p)
	return rows.Select(ast.Named(label, "label"), ast.Named(prediction, "prediction"), ast.Named(weight, "weight")), cmp.Or(labelErr, err)
}

// predicted is weighted for the column predictionCol.
func predicted(p ml.Params, rows *ml.Frame) (ast.Relation, error) {
	prediction, predictionErr := rows.Numbers(ml.PredictionCol.In(p))
	input, err := weighted(p, rows, prediction)
	return input, cmp.Or(predictionErr, err)
}

// checkWeight fails for the total weight of no rows, or of none that count.
func checkWeight(p ml.Params, rows *ml.Frame, total float64) error {
	switch {
	case total > 0:
		return nil
	case ml.WeightCol.In(p) == "":
		return rows.Empty()
	}
	return ml.NoData.New("%s was given an empty dataset, or only rows of the weight 0.", rows.Owner)
}

// meanOf returns the weighted mean of an expression.
func meanOf(s ml.Session, p ml.Params, rows *ml.Frame, value ast.Expr) (float64, error) {
	weight, err := rows.Weights(p)
	if err != nil {
		return 0, err
	}
	var sums struct{ Total, Weight float64 }
	const query = "SELECT coalesce(sum(value * weight), 0) AS total, coalesce(sum(weight), 0) AS weight FROM input"
	err = s.One(ml.SQL(query, rows.Select(ast.Named(value, "value"), ast.Named(weight, "weight"))), &sums)
	return sums.Total / sums.Weight, cmp.Or(err, checkWeight(p, rows, sums.Weight))
}

// ratio is 0 where there is nothing to divide by.
func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// fMeasure weighs recall beta times as much as precision.
func fMeasure(precision, recall, beta float64) float64 {
	return ratio((1+beta*beta)*precision*recall, beta*beta*precision+recall)
}
