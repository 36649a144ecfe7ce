package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
)

// maxCoefficients bounds a model, of which the optimizer holds about 30 copies.
const maxCoefficients = 1 << 24

// Logistic fits logistic regression to labels that are below classes. A binomial model has one output.
func Logistic(ctx context.Context, set *dataset.Set, o Options, classes int, isMultinomial bool) (Fit, error) {
	problem := objective{Options: o, set: set, loss: binomial{}, outputs: 1, strength: o.RegParam}
	if isMultinomial {
		problem.loss, problem.outputs = multinomial{}, classes
	}
	if problem.outputs*set.Features > maxCoefficients {
		return Fit{}, dataset.Invalid("A model of %d classes and %d features would have more than %d coefficients.", classes, set.Features, maxCoefficients)
	}
	weights, err := set.ClassWeights(ctx, max(classes, 2))
	if err != nil {
		return Fit{}, err
	}
	intercepts := make([]float64, problem.outputs)
	if o.FitIntercept {
		if intercepts = priorIntercepts(weights, problem.outputs, isMultinomial); slices.ContainsFunc(intercepts, isInfinite) {
			return Fit{make([]float64, problem.outputs*set.Features), intercepts, []float64{0}}, nil
		}
	}
	moments, err := set.Moments(ctx)
	if err != nil {
		return Fit{}, err
	}
	problem.means, problem.deviations = moments.Means[:set.Features], set.Deviations(moments.Variances[:set.Features])
	fit, _, err := problem.minimize(ctx, intercepts)
	// The probabilities stay as they are if all classes move together, so the solution is chosen whose classes sum to 0.
	if err == nil && isMultinomial {
		if centre(fit.Intercepts, classes); o.RegParam == 0 {
			centre(fit.Coefficients, classes)
		}
	}
	return fit, err
}

func isInfinite(x float64) bool { return math.IsInf(x, 0) }

// priorIntercepts returns those that fit the classes' weights alone. One is infinite if a single class has all the weight.
func priorIntercepts(weights []float64, outputs int, isMultinomial bool) []float64 {
	if !isMultinomial {
		return []float64{math.Log(weights[1] / weights[0])}
	}
	intercepts := make([]float64, outputs)
	if floats.Count(func(weight float64) bool { return weight > 0 }, weights) == 1 {
		intercepts[floats.MaxIdx(weights)] = math.Inf(1)
		return intercepts
	}
	for k := range intercepts {
		intercepts[k] = math.Log1p(weights[k])
	}
	centre(intercepts, outputs)
	return intercepts
}

// centre takes the mean row off each of a matrix's rows.
func centre(matrix []float64, rows int) {
	mean := make([]float64, len(matrix)/rows)
	for row := range slices.Chunk(matrix, len(mean)) {
		floats.AddScaled(mean, 1/float64(rows), row)
	}
	for row := range slices.Chunk(matrix, len(mean)) {
		floats.Sub(row, mean)
	}
}
