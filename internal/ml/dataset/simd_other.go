//go:build !amd64

package dataset

func addProducts(out, columns, vector []float64)    { addProductsFrom(0, out, columns, vector) }
func addSquaredGaps(out, columns, vector []float64) { addSquaredGapsFrom(0, out, columns, vector) }
