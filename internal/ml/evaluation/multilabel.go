package evaluation

import (
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

var multilabelMetric = metrics(
	"f1Measure", "subsetAccuracy", "accuracy", "hammingLoss", "precision", "recall",
	"precisionByLabel", "recallByLabel", "f1MeasureByLabel", "microPrecision", "microRecall", "microF1Measure")

func multilabelEvaluator() *ml.Class {
	return evaluator("MultilabelClassification", evaluateMultilabel, ml.PredictionCol, ml.LabelCol, multilabelMetric, metricLabel)
}

// listsOf returns the columns predictionCol and labelCol, as arrays of doubles without NULLs.
func listsOf(p ml.Params, rows *ml.Frame) (lists []ast.Expr, _ error) {
	for _, name := range []string{ml.PredictionCol.In(p), ml.LabelCol.In(p)} {
		c, err := rows.Typed(name, "arrays of numbers", func(t types.Type) bool { return t.Kind == types.KindArray && t.Element().IsNumeric() })
		if err != nil {
			return nil, err
		}
		isWhole := ast.Apply("forall", c.Expr, &ast.Lambda{Params: []string{"element"}, Body: ast.Apply("isnotnull", ast.Column("element"))})
		lists = append(lists, &ast.Cast{Arg: rows.Refusing(c, c.Type, isWhole, ml.DropOrFill), To: types.Array(types.Double, true)})
	}
	return lists, nil
}

func evaluateMultilabel(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	lists, err := listsOf(p, rows)
	if err != nil {
		return 0, err
	}
	o := &overlaps{}
	if err := s.Fold(rows.Select(lists...), o); err != nil {
		return 0, err
	}
	if o.Rows == 0 {
		return 0, rows.Empty()
	}
	var all Class
	labels := 0.0
	for _, class := range o.Classes {
		all, labels = all.plus(class), labels+min(class.Actual, 1)
	}
	chosen := o.Classes[metricLabel.In(p)]
	if strings.HasSuffix(multilabelMetric.In(p), "ByLabel") && chosen.Actual+chosen.Predicted == 0 {
		return 0, noSuchLabel(rows, metricLabel.In(p))
	}
	precision, recall := Precision(chosen), ratio(chosen.Hits, chosen.Actual)
	return map[string]float64{
		"subsetAccuracy": o.Same / o.Rows, "accuracy": o.Accuracy / o.Rows, "precision": o.Precision / o.Rows, "recall": o.Recall / o.Rows, "f1Measure": o.F1 / o.Rows,
		"hammingLoss":      (all.Actual + all.Predicted - 2*all.Hits) / (o.Rows * labels),
		"precisionByLabel": precision, "recallByLabel": recall, "f1MeasureByLabel": fMeasure(precision, recall, 1),
		"microPrecision": all.Hits / all.Predicted, "microRecall": Recall(all), "microF1Measure": 2 * all.Hits / (all.Actual + all.Predicted),
	}[multilabelMetric.In(p)], nil
}

func (c Class) plus(other Class) Class {
	return Class{Actual: c.Actual + other.Actual, Predicted: c.Predicted + other.Predicted, Hits: c.Hits + other.Hits}
}

// overlaps is the fold of predicted sets and actual ones. It sums each row's measures.
type overlaps struct {
	Rows, Same, Accuracy, Precision, Recall, F1 float64
	Classes                                     map[float64]Class
}

func (o *overlaps) count(label float64, more Class) {
	if o.Classes == nil {
		o.Classes = map[float64]Class{}
	}
	o.Classes[label] = o.Classes[label].plus(more)
}

func (o *overlaps) Add(columns []*vector.Vector, rows int) error {
	for row := range rows {
		predictions, labels := linalg.Elements[float64](columns[0], row), linalg.Elements[float64](columns[1], row)
		hits, predicted, actual := 0.0, float64(len(predictions)), float64(len(labels))
		for _, prediction := range predictions {
			o.count(prediction, Class{Predicted: 1})
		}
		for _, label := range labels {
			hit := float64(vector.Bit(slices.Contains(predictions, label)))
			o.count(label, Class{Actual: 1, Hits: hit})
			hits += hit
		}
		o.Rows++
		o.Same += float64(vector.Bit(slices.Equal(predictions, labels)))
		o.Accuracy += hits / (predicted + actual - hits)
		o.Precision += ratio(hits, predicted)
		o.Recall += hits / actual
		o.F1 += 2 * hits / (predicted + actual)
	}
	return nil
}

func (o *overlaps) Merge(fold ml.Fold) error {
	other := fold.(*overlaps)
	o.Rows, o.Same, o.Accuracy = o.Rows+other.Rows, o.Same+other.Same, o.Accuracy+other.Accuracy
	o.Precision, o.Recall, o.F1 = o.Precision+other.Precision, o.Recall+other.Recall, o.F1+other.F1
	for label, class := range other.Classes {
		o.count(label, class)
	}
	return nil
}
