package maths

import "math"

var ln2 = pair{0.6931471805599453, 2.3190468138462996e-17}

// nearest rounds to a whole number, with ties away from zero.
func nearest(x float64) float64 { return math.Trunc(x + math.Copysign(0.5, x)) }

// scaled is math.Ldexp, which is slow for the sake of the ends of the range.
func scaled(fraction float64, exponent int) float64 {
	if exponent < -1000 || exponent > 1000 {
		return math.Ldexp(fraction, exponent)
	}
	return fraction * math.Float64frombits(uint64(exponent+1023)<<52)
}

// A number from the root of 1/2 to that of 2 comes close to 1 when multiplied by one of these many 256ths.
const leastFactor, greatestFactor = 181, 362

// factorLogs holds the logarithms of the factors' inverses.
var factorLogs = func() (table [greatestFactor - leastFactor + 1]pair) {
	for i := range table {
		factor := float64(leastFactor + i)
		table[i] = logBySeries(ratio(256-factor, 256+factor))
	}
	return table
}()

// logBySeries returns the logarithm of (1 + z) / (1 - z), for a z of at most 0.18.
func logBySeries(z pair) (sum pair) {
	for n, power := 1.0, z; n < 40; n += 2 {
		sum, power = sum.plus(power.times(ratio(2, n))), power.times(z).times(z)
	}
	return sum
}

// logPair takes a positive, finite number. The result has about 68 good bits.
func logPair(x float64) pair {
	const rootOfHalf = 0x3fe6a09e667f3bcd // as bits
	var k float64
	if x < 0x1p-1022 {
		x, k = x*0x1p54, -54
	}
	exponent := int64(math.Float64bits(x)-rootOfHalf) >> 52
	fraction := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	factor := int(256/fraction + 0.5)
	r := math.FMA(fraction, float64(factor)/256, -1) // The factor has so few bits that this is exact.
	k += float64(exponent)

	whole, known, square, z := exactProduct(k, ln2.high), factorLogs[factor-leastFactor], exactProduct(r, -r/2), r*r
	coarse, fine := exactSum(whole.high, known.high), exactSum(r, square.high)
	sum := exactSum(coarse.high, fine.high)
	tail := r * z * (1./3 - r*(1./4) + z*(1./5-r*(1./6)+z*(1./7-r*(1./8))))
	return exactSum(sum.high, whole.low+k*ln2.low+known.low+coarse.low+(square.low+fine.low+tail)+sum.low)
}

func power(x, y float64) float64 {
	switch size := math.Abs(x); {
	case y == 2:
		return x * x
	case math.IsNaN(y) || size == 1 && math.IsInf(y, 0):
		return math.NaN() // Go gives 1.
	case y == 0 || y == 0.5 || math.Abs(y) == 1 || !(size > 0 && size <= math.MaxFloat64) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	log := logPair(math.Abs(x)).times(single(y))
	if !(math.Abs(log.high) < 300*math.Ln10) {
		return math.Pow(x, y)
	}
	// The last steps are StrictMath's; see exp.
	k := nearest(log.high * math.Log2E)
	r := exactSum(log.high-k*ln2High, log.low-k*ln2Low)
	c := expCorrection(r.high)
	result := scaled(1-(r.high*c/(c-2)-(r.low+float64(r.high*r.low))-r.high), int(k))
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -result
	}
	return result
}

// The first of these parts of ln 2 is short enough that its multiples are exact.
const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10

// The conversions in expCorrection forbid fused operations.
func expCorrection(r float64) float64 {
	z := r * r
	sum := float64(z*4.13813679705723846039e-08) - 1.65339022054652515390e-06
	sum = float64(z*sum) + 6.61375632143793436117e-05
	sum = float64(z*sum) - 2.77777777770155933842e-03
	sum = float64(z*sum) + 1.66666666666666019037e-01
	return r - float64(z*sum)
}

// exp takes the steps that Java specifies for StrictMath, whose errors Spark's results have.
func exp(x float64) float64 {
	if !(math.Abs(x) < 750) {
		return math.Exp(x)
	}
	k := nearest(float64(x * math.Log2E))
	high, low := x-k*ln2High, float64(k*ln2Low)
	r := high - low
	c := expCorrection(r)
	return scaled(1-((low-r*c/(2-c))-high), int(k))
}

// log10 takes StrictMath's steps too, which are exact for the powers of ten.
func log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	fraction, exponent := math.Frexp(x)
	if x >= 1 {
		fraction, exponent = 2*fraction, exponent-1
	}
	k := float64(exponent)
	return float64(k*log2Low) + float64(math.Log10E*math.Log(fraction)) + k*log2High
}
