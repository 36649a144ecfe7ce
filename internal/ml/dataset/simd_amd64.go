package dataset

import "golang.org/x/sys/cpu"

func addProducts(out, columns, vector []float64) {
	addProductsFrom(inFours(addProductsAVX2, out, columns, vector), out, columns, vector)
}

func addSquaredGaps(out, columns, vector []float64) {
	addSquaredGapsFrom(inFours(addSquaredGapsAVX2, out, columns, vector), out, columns, vector)
}

// inFours gives a kernel as many rows as are a multiple of four, and returns their number.
func inFours(kernel func(out []float64, columns *float64, stride int, vector []float64), out, columns, vector []float64) int {
	rows := len(out) &^ 3
	if !cpu.X86.HasAVX2 || rows == 0 || len(vector) == 0 {
		return 0
	}
	kernel(out[:rows], &columns[:len(out)*len(vector)][0], len(out), vector)
	return rows
}

//go:noescape
func addProductsAVX2(out []float64, columns *float64, stride int, vector []float64)

//go:noescape
func addSquaredGapsAVX2(out []float64, columns *float64, stride int, vector []float64)
