package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/linalg"
)

// Scorer gives each class's log-likelihood, up to a constant.
type Scorer struct {
	Kind string
	// Tables have all that does not depend on the row folded into Pi.
	Tables
}

// NewScorer prepares the tables of a kind of model.
func NewScorer(kind string, t Tables) Scorer {
	n := len(t.Theta) / len(t.Pi)
	switch t.Pi = slices.Clone(t.Pi); kind {
	case Complement:
		clear(t.Pi)
	case Bernoulli:
		t.Theta = slices.Clone(t.Theta)
		for i, present := range t.Theta {
			absent := math.Log1p(-math.Exp(present))
			t.Theta[i], t.Pi[i/n] = present-absent, t.Pi[i/n]+absent
		}
	case Gaussian:
		for i, variance := range t.Sigma {
			t.Pi[i/n] -= math.Log(variance) / 2
		}
	}
	return Scorer{kind, t}
}

// Score fills in a score for each class.
func (s Scorer) Score(row linalg.Vector, scores []float64) error {
	if err := checkValues(s.Kind, row.Values); err != nil {
		return err
	}
	copy(scores, s.Pi)
	if s.Kind == Gaussian {
		values := row.Slice()
		for k := range scores {
			for j, value := range values {
				gap := value - s.Theta[k*row.Size+j]
				scores[k] -= gap * gap / s.Sigma[k*row.Size+j] / 2
			}
		}
		return nil
	}
	for i, value := range row.Stored() {
		// Without smoothing a chance can be 0, which an absent feature must not turn into NaN.
		for k := 0; k < len(scores) && value != 0; k++ {
			scores[k] += value * s.Theta[k*row.Size+i]
		}
	}
	if s.Kind == Complement {
		floats.AddConst(-floats.LogSumExp(scores), scores)
	}
	return nil
}
