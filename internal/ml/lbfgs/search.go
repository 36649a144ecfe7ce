package lbfgs

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Wolfe's conditions: a step must gain this share of what the first slope promises, and leave at most that share of the slope.
const (
	leastGain = 1e-4
	mostSlope = 0.9
)

// line is the problem along one direction.
type line struct {
	Problem
	direction []float64
	start     trial
}

type trial struct {
	*point
	step, slope float64
}

func newLine(p Problem, from *point, direction []float64) line {
	return line{p, direction, trial{from, 0, floats.Dot(from.steepest, direction)}}
}

func (l line) try(step float64) (trial, error) {
	x := floats.AddScaledTo(make([]float64, len(l.direction)), l.start.x, step, l.direction)
	// OWL-QN stays in the orthant that it is in or heads for, where the penalty is linear.
	for i := range l.L1 {
		if side := cmp.Or(l.start.x[i], -l.start.steepest[i]); cmp.Compare(x[i], 0) != cmp.Compare(side, 0) {
			x[i] = 0
		}
	}
	at, err := l.evaluate(x)
	if err != nil {
		return trial{}, err
	}
	return trial{at, step, floats.Dot(at.steepest, l.direction)}, nil
}

func (l line) gains(step, value float64) bool {
	return value <= l.start.value+leastGain*step*l.start.slope
}
func (l line) isFlat(t trial) bool { return math.Abs(t.slope) <= mostSlope*math.Abs(l.start.slope) }

// searchWolfe is algorithms 3.5 and 3.6 of Nocedal and Wright's Numerical Optimization.
func (l line) searchWolfe(isFirst bool) (*point, error) {
	const tries = 10
	low, step := l.start, 1.0
	if isFirst {
		step /= floats.Norm(l.direction, 2)
	}
	for i := 0; i < tries && l.start.slope <= 0; i++ {
		switch t, err := l.try(step); {
		case err != nil:
			return nil, err
		case math.IsNaN(t.value) || math.IsInf(t.value, 0):
			step /= 2
		case !l.gains(step, t.value) || i > 0 && t.value >= low.value:
			return l.zoom(low, t)
		case l.isFlat(t):
			return l.accept(t)
		case t.slope >= 0:
			return l.zoom(t, low)
		default:
			low, step = t, 1.5*step
		}
	}
	return nil, errStuck
}

func (l line) zoom(low, high trial) (*point, error) {
	const tries = 10
	for range tries {
		step := interpolate(low, high)
		if math.IsNaN(step) {
			break
		}
		switch t, err := l.try(step); {
		case err != nil:
			return nil, err
		case !l.gains(step, t.value) || t.value >= low.value:
			high = t
		case l.isFlat(t):
			return l.accept(t)
		case t.slope*(high.step-low.step) >= 0:
			low, high = t, low
		default:
			low = t
		}
	}
	return nil, errStuck
}

func (l line) accept(t trial) (*point, error) {
	if t.step*floats.Norm(l.start.gradient, 2) < 1e-10 {
		return nil, errStuck
	}
	return t.point, nil
}

// interpolate returns where the cubic through two trials is least, kept a tenth of the way from either.
func interpolate(a, b trial) float64 {
	if a.step > b.step {
		a, b = b, a
	}
	width := b.step - a.step
	bend := a.slope + b.slope - 3*(b.value-a.value)/width
	root := math.Sqrt(bend*bend - a.slope*b.slope)
	least := b.step - width*(b.slope+root-bend)/(b.slope-a.slope+2*root)
	return min(max(least, a.step+0.1*width), a.step+0.9*width)
}

// searchBacktracking shrinks or grows a step until it meets Wolfe's conditions, or has been tried often enough.
func (l line) searchBacktracking(isFirst bool) (*point, error) {
	const tries, growth, shortest, longest = 20, 2.1, 1e-10, 1e10
	step, shrinkage := 1.0, 0.5
	if isFirst {
		step, shrinkage = 0.5/floats.Norm(l.start.gradient, 2), 0.1
	}
	for i := 1; step >= shortest && step <= longest; i++ {
		t, err := l.try(step)
		if err != nil {
			return nil, err
		}
		judged := t.value
		if i == 1 {
			judged = l.start.smooth // As in Breeze, which so takes a whole step on its slope alone once the penalty is large.
		}
		switch {
		case i == tries || l.gains(step, judged) && l.isFlat(t):
			return t.point, nil
		case l.gains(step, judged) && t.slope < 0:
			step *= growth
		default:
			step *= shrinkage
		}
	}
	return nil, errStuck
}
