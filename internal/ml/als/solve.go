package als

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
)

// equations are the normal equations of one id, of which the upper half is filled.
type equations struct {
	left  blas64.Symmetric
	right []float64
	// The factors whose outer products are not yet added are the columns of waiting, so that the sums run along memory.
	waiting blas64.General
}

const mostWaiting = 120

func newEquations(rank int) *equations {
	return &equations{
		left:    blas64.Symmetric{N: rank, Stride: rank, Uplo: blas.Upper, Data: make([]float64, rank*rank)},
		right:   make([]float64, rank),
		waiting: blas64.General{Rows: rank, Stride: mostWaiting, Data: make([]float64, rank*mostWaiting)},
	}
}

// add adds a factor's outer product times the square of scale on the left, and the factor times target on the right.
func (e *equations) add(factor []float32, scale, target float64) {
	column, right := e.waiting.Data[e.waiting.Cols:], e.right[:len(factor)]
	for i, value := range factor {
		column[i*mostWaiting] = scale * float64(value)
		right[i] += target * float64(value)
	}
	if e.waiting.Cols++; e.waiting.Cols == mostWaiting {
		e.flush()
	}
}

func (e *equations) flush() {
	blas64.Syrk(blas.NoTrans, 1, e.waiting, 1, e.left)
	e.waiting.Cols = 0
}

func gramOf(factors []float32, rank int) []float64 {
	e := newEquations(rank)
	for factor := range slices.Chunk(factors, rank) {
		e.add(factor, 1, 0)
	}
	e.flush()
	return e.left.Data
}

func (o Options) solver() func(rdd.Pair[links, parcel]) Factors {
	return func(block rdd.Pair[links, parcel]) Factors {
		l, e := block.Key, newEquations(o.Rank)
		solved := Factors{l.IDs, make([]float32, 0, len(l.IDs)*o.Rank)}
		for n, id := range l.IDs {
			o.state(e, l.Others[l.Starts[n]:l.Starts[n+1]], l.Values[l.Starts[n]:], block.Value)
			if o.IsNonnegative {
				e.solveNonnegative()
			} else if !e.solve() {
				dataset.Fail(dataset.Invalid("The ratings of the id %d do not determine its %d factors. Raise regParam, or lower rank.", id, o.Rank))
			}
			for _, value := range e.right {
				solved.Values = append(solved.Values, float32(value))
			}
		}
		return solved
	}
}

// state sets up the equations of one id. Its penalty grows with its ratings, of which implicit ones count if they are above 0.
func (o Options) state(e *equations, others []int32, ratings []float32, received parcel) {
	clear(e.left.Data)
	clear(e.right)
	copy(e.left.Data, received.Gram)
	counted := 0
	for i, other := range others {
		factor, rating := received.Factors[int(other)*o.Rank:][:o.Rank], float64(ratings[i])
		switch confidence := o.Alpha * math.Abs(rating); {
		case !o.IsImplicit:
			e.add(factor, 1, rating)
			counted++
		case rating > 0:
			e.add(factor, math.Sqrt(confidence), 1+confidence)
			counted++
		default:
			e.add(factor, math.Sqrt(confidence), 0)
		}
	}
	e.flush()
	for i := range o.Rank {
		e.left.Data[i*o.Rank+i] += float64(counted) * o.RegParam
	}
}

// solve leaves the solution on the right, and reports whether there is just one.
func (e *equations) solve() bool {
	root, ok := lapack64.Potrf(e.left)
	if ok {
		x := blas64.Vector{N: root.N, Inc: 1, Data: e.right}
		blas64.Trsv(blas.Trans, root, x)
		blas64.Trsv(blas.NoTrans, root, x)
	}
	return ok
}

// solveNonnegative leaves on the right the best solution that has no value below 0, by coordinate descent.
func (e *equations) solveNonnegative() {
	const mostSweeps, tolerance = 1000, 1e-7
	rank, left, residuals := e.left.N, e.left.Data, slices.Clone(e.right)
	for i := range rank {
		for j := range i {
			left[i*rank+j] = left[j*rank+i]
		}
	}
	x := e.right
	clear(x)
	for range mostSweeps {
		moved := 0.0
		for i := range x {
			if left[i*rank+i] == 0 {
				continue
			}
			if change := max(residuals[i]/left[i*rank+i], -x[i]); change != 0 {
				floats.AddScaled(residuals, -change, left[i*rank:][:rank])
				x[i], moved = x[i]+change, max(moved, math.Abs(change))
			}
		}
		if moved <= tolerance*floats.Max(x) {
			return
		}
	}
}
