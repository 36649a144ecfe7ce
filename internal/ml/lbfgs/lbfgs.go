// Package lbfgs minimizes a smooth function by L-BFGS, or one with an L1 penalty by OWL-QN (Andrew and Gao, 2007).
//
// Its steps and its rules for stopping are those of Breeze, which Spark uses, so that a fit that stops short of the
// optimum stops where Spark's does. Gonum's L-BFGS takes other steps, and has no L1 penalty.
package lbfgs

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Problem is what to minimize, and how hard to try.
type Problem struct {
	// Evaluate returns the smooth part's value and gradient.
	Evaluate func(x []float64) (float64, []float64, error)
	// L1 has the penalty on each coordinate's size, or is nil.
	L1      []float64
	MaxIter int
	Tol     float64
}

const (
	remembered = 10
	// window is over how many iterations the value must have stood still.
	window = 20
)

// errStuck says that a search along a direction found no step to take.
var errStuck = errors.New("the line search failed")

type point struct {
	x []float64
	// smooth and gradient leave the L1 penalty out. Value has it, and so has steepest, the least subgradient.
	smooth, value      float64
	gradient, steepest []float64
}

// Minimize returns the best point that it finds, and the value at the start and after each iteration.
func (p Problem) Minimize(start []float64) (x, history []float64, _ error) {
	at, err := p.evaluate(start)
	if err != nil {
		return nil, nil, err
	}
	var known curvature
	history, values, failures := []float64{at.value}, []float64{math.Inf(1)}, 0
	for iteration := 0; iteration < p.MaxIter && failures < 2; history = append(history, at.value) {
		standsStill := math.Abs(at.value-slices.Max(values[max(len(values)-window, 0):])) <= p.Tol*math.Abs(history[0])
		if standsStill || floats.Norm(at.steepest, 2) <= max(p.Tol*math.Abs(at.value), 1e-8) {
			break
		}
		switch next, err := p.step(at, known.descent(at.steepest), iteration == 0); {
		case errors.Is(err, errStuck):
			known, failures = nil, failures+1
		case err != nil:
			return nil, nil, err
		default:
			known = known.with(at, next)
			at, values, failures, iteration = next, append(values, next.value), 0, iteration+1
		}
	}
	return at.x, history, nil
}

func (p Problem) step(from *point, direction []float64, isFirst bool) (*point, error) {
	if direction == nil {
		return nil, errStuck
	}
	if p.L1 == nil {
		return newLine(p, from, direction).searchWolfe(isFirst)
	}
	for i, slope := range from.steepest {
		if direction[i]*slope >= 0 {
			direction[i] = 0
		}
	}
	return newLine(p, from, direction).searchBacktracking(isFirst)
}

func (p Problem) evaluate(x []float64) (*point, error) {
	smooth, gradient, err := p.Evaluate(x)
	at := &point{x, smooth, smooth, gradient, gradient}
	if err != nil || p.L1 == nil {
		return at, err
	}
	at.steepest = make([]float64, len(x))
	for i, penalty := range p.L1 {
		if at.value += penalty * math.Abs(x[i]); x[i] != 0 {
			at.steepest[i] = gradient[i] + math.Copysign(penalty, x[i])
		} else if math.Abs(gradient[i]) > penalty {
			at.steepest[i] = gradient[i] - math.Copysign(penalty, gradient[i])
		}
	}
	return at, nil
}

// curvature is the last few steps, the latest first.
type curvature []secant

// secant is a step, how the gradient changed over it, and the product of the two.
type secant struct {
	step, change []float64
	product      float64
}

func (c curvature) with(from, to *point) curvature {
	n := len(from.x)
	step, change := floats.SubTo(make([]float64, n), to.x, from.x), floats.SubTo(make([]float64, n), to.gradient, from.gradient)
	return append(curvature{{step, change, floats.Dot(step, change)}}, c[:min(len(c), remembered-1)]...)
}

// descent returns the quasi-Newton direction, or nil if the steps do not describe a convex function.
func (c curvature) descent(gradient []float64) []float64 {
	direction, shares, scale := slices.Clone(gradient), make([]float64, len(c)), 1.0
	for i, s := range c {
		shares[i] = floats.Dot(s.step, direction) / s.product
		floats.AddScaled(direction, -shares[i], s.change)
	}
	if len(c) > 0 {
		scale = c[0].product / floats.Dot(c[0].change, c[0].change)
	}
	floats.Scale(scale, direction)
	for i, s := range slices.Backward(c) {
		floats.AddScaled(direction, shares[i]-floats.Dot(s.change, direction)/s.product, s.step)
	}
	if floats.Scale(-1, direction); scale < 0 || floats.HasNaN(direction) {
		return nil
	}
	return direction
}
