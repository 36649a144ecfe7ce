package sketch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRanksAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	edges := []float64{math.Inf(-1), math.Inf(1), math.MaxFloat64, 0, math.Copysign(0, -1), 5e-324}
	for _, n := range []int{1, 2, 7, 100, 5 * firstCondensing} {
		for _, distinct := range []int{1, len(edges), 1000, 1 << 40} {
			p, values := (&percentileRule{}).begin().(*population), make([]float64, n)
			for i := range values {
				pick := random.IntN(distinct)
				if values[i] = float64(pick); pick < len(edges) {
					values[i] = edges[pick]
				}
				p.put(run{values[i], 1})
			}
			if n > firstCondensing && (len(p.runs) > 0) != (distinct <= 1000) {
				t.Errorf("%d values of %d kinds make %d runs", n, distinct, len(p.runs))
			}
			slices.Sort(values)
			count, at := p.ranked()
			for _, rank := range []int{random.IntN(n), n / 2, 0, n - 1} {
				if got := at(int64(rank)); count != int64(n) || got != values[rank] {
					t.Fatalf("value %d of %d is %v, want %v of %d", rank, count, got, values[rank], n)
				}
			}
		}
	}
}
