package maths

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/virga/virga/internal/data/decimal"
)

var edges = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -2, 3, -3, 1.005, 2.5, 1 << 40, 1 << 53, -1 << 53, math.Sqrt2, math.Sqrt2 / 2,
	math.Nextafter(1, 2), math.Nextafter(1, 0), 5e-324, 0x1p-1022, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func agree(a, b pair, tolerance float64) bool {
	return math.Abs(a.plus(b.negated()).high) <= tolerance*math.Abs(b.high)
}

func TestRoundingAgreesWithTheDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	check := func(f float64, places int) {
		for _, mode := range []decimal.Rounding{decimal.HalfUp, decimal.HalfEven} {
			if got, want := roundFloat(f, places, mode), roundDigits(f, places, mode); !same(got, want) {
				t.Fatalf("%v to %d places is %v, want %v", f, places, got, want)
			}
		}
	}
	for places := range 25 {
		for _, f := range edges {
			check(f, places)
		}
		for range 1000 {
			whole := float64(random.Int64() >> random.IntN(64))
			for _, part := range []float64{0, 0.5, 0.4989, 0.5011, random.Float64()} {
				f := (whole + part) / math.Pow10(places)
				check(f, places)
				check(-math.Nextafter(f, 0), places)
			}
		}
	}
}

func TestLogarithmsAgreeWithTheSeries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		// With its last bit clear, the fraction has an exact sum with 1.
		fraction := math.Round((1+math.Ldexp(random.Float64()*0.72-0.3, -random.IntN(2)*random.IntN(40)))*0x1p51) / 0x1p51
		k := random.IntN(2) * (random.IntN(2000) - 1000)
		want := logBySeries(ratio(fraction-1, fraction+1)).plus(ln2.times(single(float64(k))))
		if x := math.Ldexp(fraction, k); !agree(logPair(x), want, 0x1p-67) {
			t.Fatalf("the logarithm of %v is %v, want %v", x, logPair(x), want)
		}
	}
}

func TestSinesAgreeWithTheSeries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for i := range 20000 {
		x := math.Ldexp(random.Float64()*2-1, random.IntN(70)-30)
		if i%4 == 0 {
			x = float64(random.IntN(1<<20)) * (math.Pi / 2) // Here one of the two nearly vanishes.
		}
		for quarters := range int64(2) {
			halves := math.Round(x/math.Pi + float64(quarters)/2)
			steps := (float64(quarters) - 2*halves) * stepsPerQuarter
			want := sineBySeries(single(x).plus(single(float64(steps * stepHigh))).plus(single(exactProduct(steps, stepHigh).low)).
				plus(exactProduct(steps, stepLow)).plus(single(steps * stepRest)))
			if int64(halves)%2 != 0 {
				want = want.negated()
			}
			if got := sineAfter(x, quarters); !agree(got, want, 0x1p-62) || math.Abs(got.high-math.Sin(math.Mod(x, 2*math.Pi)+float64(quarters)*math.Pi/2)) > 1e-4 {
				t.Fatalf("the sine of %v and %d quarters is %v, want %v", x, quarters, got, want)
			}
		}
	}
}

func TestPowers(t *testing.T) {
	for _, x := range edges {
		for _, y := range edges {
			got, want := power(x, y), math.Pow(x, y)
			// Go's own is far off for these.
			rough := math.Abs(y) >= 1<<40 && math.Abs(x-1) < 1e-9 || x == 5e-324
			if !rough && !same(got, want) && !(math.Abs(got/want-1) < 1e-12) && !math.IsNaN(y) && (math.Abs(x) != 1 || !math.IsInf(y, 0)) {
				t.Errorf("%v to the %v is %v, want %v", x, y, got, want)
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 4))
	for range 20000 {
		x, n, want := random.NormFloat64()*100, 1+random.IntN(40), single(1)
		for range n {
			want = want.times(single(x))
		}
		if got := power(x, float64(n)); !agree(single(got), want, 0x1p-52) {
			t.Fatalf("%v to the %d is %v, want %v", x, n, got, want)
		}
	}
}
