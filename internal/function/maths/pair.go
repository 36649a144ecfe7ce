package maths

import "math"

// pair is a number of about 100 bits, as the sum of a double and what that one misses.
type pair struct{ high, low float64 }

func exactSum(a, b float64) pair {
	sum := a + b
	fromB := sum - a
	return pair{sum, (a - (sum - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) pair {
	product := float64(a * b) // The conversion forbids a fused operation.
	return pair{product, math.FMA(a, b, -product)}
}

func single(x float64) pair { return pair{high: x} }

func (a pair) negated() pair { return pair{-a.high, -a.low} }

func (a pair) plus(b pair) pair {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a pair) times(b pair) pair {
	product := exactProduct(a.high, b.high)
	return exactSum(product.high, product.low+a.high*b.low+a.low*b.high)
}

func (a pair) over(b pair) float64 {
	quotient := a.high / b.high
	return quotient + a.plus(b.times(single(-quotient))).high/b.high
}

// ratio divides two doubles.
func ratio(a, b float64) pair {
	quotient := a / b
	return pair{quotient, math.FMA(-quotient, b, a) / b}
}
