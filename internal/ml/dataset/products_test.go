package dataset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKernelsGiveTheBitsOfTheirPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(n int) (values []float64) {
		for range n {
			values = append(values, random.NormFloat64())
		}
		return values
	}
	for rows := range 14 {
		for features := range 11 {
			start, columns, vector := some(rows), some(rows*features), some(features)
			got, want := slices.Clone(start), slices.Clone(start)
			addProducts(got, columns, vector)
			addProductsFrom(0, want, columns, vector)
			addSquaredGaps(got, columns, vector)
			addSquaredGapsFrom(0, want, columns, vector)
			if !slices.Equal(got, want) {
				t.Fatalf("%d rows of %d features give %v, and not %v", rows, features, got, want)
			}
		}
	}
}
