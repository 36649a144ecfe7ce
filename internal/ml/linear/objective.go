// Package linear fits linear and logistic regression, with the objectives that Spark defines.
package linear

import (
	"context"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/lbfgs"
)

// Options are the params that all linear models have.
type Options struct {
	RegParam, ElasticNet      float64
	FitIntercept, Standardize bool
	MaxIter                   int
	Tol                       float64
}

// Fit is a fitted model, which has one output or one for each class.
type Fit struct {
	// Coefficients has a row for each output.
	Coefficients, Intercepts []float64
	// History is the objective at the start, and after each iteration.
	History []float64
}

// penalties returns the weights of the L1 and L2 penalties on coefficients of standardized features. L1 may be nil.
func (o Options) penalties(strength float64, deviations []float64) (l1, l2 []float64) {
	l1, l2 = make([]float64, len(deviations)), make([]float64, len(deviations))
	for j, deviation := range deviations {
		unit := 1.0
		if !o.Standardize {
			unit = inverse(deviation)
		}
		l1[j], l2[j] = strength*o.ElasticNet*unit, strength*(1-o.ElasticNet)*unit*unit
	}
	if strength*o.ElasticNet == 0 {
		return nil, l2
	}
	return l1, l2
}

// inverse returns 0 for 0, which keeps the coefficient of a constant feature at 0.
func inverse(deviation float64) float64 {
	if deviation == 0 {
		return 0
	}
	return 1 / deviation
}

// objective is the mean loss plus the penalty, over features that are standardized, and centred if there is an intercept.
// The rows stay as they are, and the coefficients are scaled instead, so sparse rows stay sparse.
//
// Its variables are the coefficients of each output, then an intercept for each, and last the loss's own shape.
type objective struct {
	Options
	set               *dataset.Set
	loss              loss
	outputs           int
	strength          float64
	means, deviations []float64
}

// minimize starts at some intercepts. It returns the loss's shape too.
func (o objective) minimize(ctx context.Context, intercepts []float64) (Fit, float64, error) {
	l1, l2 := o.penalties(o.strength, o.deviations)
	start := slices.Concat(make([]float64, o.outputs*len(l2)), intercepts, []float64{0})
	if l2 = slices.Repeat(l2, o.outputs); l1 != nil {
		l1 = append(slices.Repeat(l1, o.outputs), make([]float64, o.outputs+1)...)
	}
	evaluate := func(x []float64) (float64, []float64, error) { return o.evaluate(ctx, x, l2) }
	x, history, err := lbfgs.Problem{Evaluate: evaluate, L1: l1, MaxIter: o.MaxIter, Tol: o.Tol}.Minimize(start)
	if err != nil {
		return Fit{}, 0, err
	}
	best := o.unscaled(x)
	return Fit{best.Coefficients, best.Intercepts, history}, best.Shape, nil
}

func (o objective) unscaled(x []float64) slopes {
	n := len(o.means)
	s := slopes{o.loss, make([]float64, o.outputs*n), slices.Clone(x[o.outputs*n:][:o.outputs]), x[len(x)-1]}
	for k := range o.outputs {
		row := s.Coefficients[k*n:][:n]
		for j := range row {
			row[j] = x[k*n+j] * inverse(o.deviations[j])
		}
		if o.FitIntercept {
			s.Intercepts[k] -= floats.Dot(row, o.means)
		}
	}
	return s
}

func (o objective) evaluate(ctx context.Context, x, l2 []float64) (float64, []float64, error) {
	sums, err := o.set.Sum(ctx, o.unscaled(x))
	if err != nil {
		return 0, nil, err
	}
	floats.Scale(1/o.set.Weight, sums)
	value, gradient, n := sums[len(x)], sums[:len(x)], len(o.means)
	for k := range o.outputs {
		row, intercept := gradient[k*n:][:n], &gradient[o.outputs*n+k]
		if !o.FitIntercept {
			*intercept = 0
		}
		for j := range row {
			row[j] = (row[j] - *intercept*o.means[j]) * inverse(o.deviations[j])
		}
	}
	for i, weight := range l2 {
		value, gradient[i] = value+weight*x[i]*x[i]/2, gradient[i]+weight*x[i]
	}
	return value, gradient, nil
}

// slopes tallies the loss's derivative by each of its other fields, in their order, and then the loss.
type slopes struct {
	Loss                     loss
	Coefficients, Intercepts []float64
	Shape                    float64
}

func (s slopes) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	sums, outputs := make([]float64, len(s.Coefficients)+len(s.Intercepts)+2), len(s.Intercepts)
	var buffer []float64
	for b := range blocks {
		margins, n := dataset.Resize(&buffer, outputs*b.Rows), b.Features
		for k, intercept := range s.Intercepts {
			column := margins[k*b.Rows:][:b.Rows]
			for row := range column {
				column[row] = intercept
			}
			b.AddDots(column, s.Coefficients[k*n:][:n])
		}
		loss, byShape := s.Loss.differentiate(&b, margins, s.Shape)
		sums[len(sums)-2] += byShape
		sums[len(sums)-1] += loss
		for k := range outputs {
			column := margins[k*b.Rows:][:b.Rows]
			b.AddRows(sums[k*n:][:n], column)
			sums[outputs*n+k] += floats.Sum(column)
		}
	}
	return sums
}
