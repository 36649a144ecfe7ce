package tree

import (
	"context"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
)

// Loss is what boosting minimizes, by its name in Spark.
type Loss string

// The losses. Logistic takes the labels 0 and 1.
const (
	Squared  Loss = "squared"
	Absolute Loss = "absolute"
	Logistic Loss = "logistic"
)

// target is what the first tree is fitted to.
func (l Loss) target(label float64) float64 {
	if l == Logistic {
		return 2*label - 1
	}
	return label
}

func (l Loss) of(margin, label float64) float64 {
	switch l {
	case Squared:
		return (label - margin) * (label - margin)
	case Absolute:
		return math.Abs(label - margin)
	}
	shortfall := -2 * l.target(label) * margin
	return 2 * (max(shortfall, 0) + math.Log1p(math.Exp(-math.Abs(shortfall))))
}

// descent is what later trees are fitted to: the loss's derivative by the margin, with its sign turned.
func (l Loss) descent(margin, label float64) float64 {
	switch l {
	case Squared:
		return 2 * (label - margin)
	case Absolute:
		return float64(1 - 2*oneIf(label < margin))
	}
	return 4 * l.target(label) / (1 + math.Exp(2*l.target(label)*margin))
}

// LossCurve returns the mean loss of a set after each of some boosted trees.
func LossCurve(ctx context.Context, set *dataset.Set, trees []Tree, weights []float64, loss Loss) ([]float64, error) {
	sums, err := set.Sum(ctx, curve{trees, weights, loss})
	floats.Scale(1/set.Weight, sums)
	return sums, err
}

type curve struct {
	Trees   []Tree
	Weights []float64
	Loss    Loss
}

func (c curve) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	sums := make([]float64, len(c.Trees))
	var buffer []float64
	for b := range blocks {
		for row, label := range b.Labels {
			features, margin := b.Row(row, &buffer), 0.0
			for i, t := range c.Trees {
				margin += c.Weights[i] * t.LeafOf(features).Prediction
				sums[i] += b.Weight(row) * c.Loss.of(margin, label)
			}
		}
	}
	return sums
}
