package linear

import (
	"context"
	"iter"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/lbfgs"
)

// maxCondition is where equations count as singular, as rounding would decide their solution.
const maxCondition = 1e13

// equations are the normal equations of the standardized features and label, centred if there is an intercept.
type equations struct {
	features *mat.SymDense // the mean product of each two, with the L2 penalty on the diagonal
	targets  *mat.VecDense // that of each with the label
	label    float64       // its mean square
}

func solveNormal(ctx context.Context, set *dataset.Set, o Options, moments dataset.Moments) (Regression, error) {
	n, means, deviations := set.Features, moments.Means, make([]float64, set.Features+1)
	for j, variance := range moments.Variances {
		deviations[j] = math.Sqrt(variance)
	}
	unit := labelUnit(moments, deviations)
	deviations[n] = unit
	l1, l2 := o.penalties(o.RegParam/unit, deviations[:n])
	e, err := gatherEquations(ctx, set, o.FitIntercept, means, deviations, l2)
	if err != nil {
		return Regression{}, err
	}
	r := Regression{Fit: Fit{make([]float64, n), []float64{0}, []float64{0}}, Scale: 1}
	var factors mat.Cholesky
	if l1 == nil && factors.Factorize(e.features) && factors.Cond() < maxCondition {
		if err = factors.SolveVecTo(mat.NewVecDense(n, r.Coefficients), e.targets); err == nil {
			r.Inflations, err = inflations(&factors, o.FitIntercept, means[:n], deviations[:n])
			floats.Scale(1/set.Weight, r.Inflations)
		}
	} else {
		r.Coefficients, r.History, err = lbfgs.Problem{Evaluate: e.evaluate, L1: l1, MaxIter: o.MaxIter, Tol: o.Tol}.Minimize(r.Coefficients)
	}
	if err != nil {
		return Regression{}, err
	}
	for j := range r.Coefficients {
		r.Coefficients[j] *= unit * inverse(deviations[j])
	}
	if o.FitIntercept {
		r.Intercepts[0] = means[n] - floats.Dot(r.Coefficients, means[:n])
	}
	return r, nil
}

func gatherEquations(ctx context.Context, set *dataset.Set, centred bool, means, deviations, l2 []float64) (equations, error) {
	// Products about the means lose nothing to rounding, but would fill in sparse rows.
	n, origin := set.Features, make([]float64, len(means))
	if centred && !set.HasSparse {
		origin = means
	}
	sums, err := set.Sum(ctx, products{origin})
	if err != nil {
		return equations{}, err
	}
	at := func(i, j int) float64 {
		product := sums[i*(n+1)+j] / set.Weight
		if centred {
			product -= (means[i] - origin[i]) * (means[j] - origin[j])
		}
		return product * inverse(deviations[i]) * inverse(deviations[j])
	}
	e := equations{mat.NewSymDense(n, nil), mat.NewVecDense(n, nil), at(n, n)}
	for i := range n {
		e.features.SetSym(i, i, at(i, i)+l2[i])
		for j := i + 1; j < n; j++ {
			e.features.SetSym(i, j, at(i, j))
		}
		e.targets.SetVec(i, at(i, n))
	}
	return e, nil
}

func (e equations) evaluate(coefficients []float64) (float64, []float64, error) {
	x, gradient := mat.NewVecDense(len(coefficients), coefficients), &mat.VecDense{}
	gradient.MulVec(e.features, x)
	value := e.label/2 - mat.Dot(e.targets, x) + mat.Dot(gradient, x)/2
	gradient.SubVec(gradient, e.targets)
	return value, gradient.RawVector().Data, nil
}

// inflations returns the diagonal of the inverse of the equations, as they are for the features and the intercept themselves.
func inflations(factors *mat.Cholesky, hasIntercept bool, means, deviations []float64) (diagonal []float64, _ error) {
	var inverted mat.SymDense
	if err := factors.InverseTo(&inverted); err != nil {
		return nil, err
	}
	scaledMeans := mat.NewVecDense(len(means), nil)
	for j, deviation := range deviations {
		diagonal = append(diagonal, inverted.At(j, j)/(deviation*deviation))
		scaledMeans.SetVec(j, means[j]*inverse(deviation))
	}
	if hasIntercept {
		diagonal = append(diagonal, 1+mat.Inner(scaledMeans, &inverted, scaledMeans))
	}
	return diagonal, nil
}

// products tallies the weighted products of the features and the label, about an origin that is 0 if any rows are sparse.
// They fill the upper half of a square matrix.
type products struct{ Origin []float64 }

func (p products) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	size := len(p.Origin)
	sums := blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: make([]float64, size*size)}
	var columns, roots []float64
	for b := range blocks {
		if b.IsSparse() {
			addSparseProducts(sums, &b)
			continue
		}
		for row := range dataset.Resize(&roots, b.Rows) {
			roots[row] = math.Sqrt(b.Weight(row))
		}
		columns = append(append(columns[:0], b.Values...), b.Labels...)
		for j, origin := range p.Origin {
			column := columns[j*b.Rows:][:b.Rows]
			floats.AddConst(-origin, column)
			floats.Mul(column, roots)
		}
		blas64.Syrk(blas.NoTrans, 1, blas64.General{Rows: size, Cols: b.Rows, Stride: b.Rows, Data: columns}, 1, sums)
	}
	return sums.Data
}

func addSparseProducts(sums blas64.Symmetric, b *dataset.Block) {
	for row, label := range b.Labels {
		indices, values := b.Stored(row)
		for k, i := range indices {
			weighted, to := b.Weight(row)*values[k], sums.Data[int(i)*sums.Stride:]
			for l, j := range indices[k:] {
				to[j] += weighted * values[k+l]
			}
			to[b.Features] += weighted * label
		}
		sums.Data[len(sums.Data)-1] += b.Weight(row) * label * label
	}
}
