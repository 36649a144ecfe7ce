package bayes

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/virga/virga/internal/ml/dataset"
)

func fitGaussian(ctx context.Context, set *dataset.Set, present []class, classes int) (Tables, error) {
	n, means := set.Features, make([]float64, classes*set.Features)
	for _, class := range present {
		if class.weight == 0 {
			return Tables{}, dataset.Invalid("The rows of the label %d all have the weight 0, so they have no mean.", class.label)
		}
		for j, sum := range class.sums {
			means[class.label*n+j] = sum / class.weight
		}
	}
	sums, err := set.Sum(ctx, scatter{means})
	if err != nil {
		return Tables{}, err
	}
	moments, err := set.Moments(ctx)
	if err != nil {
		return Tables{}, err
	}
	// No variance may be 0, since it divides. If all features are constant, any other leaves the classes their priors.
	floor := cmp.Or(1e-9*slices.Max(moments.Variances[:n]), 1)
	var t Tables
	for _, class := range present {
		t.Pi = append(t.Pi, math.Log(class.weight)-math.Log(set.Weight))
		for i := class.label * n; i < (class.label+1)*n; i++ {
			squares, weightOfZeros := sums[2*i], class.weight-sums[2*i+1]
			if weightOfZeros > 1e-12*class.weight {
				squares += weightOfZeros * means[i] * means[i]
			}
			t.Theta, t.Sigma = append(t.Theta, means[i]), append(t.Sigma, floor+squares/class.weight)
		}
	}
	return t, nil
}

// scatter tallies for each label and feature the stored values' squared gaps from the mean, and their weight.
type scatter struct{ Means []float64 }

func (s scatter) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	sums := make([]float64, 2*len(s.Means))
	for b := range blocks {
		b.Each(func(row, j int, value float64) {
			i := int(b.Labels[row])*b.Features + j
			gap := value - s.Means[i]
			sums[2*i] += b.Weight(row) * gap * gap
			sums[2*i+1] += b.Weight(row)
		})
	}
	return sums
}
