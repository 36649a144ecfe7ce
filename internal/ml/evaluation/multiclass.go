package evaluation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

var (
	multiclassMetric = metrics(
		"f1", "accuracy", "weightedPrecision", "weightedRecall", "weightedTruePositiveRate", "weightedFalsePositiveRate", "weightedFMeasure",
		"truePositiveRateByLabel", "falsePositiveRateByLabel", "precisionByLabel", "recallByLabel", "fMeasureByLabel", "logLoss", "hammingLoss")
	beta = ml.Param[float64]{Name: "beta", Default: 1, Check: ml.Must("above 0", func(beta float64) bool { return beta > 0 })}
	eps  = ml.Param[float64]{Name: "eps", Default: 1e-15, Check: ml.Must("above 0 and below 0.5", func(eps float64) bool { return eps > 0 && eps < 0.5 })}
)

func multiclassEvaluator() *ml.Class {
	return evaluator("MulticlassClassification", evaluateMulticlass, ml.PredictionCol, ml.LabelCol, ml.WeightCol, ml.ProbabilityCol, multiclassMetric, metricLabel, beta, eps)
}

func evaluateMulticlass(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	metric := multiclassMetric.In(p)
	if metric == "logLoss" {
		return logLoss(s, p, rows)
	}
	input, err := predicted(p, rows)
	if err != nil {
		return 0, err
	}
	c, err := ConfusionOf(s, input)
	if err := cmp.Or(err, checkWeight(p, rows, c.Weight)); err != nil {
		return 0, err
	}
	switch metric {
	case "accuracy":
		return c.Accuracy(), nil
	case "hammingLoss":
		return 1 - c.Accuracy(), nil
	case "f1":
		return c.Weighted(FMeasure(1)), nil
	}
	name, isByLabel := strings.CutSuffix(strings.ToLower(strings.TrimPrefix(metric, "weighted")), "bylabel")
	measure := map[string]Measure{
		"precision": Precision, "recall": Recall, "truepositiverate": Recall, "falsepositiverate": FalsePositiveRate, "fmeasure": FMeasure(beta.In(p)),
	}[name]
	if !isByLabel {
		return c.Weighted(measure), nil
	}
	at := slices.IndexFunc(c.Classes, func(class Class) bool { return class.Label == metricLabel.In(p) })
	if at < 0 {
		return 0, noSuchLabel(rows, metricLabel.In(p))
	}
	return measure(c.Classes[at]), nil
}

func logLoss(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	label, labelErr := rows.Numbers(ml.LabelCol.In(p))
	probabilities, err := rows.VectorsOrArrays(ml.ProbabilityCol.In(p))
	if err := cmp.Or(labelErr, err); err != nil {
		return 0, err
	}
	probability := ml.Apply(&picking{rows.Features(probabilities, ml.AnySize)}, types.Double, probabilities.Expr, label)
	clipped := ast.Apply("least", ast.Apply("greatest", probability, ast.Number(eps.In(p))), ast.Number(1-eps.In(p)))
	return meanOf(s, p, rows, ast.Apply("negative", ast.Apply("ln", clipped)))
}
