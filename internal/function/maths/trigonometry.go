package maths

import "math"

// Go's elementary functions are often off in the last digit, where Java's seldom are.
// These work with pairs, so that a printed result is nearly always Spark's.

const (
	// An angle is a whole number of steps, whose sine is in a table, and a small rest.
	stepsPerQuarter = 64
	stepsPerTurn    = 4 * stepsPerQuarter
	// A step is the sum of these three.
	stepHigh = 1.5707963267948966 / stepsPerQuarter
	stepLow  = 6.123233995736766e-17 / stepsPerQuarter
	stepRest = -1.4973849048591698e-33 / stepsPerQuarter
	// maxAngle bounds the angles that those digits of pi can reduce.
	maxAngle = 1 << 40
)

var sines = func() (table [stepsPerTurn]pair) {
	for i := 1; i <= stepsPerQuarter; i++ {
		sine := single(1)
		if i < stepsPerQuarter {
			sine = sineBySeries(pair{stepHigh, stepLow}.times(single(float64(i))))
		}
		table[i], table[stepsPerTurn/2-i] = sine, sine
		table[stepsPerTurn-i], table[stepsPerTurn/2+i] = sine.negated(), sine.negated()
	}
	return table
}()

// sineBySeries takes an angle of at most a quarter turn.
func sineBySeries(x pair) (sum pair) {
	for n, term := 1.0, x; n < 36; n += 2 {
		sum, term = sum.plus(term), term.times(x).times(x).times(ratio(-1, (n+1)*(n+2)))
	}
	return sum
}

// sineAfter returns the sine of x and some quarter turns.
func sineAfter(x float64, quarters int64) pair {
	if x == 0 || !(math.Abs(x) < maxAngle) {
		sin, cos := math.Sincos(x)
		return single([...]float64{sin, cos}[quarters])
	}
	steps := nearest(x * (1 / stepHigh))
	missed := exactProduct(-steps, stepLow)
	r := exactSum(math.FMA(-steps, stepHigh, x), missed.high) // The first term is exact.
	r.low += missed.low - steps*stepRest

	at := uint64(int64(steps) + quarters*stepsPerQuarter)
	s, c := sines[at%stepsPerTurn], sines[(at+stepsPerQuarter)%stepsPerTurn]
	slope, z := exactProduct(c.high, r.high), r.high*r.high
	sum := exactSum(s.high, slope.high)
	bend := z * (s.high*(-1./2+z*(1./24-z*(1./720))) + slope.high*(-1./6+z*(1./120-z*(1./5040))))
	return exactSum(sum.high, sum.low+slope.low+s.low+c.low*r.high+(c.high-s.high*r.high)*r.low+bend)
}

func sinCos(x float64) (sin, cos pair) { return sineAfter(x, 0), sineAfter(x, 1) }

func sin(x float64) float64 { return sineAfter(x, 0).high }

func cos(x float64) float64 { return sineAfter(x, 1).high }

func tan(x float64) float64 {
	if x == 0 {
		return x
	}
	s, c := sinCos(x)
	return s.over(c)
}

// angle improves an estimate of the angle of a point, by one step of Newton's method.
func angle(estimate float64, y, x pair) float64 {
	s, c := sinCos(estimate)
	step := y.times(c).plus(x.times(s).negated()).high / (x.high*c.high + y.high*s.high)
	if estimate == 0 || math.IsNaN(step) {
		return estimate
	}
	return estimate + step
}

// otherLeg returns the square root of 1 - x*x.
func otherLeg(x float64) pair {
	square := single(1).plus(exactProduct(-x, x))
	root := math.Sqrt(square.high)
	if root == 0 {
		return pair{}
	}
	return pair{root, square.plus(exactProduct(-root, root)).high / (2 * root)}
}

func asin(x float64) float64 { return angle(math.Asin(x), single(x), otherLeg(x)) }

func acos(x float64) float64 { return angle(math.Acos(x), otherLeg(x), single(x)) }

func atan(x float64) float64 { return angle(math.Atan(x), single(x), single(1)) }
