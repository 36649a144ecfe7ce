package linear

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
)

// MaxNormalFeatures is the most features whose normal equations are solved.
const MaxNormalFeatures = 4096

// Method is how a regression is fitted.
type Method struct {
	// ByNormalEquations reads the rows once. Otherwise each iteration reads them.
	ByNormalEquations bool
	// Epsilon is where Huber's loss turns from square to linear, or 0 for least squares.
	Epsilon float64
}

// Regression is a fitted linear regression.
type Regression struct {
	Fit
	// Scale is that of the errors under Huber's loss, and otherwise 1.
	Scale float64
	// Inflations has the variance of each coefficient, and then of any intercept, for errors of variance 1.
	// It is nil unless the normal equations were solved exactly.
	Inflations []float64
}

// Regress fits linear regression.
func Regress(ctx context.Context, set *dataset.Set, o Options, method Method) (Regression, error) {
	n := set.Features
	if method.ByNormalEquations && n > MaxNormalFeatures {
		return Regression{}, dataset.Invalid("The normal solver takes at most %d features, not %d. Use the solver l-bfgs.", MaxNormalFeatures, n)
	}
	moments, err := set.Moments(ctx)
	if err != nil {
		return Regression{}, err
	}
	switch mean := moments.Means[n]; {
	case moments.Variances[n] != 0:
	case o.FitIntercept || mean == 0:
		return Regression{Fit: Fit{make([]float64, n), []float64{mean}, []float64{0}}, Scale: 1}, nil
	case o.RegParam > 0:
		return Regression{}, dataset.Invalid("All labels are %v, so a model with no intercept cannot be regularized. Set fitIntercept, or set regParam to 0.", mean)
	}
	if method.ByNormalEquations {
		return solveNormal(ctx, set, o, moments)
	}
	deviations := set.Deviations(moments.Variances)
	unit, intercept := labelUnit(moments, deviations), 0.0
	if o.FitIntercept {
		intercept = moments.Means[n] / unit
	}
	problem := objective{o, set, squared{unit}, 1, o.RegParam / unit, moments.Means[:n], deviations[:n]}
	if method.Epsilon > 0 {
		// This loss grows as the label does, not as its square, and Spark does not scale its penalty.
		problem.loss, problem.strength = huber{unit, method.Epsilon}, o.RegParam*unit
	}
	fit, shape, err := problem.minimize(ctx, []float64{intercept})
	floats.Scale(unit, fit.Coefficients)
	floats.Scale(unit, fit.Intercepts)
	if method.Epsilon == 0 {
		return Regression{Fit: fit, Scale: 1}, err
	}
	floats.Scale(unit, fit.History)
	return Regression{Fit: fit, Scale: unit * math.Exp(shape)}, err
}

// labelUnit is what labels are divided by.
func labelUnit(moments dataset.Moments, deviations []float64) float64 {
	last := len(deviations) - 1
	return cmp.Or(deviations[last], math.Abs(moments.Means[last]))
}
