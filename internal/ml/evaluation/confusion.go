package evaluation

import (
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

// maxClasses keeps labels that are no classes from all coming to the driver.
const maxClasses = 1 << 20

// Confusion sums up the predictions of a classifier.
type Confusion struct {
	Classes []Class // those that are some row's label, in order
	Weight  float64
}

// Class has the weights of the rows that have a label, that are predicted to, that both do, and that do not have it.
type Class struct {
	Label, Actual, Predicted, Hits float64
	Others                         float64 `virga:"-"`
}

// ConfusionOf reads the columns label, prediction and weight.
func ConfusionOf(s ml.Session, input ast.Relation) (c Confusion, _ error) {
	const query = `
		WITH pairs AS (SELECT label, prediction, sum(weight) AS weight FROM input GROUP BY label, prediction)
		SELECT label, sum(actual) AS actual, sum(predicted) AS predicted, sum(hits) AS hits
		FROM (
			SELECT label, weight AS actual, 0D AS predicted, if(label = prediction, weight, 0D) AS hits FROM pairs
			UNION ALL SELECT prediction, NULL, weight, 0D FROM pairs
		)
		GROUP BY label HAVING count(actual) > 0 ORDER BY label LIMIT ?`
	if err := s.Collect(ml.SQL(query, input, ast.Number(int32(maxClasses+1))), &c.Classes); err != nil {
		return c, err
	}
	if len(c.Classes) > maxClasses {
		return c, ml.InvalidData.New("There are more than %d different labels, which is the limit for classes.", maxClasses)
	}
	for _, class := range c.Classes {
		c.Weight += class.Actual
	}
	for i, class := range c.Classes {
		c.Classes[i].Others = c.Weight - class.Actual
	}
	return c, nil
}

// Accuracy returns the share of the weight that is predicted rightly.
func (c Confusion) Accuracy() float64 {
	hits := 0.0
	for _, class := range c.Classes {
		hits += class.Hits
	}
	return hits / c.Weight
}

// Weighted returns the mean of a measure, in which each class counts as its rows do.
func (c Confusion) Weighted(measure Measure) (mean float64) {
	for _, class := range c.Classes {
		if class.Actual > 0 {
			mean += measure(class) * class.Actual / c.Weight
		}
	}
	return mean
}

// Measure says how well a class is predicted.
type Measure func(Class) float64

// Precision is a Measure.
func Precision(c Class) float64 { return ratio(c.Hits, c.Predicted) }

// Recall is a Measure.
func Recall(c Class) float64 { return c.Hits / c.Actual }

// FalsePositiveRate is a Measure.
func FalsePositiveRate(c Class) float64 { return (c.Predicted - c.Hits) / c.Others }

// FMeasure returns the Measure that weighs recall beta times as much as precision.
func FMeasure(beta float64) Measure {
	return func(c Class) float64 { return fMeasure(Precision(c), Recall(c), beta) }
}
