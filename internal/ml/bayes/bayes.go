// Package bayes fits naive Bayes, in Spark's four kinds.
package bayes

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
)

// The kinds of model.
const (
	Multinomial = "multinomial"
	Complement  = "complement"
	Bernoulli   = "bernoulli"
	Gaussian    = "gaussian"
)

// maxCells bounds the classes times the features.
const maxCells = 1 << 26

// Tables are what a model has learnt. As in Spark, its classes are the labels that occur, in order.
type Tables struct {
	// Pi has the logarithm of each class's prior.
	Pi []float64
	// Theta has a row for each class, of logarithms of chances or else of means. Sigma has variances, for a Gaussian model alone.
	Theta, Sigma []float64
}

// Fit fits a model to labels that are below classes.
func Fit(ctx context.Context, set *dataset.Set, kind string, smoothing float64, classes int) (Tables, error) {
	if classes*set.Features > maxCells {
		return Tables{}, dataset.Invalid("A model of %d classes and %d features would have more than %d entries.", classes, set.Features, maxCells)
	}
	counts, err := count(ctx, set, kind, classes)
	switch {
	case err != nil:
		return Tables{}, err
	case kind == Gaussian:
		return fitGaussian(ctx, set, counts, classes)
	}
	var t Tables
	all := make([]float64, set.Features)
	for _, class := range counts {
		floats.Add(all, class.sums)
	}
	for _, class := range counts {
		t.Pi = append(t.Pi, math.Log(class.weight+smoothing)-math.Log(set.Weight+float64(len(counts))*smoothing))
		sign := 1.0
		if kind == Complement {
			sign = -1
			floats.SubTo(class.sums, all, class.sums)
		}
		total := math.Log(floats.Sum(class.sums) + float64(set.Features)*smoothing)
		if kind == Bernoulli {
			total = math.Log(class.weight + 2*smoothing)
		}
		for _, sum := range class.sums {
			t.Theta = append(t.Theta, sign*(math.Log(sum+smoothing)-total))
		}
	}
	if slices.ContainsFunc(NewScorer(kind, t).Theta, func(weight float64) bool { return !(weight < math.Inf(1)) }) {
		return Tables{}, dataset.Invalid("Without smoothing, the %s kind of naive Bayes has no chances for these rows, as a class always or never has some feature. Set smoothing above 0.", kind)
	}
	return t, nil
}

type class struct {
	label  int
	weight float64
	sums   []float64 // of each feature, weighted
}

func count(ctx context.Context, set *dataset.Set, kind string, classes int) (present []class, _ error) {
	sums, err := set.Sum(ctx, counting{kind, classes, set.Features})
	for label, row := range slices.Collect(slices.Chunk(sums, set.Features+2)) {
		if row[0] > 0 {
			present = append(present, class{label, row[1], row[2:]})
		}
	}
	return present, err
}

// counting tallies for each label its rows, their weight, and the sum of each feature.
type counting struct {
	Kind              string
	Classes, Features int
}

func (c counting) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	width := c.Features + 2
	sums := make([]float64, c.Classes*width)
	for b := range blocks {
		if err := checkValues(c.Kind, b.Values); err != nil {
			dataset.Fail(err)
		}
		for row, label := range b.Labels {
			sums[int(label)*width]++
			sums[int(label)*width+1] += b.Weight(row)
		}
		b.Each(func(row, j int, value float64) { sums[int(b.Labels[row])*width+2+j] += b.Weight(row) * value })
	}
	return sums
}

func checkValues(kind string, values []float64) error {
	if kind == Gaussian {
		return nil
	}
	for _, value := range values {
		switch {
		case kind == Bernoulli && value != 0 && value != 1:
			return dataset.Invalid("Bernoulli naive Bayes needs features that are 0 or 1, but one is %v.", value)
		case !(value >= 0):
			return dataset.Invalid("The %s kind of naive Bayes needs features that are 0 or more, but one is %v.", kind, value)
		}
	}
	return nil
}
