package learners

import (
	"cmp"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/evaluation"
	"github.com/virga/virga/internal/sql/ast"
)

type classificationSummary struct {
	summary
	classes   int
	confusion memo[evaluation.Confusion]
}

func evaluateClassifier(c ml.Call, m ml.Model, classes int) (any, error) {
	var input ast.Relation
	if err := c.Scan(&input); err != nil {
		return nil, err
	}
	return &classificationSummary{summary: newSummary(m, c.Params, input), classes: classes}, nil
}

// curvePoints is about how many points a curve has at most.
const curvePoints = 1000

// curves has the query of each, over the rates at each threshold.
var curves = map[string]string{
	"roc": `SELECT FPR, TPR FROM (
		SELECT 1 AS part, threshold, fallout AS FPR, recall AS TPR FROM input UNION ALL VALUES (0, 0D, 0D, 0D), (2, 0D, 1D, 1D)
	) ORDER BY part, threshold DESC`,
	"pr": `SELECT recall, precision FROM (
		SELECT 1 AS part, * FROM input UNION ALL (SELECT 0, threshold, precision, 0D, 0D FROM input ORDER BY threshold DESC LIMIT 1)
	) ORDER BY part, threshold DESC`,
	"fMeasureByThreshold":  "SELECT threshold, coalesce(try_divide(2 * precision * recall, precision + recall), 0D) AS `F-Measure` FROM input ORDER BY threshold DESC",
	"precisionByThreshold": "SELECT threshold, precision FROM input ORDER BY threshold DESC",
	"recallByThreshold":    "SELECT threshold, recall FROM input ORDER BY threshold DESC",
}

func (s *classificationSummary) curve() ast.Relation {
	return evaluation.Curve(s.scored(func(rows *ml.Frame) (ast.Expr, error) {
		chances, err := rows.Column(ml.ProbabilityCol.In(s.params))
		return ast.Apply("try_element_at", ast.Apply("vector_to_array", chances.Expr, ast.Text("float64")), ast.Number(int32(2))), err
	}), curvePoints)
}

func (s *classificationSummary) Attribute(c ml.Call) (any, error) {
	values, chances := s.plain(), ml.ProbabilityCol.In(s.params)
	values["probabilityCol"], values["scoreCol"], values["weightCol"] = chances, chances, cmp.Or(ml.WeightCol.In(s.params), ml.WeightCol.Name)
	switch {
	case values[c.Name] != nil:
		return values[c.Name], nil
	case s.classes > 2:
	case curves[c.Name] != "":
		const rates = `SELECT threshold, coalesce(try_divide(hits, hits + alarms), 1D) AS precision,
			coalesce(try_divide(hits, positives), 0D) AS recall, coalesce(try_divide(alarms, negatives), 0D) AS fallout FROM input`
		return ml.SQL(curves[c.Name], ml.SQL(rates, s.curve())), nil
	case c.Name == "areaUnderROC":
		areas, err := evaluation.AreasUnder(c.Session, s.curve())
		if err == nil && areas.Weight == 0 {
			err = s.errEmpty()
		}
		return areas.ROC, err
	}
	return s.measure(c)
}

func (s *classificationSummary) measure(c ml.Call) (any, error) {
	beta := 1.0
	if len(c.Args) > 0 {
		if err := c.Scan(&beta); err != nil {
			return nil, err
		}
	}
	confusion, err := s.confusion.get(func() (evaluation.Confusion, error) { return evaluation.ConfusionOf(c.Session, s.scored(s.prediction)) })
	if err != nil || confusion.Weight == 0 {
		return nil, cmp.Or(err, s.errEmpty())
	}
	byLabel := func(measure evaluation.Measure) (all []float64) {
		for _, class := range confusion.Classes {
			all = append(all, measure(class))
		}
		return all
	}
	precision, recall, fallout, f := evaluation.Precision, evaluation.Recall, evaluation.FalsePositiveRate, evaluation.FMeasure(beta)
	return c.Among(map[string]any{
		"labels": byLabel(func(class evaluation.Class) float64 { return class.Label }), "accuracy": confusion.Accuracy(),
		"precisionByLabel": byLabel(precision), "weightedPrecision": confusion.Weighted(precision),
		"recallByLabel": byLabel(recall), "weightedRecall": confusion.Weighted(recall),
		"truePositiveRateByLabel": byLabel(recall), "weightedTruePositiveRate": confusion.Weighted(recall),
		"falsePositiveRateByLabel": byLabel(fallout), "weightedFalsePositiveRate": confusion.Weighted(fallout),
		"fMeasureByLabel": byLabel(f), "weightedFMeasure": confusion.Weighted(f),
	})
}
