package learners

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
)

var thresholds = ml.Param[[]float64]{Name: "thresholds", Optional: true, Check: ml.Must("numbers above 0, but for at most one that is 0", func(all []float64) bool {
	positive := floats.Count(func(x float64) bool { return x > 0 }, all)
	return positive > 0 && (positive == len(all) || positive == len(all)-1 && slices.Contains(all, 0))
})}

// maxClasses is how many classes a model may have.
const maxClasses = 10_000

// classesOf returns how many classes the label's metadata names or, failing that, how many its values need, up to a limit.
func classesOf(p ml.Params, rows *ml.Frame, set *dataset.Set, limit int) (int, error) {
	label := fieldOf(rows, ml.LabelCol.In(p))
	if named := ml.AttributeOf(label).Categories(); named > maxClasses {
		return 0, dataset.Invalid("The column `%s` has %d classes, and the limit is %d.", label.Name, named, maxClasses)
	} else if named > 0 {
		_, err := set.Classes(named)
		return named, err
	}
	return set.Classes(limit)
}

func checkThresholds(p ml.Params, classes int) error {
	if given := thresholds.In(p); given != nil && len(given) != classes {
		return ml.InvalidParam.New("The param `thresholds` of %s has %d values, but there are %d classes.", p.Owner(), len(given), classes)
	}
	return nil
}

// classifierOutputs returns the raw scores, the chances that link makes of them, and last the class.
func classifierOutputs(p ml.Params, classes int, scores, link formula) []*output {
	group := ml.Group{Size: classes}.Metadata()
	raw := &output{column: ml.RawPredictionCol.In(p), method: "predictRaw", formula: scores, size: classes, metadata: group}
	chances := &output{column: ml.ProbabilityCol.In(p), method: "predictProbability", formula: link, of: raw, size: classes, metadata: group}
	class := &output{column: ml.PredictionCol.In(p), method: "predict", formula: greatest{}, of: raw, metadata: nominal(classes)}
	if given := thresholds.In(p); len(given) == classes {
		class.formula, class.of = greatest{given}, chances
	}
	return []*output{raw, chances, class}
}

// greatest is the place of the first greatest number, after each has been divided by any threshold.
type greatest struct{ Thresholds []float64 }

func (g greatest) Score(scores linalg.Vector, out []float64) error {
	best := math.Inf(-1)
	out[0] = 0
	for class, score := range scores.Values {
		if g.Thresholds != nil {
			score /= g.Thresholds[class]
		}
		if score > best {
			best, out[0] = score, float64(class)
		}
	}
	return nil
}

// above is 1 if the second score is above a margin, and otherwise 0.
type above struct{ Margin float64 }

func (a above) Score(scores linalg.Vector, out []float64) error {
	if out[0] = 0; scores.Values[1] > a.Margin {
		out[0] = 1
	}
	return nil
}

// opposed is the scores of two classes, from the margin of the second.
type opposed struct{ Margin formula }

func (o opposed) Score(row linalg.Vector, out []float64) error {
	err := o.Margin.Score(row, out[1:])
	out[0] = -out[1]
	return err
}

// sigmoid is the link of opposed scores.
type sigmoid struct{ Steepness float64 }

func (s sigmoid) Score(scores linalg.Vector, out []float64) error {
	out[0] = 1 / (1 + math.Exp(-s.Steepness*scores.Values[0]))
	out[1] = 1 - out[0]
	return nil
}

// softmax is the link of scores that are logarithms.
type softmax struct{}

func (softmax) Score(scores linalg.Vector, out []float64) error {
	top := floats.Max(scores.Values)
	for class, score := range scores.Values {
		if out[class] = 1; score != top { // The top may be infinite.
			out[class] = math.Exp(score - top)
		}
	}
	return shares{}.Score(linalg.Dense(out), out)
}

// shares is the link of scores that are weights.
type shares struct{}

func (shares) Score(scores linalg.Vector, out []float64) error {
	sum := floats.Sum(scores.Values)
	if sum == 0 {
		return dataset.Invalid("The model has no chances for a row, as no training row of any weight was drawn for its leaves.")
	}
	for class, score := range scores.Values {
		out[class] = score / sum
	}
	return nil
}
